import pytest

from tests.footage import picture_of, save
from tests.support import CLEAR, data_of, hand_of
from zotak_pi.audit.records import answer
from zotak_pi.devices.gpio import Lamp
from zotak_pi.game.inputs import Button
from zotak_pi.journal.snapshot import read_state
from zotak_pi.table.lamps import lit_lamps


def test_low_disk_stops_new_hands_but_not_the_one_in_play(table, monkeypatch):
    table.steps("deal; flop")
    with monkeypatch.context() as patch:
        patch.setattr(table.table.journal, "free_bytes", lambda: 10**6)
        table.steps(f"box2 9h; box3 Kc; end; {CLEAR}")
        assert (len(table.results), table.view.phase) == (1, "ended")
        assert "disk" in table.view.prompt
    assert table.steps("wait 10").view.phase == "open"


def test_a_full_disk_loses_no_input_and_shows_nothing_uncommitted(table):
    database = table.table.journal.database
    database.execute("PRAGMA max_page_count = 1")
    while "journal" not in table.view.faults:
        table.table.inbox.report(Button.DEAL if table.view.phase == "open" else Button.NO_FLOP)
        table.table.step()
    waiting, stored = table.view.phase, table.bodies
    assert not table.view.betting_open and read_state(database).phase == waiting
    database.execute("PRAGMA max_page_count = 100000")
    table.table.step()
    assert table.view.phase != waiting and not table.view.faults
    assert table.bodies[: len(stored)] == stored


def test_faults_and_start_ups_are_events(table):
    table.steps("box2 fault; box2 fault; box2 empty; restart")
    assert [fault["part"] for fault in data_of(table.events, "table.fault")] == ["box2"]
    assert data_of(table.events, "table.recovered") == [{"part": "box2"}]
    first, second = data_of(table.events, "table.started")
    assert first == second and len({first["software"], first["model"], first["configuration"]}) == 3


def test_pictures_expire_and_events_do_not(new_table, tmp_path):
    save(tmp_path / "9h.png", picture_of("9h"))
    table = new_table(keep_pictures_days=2).steps(hand_of("9h.png", "Kc"))
    hand, events = table.view.recent[0].hand, table.bodies

    def kinds():
        return [evidence["kind"] for evidence in answer(table.state, "hand", hand=hand)["evidence"]]

    table.steps("wait 172000")
    assert kinds() == ["picture"]
    table.steps("wait 90000")
    assert kinds() == ["expired"]
    assert table.bodies[: len(events)] == events


@pytest.mark.parametrize(
    ("steps", "steady", "blinking"),
    [
        ("wait 1", {Lamp.BETTING}, set()),
        ("deal; flop", {Lamp.HAND}, {Lamp.BOX2}),
        ("deal; flop; box2 9h", {Lamp.HAND, Lamp.BOX2}, {Lamp.BOX3}),
        ("deal; box3 9h", {Lamp.HAND}, {Lamp.ATTENTION, Lamp.BOX3}),
        ("deal; deal", {Lamp.HAND, Lamp.ATTENTION}, set()),
        ("deal; void x", set(), {Lamp.HAND}),
        ("close", set(), set()),
    ],
)
def test_lamps(table, steps, steady, blinking):
    on, off = (lit_lamps(table.steps(steps).view, 0), lit_lamps(table.view, 0.5))
    assert (on & off, on ^ off) == (steady, blinking)
