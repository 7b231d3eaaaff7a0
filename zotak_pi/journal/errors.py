"""What can be wrong with a journal."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zotak_pi.errors import ZotakError

_DISK_TROUBLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")


class JournalError(ZotakError):
    pass


def explain(error: Exception, path: Path) -> JournalError:
    """Tell a disk that is full or failing from a journal that is damaged."""
    name = getattr(error, "sqlite_errorname", "") if isinstance(error, sqlite3.Error) else ""
    if isinstance(error, OSError) or name.startswith(_DISK_TROUBLE):
        return JournalError(
            f"the disk refused work on {path} ({error}): free some space, or check the disk"
        )
    return JournalError(f"{path} is damaged ({error}): run `zotak verify`, and restore a backup")


@contextmanager
def disk_errors(path: Path) -> Iterator[None]:
    """Turn any failure to read or write this file into a `JournalError`."""
    try:
        yield
    # SQLite reports some failed reads as a malformed file, which is not an `OperationalError`.
    except (OSError, sqlite3.DatabaseError) as error:
        raise explain(error, path) from None
