"""How far a subscriber has got with each table. It lives in the subscriber's own database."""

import sqlite3
from dataclasses import dataclass
from typing import Literal

from zotak_pi.errors import ZotakError
from zotak_pi.feed.messages import NO_PREVIOUS

SCHEMA = """
CREATE TABLE IF NOT EXISTS zotak_format AS SELECT 1 AS version;
CREATE TABLE IF NOT EXISTS zotak_cursors (
    table_id TEXT, epoch TEXT, sequence INTEGER, hash TEXT,
    open_hand TEXT, commitment_2 TEXT, commitment_3 TEXT, standing TEXT, fork TEXT,
    PRIMARY KEY (table_id, epoch)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS zotak_hashes (
    table_id TEXT, epoch TEXT, sequence INTEGER, hash BLOB,
    PRIMARY KEY (table_id, epoch, sequence)
) WITHOUT ROWID;
"""
MIGRATIONS = (
    """
    ALTER TABLE zotak_cursors ADD COLUMN seal_2 TEXT;
    ALTER TABLE zotak_cursors ADD COLUMN seal_3 TEXT;
    """,
    "ALTER TABLE zotak_cursors ADD COLUMN joined_late INTEGER NOT NULL DEFAULT 0;",
)
"""Each leads from one version to the next. A new database goes through them all."""


@dataclass
class Cursor:
    table: str
    epoch: str
    sequence: int = 0
    hash: str = NO_PREVIOUS
    open_hand: str | None = None
    commitment_2: str | None = None
    commitment_3: str | None = None
    standing: Literal["joining", "current", "replaced", "forked", "abandoned"] = "current"
    """`joining` lasts from a late start until the next hand opens."""
    fork: str | None = None
    seal_2: str | None = None
    seal_3: str | None = None
    joined_late: bool = False
    """It was not followed from its first event."""


class Cursors:
    """Nothing is cached, so a transaction that is rolled back leaves no trace."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(SCHEMA)
        version = database.execute("SELECT version FROM zotak_format").fetchone()[0]
        if version > len(MIGRATIONS) + 1:
            raise ZotakError("the subscriber's state is from a newer release: upgrade zotak-pi")
        for migration in MIGRATIONS[version - 1 :]:
            database.executescript(
                f"BEGIN; {migration} UPDATE zotak_format SET version = version + 1; COMMIT;"
            )

    def of(self, table: str) -> dict[str, Cursor]:
        """By epoch."""
        rows = self._database.execute("SELECT * FROM zotak_cursors WHERE table_id = ?", (table,))
        return {row[1]: Cursor(*row) for row in rows}

    def all(self) -> list[Cursor]:
        return [Cursor(*row) for row in self._database.execute("SELECT * FROM zotak_cursors")]

    def save(self, cursor: Cursor) -> None:
        query = "INSERT OR REPLACE INTO zotak_cursors VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._database.execute(query, tuple(vars(cursor).values()))

    def advance(self, cursor: Cursor, event_hash: str) -> None:
        cursor.sequence, cursor.hash = cursor.sequence + 1, event_hash
        self.save(cursor)
        row = (cursor.table, cursor.epoch, cursor.sequence, bytes.fromhex(event_hash))
        self._database.execute("INSERT INTO zotak_hashes VALUES (?, ?, ?, ?)", row)

    def hash_at(self, cursor: Cursor, sequence: int) -> str | None:
        query = "SELECT hash FROM zotak_hashes WHERE table_id = ? AND epoch = ? AND sequence = ?"
        row = self._database.execute(query, (cursor.table, cursor.epoch, sequence)).fetchone()
        return row[0].hex() if row else None
