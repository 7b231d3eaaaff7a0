"""Serves the console, to browsers over TCP and to commands over a Unix socket."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from zotak_pi.config.model import Console
from zotak_pi.console.api import Api, web_app
from zotak_pi.console.client import SOCKET_NAME, socket_address
from zotak_pi.console.hosting import host, running


@contextmanager
def serve(api: Api, console: Console, state: Path) -> Iterator[str]:
    """Yields the address of the pages."""
    with ExitStack() as opened:
        address = opened.enter_context(host(web_app(api, is_owner=False), console))
        private = opened.enter_context(socket.socket(socket.AF_UNIX))
        # The journal's lock is held, so any socket that is there was left by a crash.
        (state / SOCKET_NAME).unlink(missing_ok=True)
        with socket_address(state) as path:
            private.bind(path)
        private.listen()
        opened.callback((state / SOCKET_NAME).unlink, missing_ok=True)
        opened.enter_context(running(web_app(api, is_owner=True), private, None))
        yield address
