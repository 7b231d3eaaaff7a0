"""How far a subscriber has got with each table. It lives in the subscriber's own database."""

import json
import sqlite3
from dataclasses import dataclass
from typing import Literal

from zotak_pi.errors import ZotakError
from zotak_pi.feed.messages import NO_PREVIOUS
from zotak_pi.game.paytable import Odds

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
    """
    ALTER TABLE zotak_cursors ADD COLUMN lacks_early_hands INTEGER NOT NULL DEFAULT 1;
    CREATE TABLE zotak_odds (id INTEGER PRIMARY KEY, odds TEXT NOT NULL UNIQUE);
    CREATE TABLE zotak_hands (
        table_id TEXT, hand BLOB, odds_id INTEGER, epoch BLOB, revision INTEGER, was_opened INTEGER,
        closed_at REAL, PRIMARY KEY (table_id, hand)
    ) WITHOUT ROWID;
    """,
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
    lacks_early_hands: bool = False
    """It was followed by a release that kept no record of each hand."""

    @property
    def has_missed_hands(self) -> bool:
        return self.joined_late or self.lacks_early_hands or self.standing == "abandoned"


@dataclass(frozen=True)
class KnownHand:
    """What is kept of every hand, since a correction may come at any time and in any epoch."""

    odds: Odds
    epoch: str
    """The epoch in which the hand was last opened, ended or corrected."""
    revision: int = 0
    """The revision of its latest result in that epoch, or 0 if it has only been opened."""
    was_opened: bool = True
    """False if its `zotak.hand.opened` was not seen. The odds then came from its first result."""
    closed_at: float | None = None
    """When its betting closed, in Unix time, as that epoch has it."""


class KnownHands:
    """Odds rarely change, so each set of them is stored once, and hands refer to it by number."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @property
    def is_empty(self) -> bool:
        return not self._database.execute("SELECT 1 FROM zotak_hands LIMIT 1").fetchone()

    def find(self, table: str, hand: str) -> KnownHand | None:
        query = """SELECT odds, epoch, revision, was_opened, closed_at FROM zotak_hands
            JOIN zotak_odds ON id = odds_id WHERE table_id = ? AND hand = ?"""
        row = self._database.execute(query, (table, bytes.fromhex(hand))).fetchone()
        return KnownHand(json.loads(row[0]), row[1].hex(), *row[2:]) if row else None

    def save(self, table: str, hand: str, known: KnownHand) -> None:
        odds = json.dumps(dict(known.odds), sort_keys=True)
        self._database.execute("INSERT OR IGNORE INTO zotak_odds (odds) VALUES (?)", (odds,))
        query = """INSERT OR REPLACE INTO zotak_hands
            SELECT ?, ?, id, ?, ?, ?, ? FROM zotak_odds WHERE odds = ?"""
        ids = (table, bytes.fromhex(hand), bytes.fromhex(known.epoch))
        facts = (known.revision, known.was_opened, known.closed_at)
        self._database.execute(query, (*ids, *facts, odds))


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
        self.hands = KnownHands(database)

    def of(self, table: str) -> dict[str, Cursor]:
        """By epoch."""
        rows = self._database.execute("SELECT * FROM zotak_cursors WHERE table_id = ?", (table,))
        return {row[1]: Cursor(*row) for row in rows}

    def all(self) -> list[Cursor]:
        return [Cursor(*row) for row in self._database.execute("SELECT * FROM zotak_cursors")]

    def save(self, cursor: Cursor) -> None:
        row = tuple(vars(cursor).values())
        marks = ", ".join("?" * len(row))
        self._database.execute(f"INSERT OR REPLACE INTO zotak_cursors VALUES ({marks})", row)

    def advance(self, cursor: Cursor, event_hash: str) -> None:
        cursor.sequence, cursor.hash = cursor.sequence + 1, event_hash
        self.save(cursor)
        row = (cursor.table, cursor.epoch, cursor.sequence, bytes.fromhex(event_hash))
        self._database.execute("INSERT INTO zotak_hashes VALUES (?, ?, ?, ?)", row)

    def hash_at(self, cursor: Cursor, sequence: int) -> str | None:
        query = "SELECT hash FROM zotak_hashes WHERE table_id = ? AND epoch = ? AND sequence = ?"
        row = self._database.execute(query, (cursor.table, cursor.epoch, sequence)).fetchone()
        return row[0].hex() if row else None
