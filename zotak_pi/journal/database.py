"""The journal's file and its tables."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from json import JSONDecodeError
from pathlib import Path

from zotak_pi.errors import ZotakError

FILE_NAME = "journal.sqlite"
VERSION = 1
"""Covers the snapshot's fields too."""

SCHEMA = f"""
BEGIN;
CREATE TABLE events (
    position INTEGER PRIMARY KEY,
    epoch TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    hand TEXT,
    type TEXT NOT NULL,
    time TEXT NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (epoch, sequence)
);
CREATE INDEX events_of_hand ON events (hand) WHERE hand IS NOT NULL;
CREATE INDEX hands ON events (position) WHERE type = 'zotak.hand.opened';

CREATE TABLE inputs (
    position INTEGER PRIMARY KEY,
    hand TEXT NOT NULL,
    follows INTEGER NOT NULL,  -- the position of the newest event when the input came
    time TEXT NOT NULL,
    what TEXT NOT NULL,
    card TEXT  -- erased unless the hand is resolved
);
CREATE INDEX inputs_of_hand ON inputs (hand);

CREATE TABLE evidence (
    hand TEXT NOT NULL,
    box INTEGER NOT NULL,
    time TEXT NOT NULL,
    media_type TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (hand, box)
);
CREATE INDEX pictures ON evidence (time) WHERE media_type = 'image/jpeg';

CREATE TABLE head (  -- one row
    epoch TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    hash TEXT NOT NULL,
    position INTEGER NOT NULL,
    delivered INTEGER NOT NULL,
    snapshot BLOB
);
INSERT INTO head VALUES (lower(hex(randomblob(16))), 0, hex(zeroblob(32)), 0, 0, NULL);
PRAGMA user_version = {VERSION};
COMMIT;
"""


class JournalError(ZotakError):
    pass


def lock(state: Path) -> int:
    """Keep every other writer out of the state folder, until the descriptor is closed."""
    descriptor = os.open(state, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise JournalError(f"another zotak is using {state}: stop it first") from None
    return descriptor


def open_to_write(path: Path) -> sqlite3.Connection:
    if not path.exists():
        _create(path)
    # The journal is opened by whoever wires the table up, and then used by its loop alone.
    database = sqlite3.connect(path, check_same_thread=False)
    _check_version(database, path)
    database.execute("PRAGMA journal_mode = WAL")
    # Anything less could lose a commit whose events are already published.
    database.execute("PRAGMA synchronous = FULL")
    database.execute("PRAGMA secure_delete = ON")
    return database


@contextmanager
def reading(state: Path) -> Iterator[sqlite3.Connection]:
    path = state / FILE_NAME
    if not path.exists():
        raise JournalError(f"{state} holds no journal: check the path, or run the table first")
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        _check_version(database, path)
        try:
            yield database
        except (sqlite3.DatabaseError, JSONDecodeError) as error:
            raise JournalError(f"{path} is damaged ({error}): run `zotak verify`") from None


def _create(path: Path) -> None:
    """Under another name first, so that an empty journal can only mean damage."""
    (draft := path.with_suffix(".new")).unlink(missing_ok=True)
    draft.touch(mode=0o600)
    with closing(sqlite3.connect(draft)) as database:
        database.executescript(SCHEMA)
    draft.replace(path)


def _check_version(database: sqlite3.Connection, path: Path) -> None:
    try:
        (version,) = database.execute("PRAGMA user_version").fetchone()
    except sqlite3.DatabaseError as error:
        database.close()
        raise JournalError(f"{path} cannot be read ({error}): restore a backup") from None
    if version != VERSION:
        database.close()
        problem = "from a newer release: upgrade zotak-pi" if version else "empty: restore a backup"
        raise JournalError(f"{path} is {problem}")
