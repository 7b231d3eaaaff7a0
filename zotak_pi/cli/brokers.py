"""The options by which a command reaches the broker."""

from pathlib import Path
from typing import Annotated

from typer import Option

BrokerUrl = Annotated[str, Option(metavar="URL", help="mqtt://HOST:PORT, or mqtts:// for TLS.")]
Username = Annotated[str | None, Option(help="The login at the broker.")]
PasswordFile = Annotated[Path | None, Option(metavar="FILE", help="Holds the login's password.")]
CaFile = Annotated[Path | None, Option(metavar="FILE", help="Trust this authority.")]
CertificateFile = Annotated[
    Path | None, Option(metavar="FILE", help="A client certificate and its key, in PEM.")
]
