"""Queries on a journal."""

import sqlite3
from dataclasses import dataclass
from typing import Any

from zotak_pi.journal.database import JournalError


@dataclass(frozen=True)
class Head:
    """The newest event."""

    epoch: str
    sequence: int
    hash: str
    position: int
    """Counts events across every epoch."""


@dataclass(frozen=True)
class Evidence:
    media_type: str
    content: bytes

    def __repr__(self) -> str:
        return f"Evidence({self.media_type})"


class JournalReader:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def read_head(self) -> Head:
        row = self.database.execute("SELECT epoch, sequence, hash, position FROM head").fetchone()
        if not row:
            raise JournalError("the journal has lost its head record: restore a backup")
        return Head(*row)

    def events_after(self, position: int, count: int) -> list[tuple[int, bytes]]:
        query = (
            "SELECT position, CAST(body AS BLOB) FROM events WHERE position > ? ORDER BY 1 LIMIT ?"
        )
        return self.database.execute(query, (position, count)).fetchall()

    def rows_after(self, position: int, count: int) -> list[tuple[Any, ...]]:
        query = """SELECT position, epoch, sequence, hand, type, time, CAST(body AS BLOB)
            FROM events WHERE position > ? ORDER BY position LIMIT ?"""
        return self.database.execute(query, (position, count)).fetchall()

    def events_from(self, epoch: str, first: int, count: int) -> list[bytes]:
        query = (
            "SELECT body FROM events WHERE epoch = ? AND sequence >= ? ORDER BY sequence LIMIT ?"
        )
        return [body for (body,) in self.database.execute(query, (epoch, first, count))]

    def events_of(self, hand: str) -> list[tuple[int, bytes]]:
        query = "SELECT position, body FROM events WHERE hand = ? ORDER BY position"
        return self.database.execute(query, (hand,)).fetchall()

    def newest_of(self, hand: str, *types: str) -> bytes | None:
        """The hand's newest event of any of these types."""
        marks = ", ".join("?" * len(types))
        query = (
            f"SELECT body FROM events WHERE hand = ? AND type IN ({marks}) ORDER BY position DESC"
        )
        row = self.database.execute(query, (hand, *types)).fetchone()
        return row[0] if row else None

    def hands(self, count: int, *, before: int | None = None) -> list[tuple[int, str]]:
        """The newest hands, newest first, each with the position at which it opened."""
        query = """SELECT position, hand FROM events INDEXED BY hands
            WHERE type = 'zotak.hand.opened' AND position < ? ORDER BY position DESC LIMIT ?"""
        return self.database.execute(query, (before or 2**62, count)).fetchall()

    def hands_after(self, position: int, count: int) -> list[tuple[int, str]]:
        query = """SELECT position, hand FROM events INDEXED BY hands
            WHERE type = 'zotak.hand.opened' AND position > ? ORDER BY position LIMIT ?"""
        return self.database.execute(query, (position, count)).fetchall()

    def hands_starting(self, prefix: str) -> list[str]:
        """At most two, which is enough to tell that a prefix is ambiguous."""
        query = "SELECT DISTINCT hand FROM events WHERE hand >= ?1 AND hand < ?1 || 'g' LIMIT 2"
        return [hand for (hand,) in self.database.execute(query, (prefix,))]

    def inputs_of(self, hand: str) -> list[tuple[int, str, str, str | None]]:
        """With their cards, which are secret until the hand is resolved."""
        query = "SELECT follows, time, what, card FROM inputs WHERE hand = ? ORDER BY position"
        return self.database.execute(query, (hand,)).fetchall()

    def evidence(self, hand: str, box: int) -> Evidence | None:
        query = "SELECT media_type, CAST(content AS BLOB) FROM evidence WHERE hand = ? AND box = ?"
        row = self.database.execute(query, (hand, box)).fetchone()
        return Evidence(*row) if row else None

    def has_pictures_before(self, time: str) -> bool:
        query = "SELECT 1 FROM evidence WHERE media_type = 'image/jpeg' AND time < ?"
        return self.database.execute(query, (time,)).fetchone() is not None
