"""Serves a web application on a thread of its own."""

import errno
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

import uvicorn
from starlette.types import ASGIApp

from zotak_pi.config.model import Console
from zotak_pi.errors import ZotakError

PAGES = Path(__file__).with_name("pages")
EVERY_ADDRESS = ("0.0.0.0", "::")
RETRY_SECONDS = 2


class PatientHost:
    """Keeps trying to serve, as when the network has yet to give this machine its address."""

    def __init__(self, app: ASGIApp, console: Console) -> None:
        self._app, self._console = app, console
        self.address: str | None = None
        self.fault: str | None = None
        self._serving, self._stopping = ExitStack(), threading.Event()
        self._retries = threading.Thread(target=self._retry, name="pages", daemon=True)

    def __enter__(self) -> Self:
        self._try()
        self._retries.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._retries.join(timeout=2)
        self._serving.close()

    def _retry(self) -> None:
        while self.fault and not self._stopping.wait(RETRY_SECONDS):
            self._try()

    def _try(self) -> None:
        try:
            self.address = self._serving.enter_context(host(self._app, self._console))
            self.fault = None
        except ZotakError as error:
            self.fault = str(error)


@contextmanager
def host(app: ASGIApp, console: Console) -> Iterator[str]:
    """Yields the address of the pages."""
    with _listen(console) as listener, running(app, listener, console.certificate_file):
        name = socket.gethostname() if console.host in EVERY_ADDRESS else console.host
        name = f"[{name}]" if ":" in name else name
        yield f"http{'s' if console.certificate_file else ''}://{name}:{listener.getsockname()[1]}"


def _listen(console: Console) -> socket.socket:
    family = socket.AF_INET6 if ":" in console.host else socket.AF_INET
    try:
        return socket.create_server((console.host, console.port), family=family)
    except OSError as error:
        place = f"{console.host}, port {console.port}"
        advice = "Choose another" if error.errno == errno.EADDRINUSE else "Check the network"
        cause = str(error.strerror).partition(" (")[0]
        raise ZotakError(f"cannot serve the pages on {place}: {cause}. {advice}") from None


@contextmanager
def running(app: ASGIApp, listener: socket.socket, certificate: Path | None) -> Iterator[None]:
    config = uvicorn.Config(
        app,
        ssl_certfile=certificate,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        limit_concurrency=100,
        timeout_graceful_shutdown=1,
    )
    try:
        config.load()
    except (OSError, ssl.SSLError):
        raise ZotakError(f"{certificate} must hold a certificate and its key, in PEM") from None
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], name="console", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(timeout=2)
