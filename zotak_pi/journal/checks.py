"""The quick checks that a journal belongs with its key. `zotak verify` checks all the rest."""

import hashlib
from pathlib import Path

from zotak_pi.journal import database, identity
from zotak_pi.journal.errors import JournalError
from zotak_pi.journal.identity import TableIdentity
from zotak_pi.journal.reader import Head, JournalReader, read_journal


def checked_head(journal: JournalReader, table: TableIdentity) -> Head:
    head = journal.read_head()
    tail = [row.body for row in journal.events_after(head.position - 1, 2)]
    if head.sequence and [hashlib.sha256(body).hexdigest() for body in tail] != [head.hash]:
        raise JournalError("the journal's last event is altered or lost: run `zotak verify`")
    _check_signer(journal, table)
    return head


def checked_identity(state: Path) -> TableIdentity:
    """The folder's identity, if it is the one that signed the folder's journal."""
    table = identity.read_identity(state)
    if (state / database.FILE_NAME).exists():
        with read_journal(state) as journal:
            _check_signer(journal, table)
    return table


def _check_signer(journal: JournalReader, table: TableIdentity) -> None:
    if (newest := journal.newest_event()) and not table.has_signed(newest.body):
        raise JournalError(
            f"{identity.FILE_NAME} is damaged, or another table's: it is not the identity that "
            "signed this journal. Restore it from a backup"
        )
