"""Serves a web application on a thread of its own."""

import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from zotak_pi.config.model import Console
from zotak_pi.errors import ZotakError

PAGES = Path(__file__).with_name("pages")
EVERY_ADDRESS = ("0.0.0.0", "::")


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
        raise ZotakError(
            f"cannot serve the pages on {place}: {error.strerror}. Choose another"
        ) from None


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
