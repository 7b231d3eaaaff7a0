"""The hand as the journal stores it. Renaming a field of `State` needs a new journal version."""

import sqlite3

from pydantic import TypeAdapter, ValidationError

from zotak_pi.game.state import State
from zotak_pi.journal.database import JournalError

SNAPSHOT = TypeAdapter(State)


def read_state(database: sqlite3.Connection) -> State:
    (snapshot,) = database.execute("SELECT snapshot FROM head").fetchone()
    try:
        return SNAPSHOT.validate_json(snapshot) if snapshot else State()
    except ValidationError:
        raise JournalError("the journal's hand is damaged: restore a backup") from None
