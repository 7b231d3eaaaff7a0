"""Commits a table's changes, each whole or not at all."""

import os
import shutil
import sqlite3
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from zotak_pi.game.inputs import PICTURE, Evidence
from zotak_pi.journal import database, identity
from zotak_pi.journal.checks import checked_head
from zotak_pi.journal.database import EVIDENCE_TABLES
from zotak_pi.journal.entries import Entry
from zotak_pi.journal.errors import JournalError, explain
from zotak_pi.journal.reader import EventRow, Head, JournalReader
from zotak_pi.journal.snapshot import Snapshot, read_snapshot, snapshot_columns
from zotak_pi.journal.watermark import Watermark, check_not_lost


class KeptEvidence(NamedTuple):
    hand: str
    box: int
    evidence: Evidence
    is_unread: bool


@dataclass
class Change:
    time: str
    head: Head
    snapshot: Snapshot
    entries: list[Entry] = field(default_factory=list)
    events: list[EventRow] = field(default_factory=list)
    keep: KeptEvidence | None = None
    erase: list[tuple[str, int]] = field(default_factory=list)
    """The hand and box of each burn whose evidence must go."""
    drops_secrets: bool = False
    """Something that must never be known is no longer in the snapshot or the evidence."""
    expire_pictures_before: str | None = None


class Journal(JournalReader):
    def __init__(
        self, folder: Path, table: str, *, simulated: bool, is_durable: bool = True
    ) -> None:
        """A journal that is thrown away after use need not be durable, and is quicker so."""
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        with ExitStack() as opened:
            opened.callback(os.close, database.lock(folder))
            self.identity = identity.claim_identity(folder, table, simulated=simulated)
            check_not_lost(folder)
            try:
                super().__init__(database.open_to_write(folder / database.FILE_NAME))
                opened.callback(self.database.close)
                self.head = checked_head(self, self.identity)
                self.snapshot = read_snapshot(self.database)
                (self.delivered,) = self.database.execute("SELECT delivered FROM head").fetchone()
            except sqlite3.DatabaseError as error:
                raise explain(error, folder / database.FILE_NAME) from None
            if not is_durable:
                self.database.execute("PRAGMA synchronous = OFF")
            self._watermark = Watermark(folder, self.head, is_durable=is_durable)
            opened.callback(self._watermark.close)
            self._opened = opened.pop_all()
        # The last run may have ended before it could scrub.
        self._needs_scrub = True

    @property
    def newest(self) -> int:
        return self.head.position

    def free_bytes(self) -> int:
        return shutil.disk_usage(self.folder).free

    def commit(self, change: Change) -> None:
        try:
            with self.database:
                self._write(change)
        except sqlite3.OperationalError as error:
            raise JournalError(f"the journal cannot be written ({error}): check the disk") from None
        self.head, self.snapshot = change.head, change.snapshot
        self._needs_scrub |= change.drops_secrets
        if change.events:
            self._watermark.raise_to(change.head)

    def scrub(self) -> None:
        """Empty the write-ahead log if erased secrets linger there.

        It never waits for a reader. If one is in the way, the next call tries again.
        """
        if self._needs_scrub:
            with suppress(sqlite3.OperationalError):
                self.database.execute("PRAGMA busy_timeout = 0")
                checkpoint = self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                self._needs_scrub = bool(checkpoint.fetchone()[0])

    def close(self) -> None:
        # If this is lost, a few events are sent twice, which subscribers expect.
        with suppress(sqlite3.Error):
            with self.database:
                self.database.execute("UPDATE head SET delivered = ?", (self.delivered,))
            self.scrub()
        self.abandon()

    def abandon(self) -> None:
        """Let go without writing, as a power cut would."""
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _write(self, change: Change) -> None:
        execute, each, head = self.database.execute, self.database.executemany, change.head
        each("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", change.events)
        each(
            "INSERT INTO inputs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", map(Entry.row, change.entries)
        )
        if kept := change.keep:
            row = (kept.hand, kept.box, change.time, *vars(kept.evidence).values())
            # The board's picture is replaced as each street is dealt.
            execute(f"REPLACE INTO {EVIDENCE_TABLES[kept.is_unread]} VALUES (?, ?, ?, ?, ?)", row)
        for table in EVIDENCE_TABLES:
            if change.erase:
                each(f"DELETE FROM {table} WHERE hand = ? AND box = ?", change.erase)
            if before := change.expire_pictures_before:
                execute(
                    f"DELETE FROM {table} WHERE media_type = '{PICTURE}' AND time < ?", [before]
                )
        execute(
            """UPDATE head SET sequence = ?, hash = ?, position = ?, delivered = ?,
                snapshot = ?, checksum = ?, live_hand = ?""",
            (*head[1:], self.delivered, *snapshot_columns(change.snapshot)),
        )
