import json
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import Played, hand_of, zotak
from zotak_pi.config.calibration import box_views
from zotak_pi.config.loading import load_config
from zotak_pi.console.accounts import find_account
from zotak_pi.devices.rfid.decks import load_decks
from zotak_pi.errors import ZotakError
from zotak_pi.journal.writer import Journal

VERSION_1 = Path(__file__).with_name("version_1")


def test_the_state_is_private_and_has_one_writer(table):
    assert stat.S_IMODE(table.state.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in table.state.iterdir()} == {0o600}
    assert table.table.journal.database.execute("PRAGMA synchronous").fetchone() == (2,)
    with pytest.raises(ZotakError, match="another zotak"):
        Journal(table.state, "t1", simulated=True)


@pytest.mark.parametrize(
    ("name", "simulated", "words"), [("t2", True, "belongs to table t1"), ("t1", False, "for life")]
)
def test_a_journal_keeps_its_table_and_its_kind(table, name, simulated, words):
    table.close()
    with pytest.raises(ZotakError, match=words):
        Journal(table.state, name, simulated=simulated)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("PRAGMA user_version = 2", "newer release"),
        ("PRAGMA user_version = 0", "empty"),
        (
            "DELETE FROM events WHERE position = (SELECT max(position) FROM events)",
            "altered or lost",
        ),
        ("UPDATE head SET snapshot = '{\"phase\": 7}'", "hand is damaged"),
    ],
)
def test_a_journal_that_cannot_be_trusted_does_not_start(table, damage, words):
    table.steps(hand_of("9h", "Kc")).close()
    with closing(sqlite3.connect(table.state / "journal.sqlite")) as database, database:
        database.execute(damage)
    assert words in zotak("replay", "/dev/null", "--state", table.state, status=1).stderr


def test_a_lost_key_is_never_replaced_by_a_new_one(table):
    table.close()
    (table.state / "identity.json").unlink()
    with pytest.raises(ZotakError, match="restore it"):
        Journal(table.state, "t1", simulated=True)


def test_files_stored_in_format_1_open_whole(tmp_path):
    """The folder holds a simulated table that stopped on the turn, with 9h locked in box 2."""
    state = shutil.copytree(VERSION_1, tmp_path / "state")
    with closing(sqlite3.connect(state / "journal.sqlite")) as database:
        database.executescript((state / "journal.sql").read_text())
    config = load_config(state / "zotak.toml")
    assert box_views(config)[2].region.card_size == 0.6
    assert find_account(state, "pit").accepts("a test secret")
    assert len(load_decks(state).identities()) == 52
    table = Played(state, config.table).steps("box3 Kc; end")
    table.close()
    assert json.loads(zotak("history", "--state", state, "--json", "--last", 1).stdout)[
        "burns"
    ] == ["9h", "Kc"]
    zotak("verify", "--state", state)
