"""What can be wrong with a journal."""

import sqlite3
from pathlib import Path

from zotak_pi.errors import ZotakError

_DISK_TROUBLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")


class JournalError(ZotakError):
    pass


def explain(error: Exception, path: Path) -> JournalError:
    """Tell a disk that is full or failing from a journal that is damaged."""
    name = getattr(error, "sqlite_errorname", "") if isinstance(error, sqlite3.Error) else ""
    if name.startswith(_DISK_TROUBLE):
        return JournalError(
            f"the disk refused work on {path} ({error}): free some space, or check the disk"
        )
    return JournalError(f"{path} is damaged ({error}): run `zotak verify`, and restore a backup")
