"""Serves the console, to browsers over TCP and to commands over a Unix socket."""

import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from zotak_pi.config.model import Console
from zotak_pi.console.api import Api, web_app
from zotak_pi.console.client import SOCKET_NAME, socket_address
from zotak_pi.errors import ZotakError


@contextmanager
def serve(api: Api, console: Console, state: Path) -> Iterator[str]:
    """Yields the address of the pages."""
    with ExitStack() as opened:
        public = opened.enter_context(_listen(console))
        private = opened.enter_context(socket.socket(socket.AF_UNIX))
        # The journal's lock is held, so any socket that is there was left by a crash.
        (state / SOCKET_NAME).unlink(missing_ok=True)
        with socket_address(state) as address:
            private.bind(address)
        private.listen()
        opened.callback((state / SOCKET_NAME).unlink, missing_ok=True)
        opened.enter_context(
            _running(web_app(api, is_owner=False), public, console.certificate_file)
        )
        opened.enter_context(_running(web_app(api, is_owner=True), private, None))
        host = f"[{console.host}]" if ":" in console.host else console.host
        yield f"http{'s' if console.certificate_file else ''}://{host}:{public.getsockname()[1]}"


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
def _running(app: ASGIApp, listener: socket.socket, certificate: Path | None) -> Iterator[None]:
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
