"""A private Mosquitto on loopback."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path
from typing import Self

from zotak_pi.errors import ZotakError

START_SECONDS = 10


class Mosquitto:
    def __init__(self, folder: Path, settings: str = "allow_anonymous true") -> None:
        # Debian keeps it in sbin, which an ordinary user's PATH lacks.
        program = shutil.which("mosquitto", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
        if not program:
            raise ZotakError("Mosquitto is not installed: run `sudo apt install mosquitto`")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port: int = probe.getsockname()[1]
        self._log, configuration = folder / "mosquitto.log", folder / "mosquitto.conf"
        own = f"user {getpass.getuser()}\nset_tcp_nodelay true\nlistener {self.port} 127.0.0.1"
        configuration.write_text(f"{own}\n{settings}\n")
        self._command = [program, "-c", str(configuration)]

    @property
    def url(self) -> str:
        return f"mqtt://127.0.0.1:{self.port}"

    def start(self) -> None:
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command, stdout=log, stderr=log, env={}, process_group=0
            )
        deadline = time.monotonic() + START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.02)
        self.kill()
        raise ZotakError(f"Mosquitto did not start: {self._log.read_text()[-400:]}")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
