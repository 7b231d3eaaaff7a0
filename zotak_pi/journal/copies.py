"""Copies a journal for a backup, and readies a copy to be a table's journal again."""

import os
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from zotak_pi import scratch
from zotak_pi.feed.messages import Event
from zotak_pi.feed.signing import Verified
from zotak_pi.game.places import Place
from zotak_pi.game.state import Hand
from zotak_pi.journal import database
from zotak_pi.journal.checks import checked_head
from zotak_pi.journal.errors import explain
from zotak_pi.journal.identity import TableIdentity
from zotak_pi.journal.later_events import take_later_events
from zotak_pi.journal.reader import JournalReader
from zotak_pi.journal.snapshot import Snapshot, read_snapshot, write_snapshot

_FORMAT_OFFSET, _NO_LOG = 18, b"\x01\x01"
"""Two bytes of an SQLite file's header say whether it has a write-ahead log."""


@contextmanager
def copy_without_secrets(state: Path) -> Iterator[BinaryIO]:
    """A copy of the journal to read, less all that it knows of the cards of the hand in play.

    It holds those cards until they are erased from it, so it has no name on the disk. However this
    process ends, the copy ends with it.
    """
    with ExitStack() as opened:
        # SQLite can open a file only by name, so the name is deleted while the file is still empty.
        with scratch.folder_in(state) as folder:
            (path := folder / "copy").touch(mode=0o600)
            file = opened.enter_context(path.open("r+b", buffering=0))
            filler = opened.enter_context(closing(sqlite3.connect(path)))
            eraser = opened.enter_context(closing(sqlite3.connect(path)))
            for connection in (filler, eraser):
                connection.execute("PRAGMA journal_mode = OFF")
                connection.execute("PRAGMA synchronous = OFF")
        with database.reading(state) as source:
            source.backup(filler)
        # The header was copied too, and would make SQLite open a log under the deleted name.
        os.pwrite(file.fileno(), _NO_LOG, _FORMAT_OFFSET)
        try:
            eraser.execute("PRAGMA secure_delete = ON")
            with eraser:
                _forget_live_hand(eraser)
        except sqlite3.DatabaseError as error:
            raise explain(error, state / database.FILE_NAME) from None
        file.seek(0)
        yield file


def begin_new_epoch(
    path: Path, table: TableIdentity, later: Iterable[Verified[Event]] | None = None
) -> Snapshot:
    """The old table may have signed events that the backup lacks, so no number is reused.

    `later` is a copy of its events from elsewhere, such as the room's.
    """
    try:
        with closing(database.open_to_write(path)) as copy, copy:
            JournalReader(copy).check_soundness()
            checked_head(JournalReader(copy), table)
            write_snapshot(copy, replace(read_snapshot(copy), events_taken=None))
            if later is not None:
                take_later_events(copy, later)
            query = "UPDATE head SET epoch = ?, sequence = 0, hash = hex(zeroblob(32))"
            copy.execute(query, (secrets.token_hex(16),))
            return read_snapshot(copy)
    except sqlite3.DatabaseError as error:
        raise explain(error, Path(path.name)) from None


def _forget_live_hand(copy: sqlite3.Connection) -> None:
    snapshot = read_snapshot(copy)
    state = snapshot.state
    state.early_draws = ()
    if not (hand := state.hand) or not state.live_hand:
        write_snapshot(copy, snapshot)
        return
    state.hand = Hand(hand.id, hand.odds, hand.closed_at, irregularities=hand.irregularities)
    write_snapshot(copy, replace(snapshot, stand_ins=()))
    copy.execute("DELETE FROM inputs WHERE hand = ? AND source IN (?, ?, ?, ?)", (hand.id, *Place))
    for table in database.EVIDENCE_TABLES:
        copy.execute(f"DELETE FROM {table} WHERE hand = ?", (hand.id,))
