"""Copies a journal for a backup, and readies a copy to be a table's journal again."""

import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

from zotak_pi.game.inputs import FAULT, Box
from zotak_pi.game.phases import UNDECIDED
from zotak_pi.journal import database
from zotak_pi.journal.snapshot import SNAPSHOT, read_state
from zotak_pi.journal.writer import forget_secrets

COPY_NAME = "backup.sqlite"


def copy_without_secrets(state: Path) -> None:
    """Copy the journal to `COPY_NAME`, less all that it knows of the cards of the hand in play."""
    target = state / COPY_NAME
    target.unlink(missing_ok=True)
    target.touch(mode=0o600)
    with database.reading(state) as source, closing(sqlite3.connect(target)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
        copy.execute("PRAGMA secure_delete = ON")
        snapshot = read_state(copy)
        snapshot.boxes = dict.fromkeys(Box, FAULT)
        with copy:
            if snapshot.hand and snapshot.phase in UNDECIDED:
                snapshot.hand.burns, snapshot.hand.drawn = {}, ()
                forget_secrets(copy, snapshot.hand.id)
            copy.execute("UPDATE head SET snapshot = ?", (SNAPSHOT.dump_json(snapshot),))


def begin_new_epoch(path: Path) -> None:
    """The old table may have signed events that the backup lacks, so no number is reused."""
    with closing(database.open_to_write(path)) as journal, journal:
        query = "UPDATE head SET epoch = ?, sequence = 0, hash = hex(zeroblob(32))"
        journal.execute(query, (secrets.token_hex(16),))
