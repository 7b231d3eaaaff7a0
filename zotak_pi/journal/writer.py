"""Commits a table's changes, each whole or not at all."""

import hashlib
import os
import shutil
import sqlite3
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from zotak_pi.game.state import State
from zotak_pi.journal import database
from zotak_pi.journal.database import JournalError
from zotak_pi.journal.identity import claim_identity
from zotak_pi.journal.reader import Evidence, Head, JournalReader
from zotak_pi.journal.snapshot import SNAPSHOT


class EventRow(NamedTuple):
    position: int
    epoch: str
    sequence: int
    hand: str | None
    type: str
    time: str
    body: bytes


class InputRow(NamedTuple):
    hand: str
    what: str
    card: str | None


@dataclass
class Change:
    time: str
    head: Head
    state: State
    input: InputRow | None = None
    events: list[EventRow] = field(default_factory=list)
    evidence: tuple[str, int, Evidence] | None = None
    """With its hand and box."""
    forget_secrets_of: str | None = None
    expire_pictures_before: str | None = None


class Journal(JournalReader):
    def __init__(self, folder: Path, table: str, *, simulated: bool) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        with ExitStack() as opened:
            opened.callback(os.close, database.lock(folder))
            self.identity = claim_identity(folder, table, simulated=simulated)
            super().__init__(database.open_to_write(folder / database.FILE_NAME))
            opened.callback(self.database.close)
            self.head = self._checked_head()
            self.delivered: int = self.database.execute("SELECT delivered FROM head").fetchone()[0]
            self._opened = opened.pop_all()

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
        self.head = change.head

    def scrub(self) -> None:
        """Empty the write-ahead log, where erased secrets linger. Never waits for a reader."""
        with suppress(sqlite3.OperationalError):
            self.database.execute("PRAGMA busy_timeout = 0")
            self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        # If this is lost, a few events are sent twice, which subscribers expect.
        with suppress(sqlite3.Error), self.database:
            self.database.execute("UPDATE head SET delivered = ?", (self.delivered,))
        self.abandon()

    def abandon(self) -> None:
        """Let go without writing, as a power cut would."""
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _write(self, change: Change) -> None:
        execute, head = self.database.execute, change.head
        self.database.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", change.events)
        if change.input:
            hand, what, card = change.input
            row = (hand, self.newest, change.time, what, card)
            execute("INSERT INTO inputs VALUES (NULL, ?, ?, ?, ?, ?)", row)
        if change.evidence:
            hand, box, evidence = change.evidence
            row_of_evidence = (hand, box, change.time, evidence.media_type, evidence.content)
            execute("INSERT INTO evidence VALUES (?, ?, ?, ?, ?)", row_of_evidence)
        if change.forget_secrets_of:
            forget_secrets(self.database, change.forget_secrets_of)
        if before := change.expire_pictures_before:
            execute("DELETE FROM evidence WHERE media_type = 'image/jpeg' AND time < ?", (before,))
        execute(
            "UPDATE head SET sequence = ?, hash = ?, position = ?, delivered = ?, snapshot = ?",
            (
                head.sequence,
                head.hash,
                head.position,
                self.delivered,
                SNAPSHOT.dump_json(change.state),
            ),
        )

    def _checked_head(self) -> Head:
        """Check the end of the chain. The whole of it is for `zotak verify`: it grows."""
        try:
            head = self.read_head()
            tail = self.events_after(head.position - 1, 2)
        except sqlite3.DatabaseError as error:
            raise JournalError(f"the journal is damaged ({error}): restore a backup") from None
        hashes = [hashlib.sha256(body).hexdigest() for _, body in tail]
        if head.sequence and hashes != [head.hash]:
            raise JournalError("the journal's last event is altered or lost: run `zotak verify`")
        return head


def forget_secrets(connection: sqlite3.Connection, hand: str) -> None:
    connection.execute("UPDATE inputs SET card = NULL WHERE hand = ?", (hand,))
    connection.execute("DELETE FROM evidence WHERE hand = ?", (hand,))
