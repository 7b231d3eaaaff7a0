"""Tells a starting table how long it has been off."""

from contextlib import suppress
from pathlib import Path

FILE_NAME = "uptime"
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class Uptime:
    """A note of when the table last ran, by a count of seconds that holds only until a reboot.

    It is never flushed, so it hardly wears the card. A power cut makes it useless anyway.
    """

    def __init__(self, state: Path) -> None:
        self._path, self._boot = state / FILE_NAME, BOOT_ID.read_text().strip()

    def off_seconds(self, seconds: float) -> float | None:
        with suppress(OSError, ValueError):
            boot, last_ran_at = self._path.read_text().split()
            if boot == self._boot and seconds >= float(last_ran_at):
                return round(seconds - float(last_ran_at), 3)
        return None

    def note(self, seconds: float) -> None:
        # If this fails, the next outage seems longer than it was, which is the safe side.
        with suppress(OSError):
            # Written over in place: the system flushes a file that is cut short and rewritten.
            self._path.touch(mode=0o600)
            with self._path.open("r+") as file:
                file.write(f"{self._boot} {seconds:020.3f}\n")
