"""The errors that a journal can raise, and their translation from SQLite's."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zotak_pi.errors import ZotakError

_DISK_TROUBLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")


class JournalError(ZotakError):
    pass


class DamagedJournalError(JournalError):
    """The file seems corrupt. The fault stays until a check of the whole file passes."""


class ForeignJournalError(JournalError):
    """The journal may be undamaged, but it belongs to another process, release or key."""


class UnreadableStateError(JournalError):
    def __init__(self) -> None:
        super().__init__("the game's state in the journal is damaged: restore a backup")


def as_journal_error(error: Exception, path: Path) -> JournalError:
    """Return a `JournalError` that says whether the disk, a lock or damage caused this error."""
    name = getattr(error, "sqlite_errorname", "") if isinstance(error, sqlite3.Error) else ""
    if isinstance(error, OSError) or name.startswith(_DISK_TROUBLE):
        return JournalError(
            f"the disk refused work on {path} ({error}): free some space, or check the disk"
        )
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return JournalError(f"{path} is locked ({error}): close any other program that has it open")
    return damage_error(path, str(error))


def damage_error(path: Path, symptom: str) -> DamagedJournalError:
    return DamagedJournalError(
        f"{path} is damaged ({symptom}): run `zotak verify`, and restore a backup"
    )


@contextmanager
def disk_errors(path: Path) -> Iterator[None]:
    """Turn any failure to read or write this file into a `JournalError`."""
    try:
        yield
    # SQLite reports some failed reads as a malformed file, which is not an `OperationalError`.
    except (OSError, sqlite3.DatabaseError) as error:
        raise as_journal_error(error, path) from None


@contextmanager
def event_errors(path: Path) -> Iterator[None]:
    """Like `disk_errors`, but an event that cannot be parsed also counts as damage.

    SQLite itself does not notice when the bytes of a stored event have changed.
    """
    try:
        with disk_errors(path):
            yield
    except (ValueError, LookupError):
        raise damage_error(path, "a recent event cannot be read") from None
