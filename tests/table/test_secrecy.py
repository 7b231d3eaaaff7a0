"""Two hands that differ only in their burns must look the same from outside until End."""

import logging
import re

import pytest

from tests.footage import picture_of, save
from tests.simulation.network import Wire
from tests.support import CLEAR
from zotak_pi.audit.records import answer
from zotak_pi.table.lamps import lit_lamps

RANDOM = re.compile(r'[0-9a-f]{16,}|"signature":"[^"]+"')


def from_outside(table, steps, caplog):
    caplog.clear()
    table.table.connect(wire := Wire())
    seen = []
    for step in steps.split(";"):
        table.steps(step)
        lamps = [sorted(lit_lamps(table.view, seconds)) for seconds in (0, 0.5)]
        hand = answer(table.state, "hand", hand=table.view.hand)
        seen += [repr(table.view), repr(lamps), repr(hand), repr(table.refusals)]
    seen += [f"{topic} {payload.decode()}" for topic, payload in wire.sent]
    assert any("/status" in line for line in seen) and caplog.messages
    return [RANDOM.sub("", line) for line in seen + caplog.messages]


@pytest.mark.parametrize(
    "steps",
    [
        "deal; flop; box2 {0}; end; box3 {1}; enter As Ks; close",
        "deal; box3 {1}; flop; box3 empty; box2 {0}; box2 {1}; resume; box2 {0}; resume; box3 {1}",
        "deal; flop; box2 {0}.png; box3 {1}.png",
        "deal; flop; box2 {0}; box3 {1}; void misdeal; end; " + CLEAR,
    ],
)
def test_burns_make_no_difference_until_end(new_table, tmp_path, caplog, steps):
    caplog.set_level(logging.DEBUG, "zotak_pi")
    views = []
    for burns in (("2s", "2d"), ("Kh", "9c")):
        for card in burns:
            save(tmp_path / f"{card}.png", picture_of(card))
        table = new_table(burns[0])
        views.append(from_outside(table, steps.format(*burns), caplog))
        assert sum(event["type"] == "zotak.hand.burn" for event in table.events) == 2
    assert views[0] == views[1]


def test_the_comparison_would_notice_a_card(new_table, caplog):
    caplog.set_level(logging.DEBUG, "zotak_pi")
    steps = "deal; flop; box2 {}; box3 As; end"
    assert from_outside(new_table("a"), steps.format("2s"), caplog) != from_outside(
        new_table("b"), steps.format("3s"), caplog
    )


def test_a_void_hands_cards_and_pictures_are_erased(table, tmp_path):
    save(tmp_path / "card.png", picture_of("7d"))
    table.steps("deal; flop; box2 card.png")
    salt = table.table.recorder.state.hand.burns[2].salt.encode()
    table.steps("void misdeal")
    on_disk = b"".join(path.read_bytes() for path in table.state.glob("journal*"))
    assert not any(secret in on_disk for secret in (salt, b"JFIF", b'"rank":"7"', b"card7d"))
