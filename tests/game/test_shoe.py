import pytest

from tests.support import data_of
from zotak_pi.devices.reports import BoxReport, ShoeReport
from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import Box, Observation

HOLE_CARDS = "draw As Ah 7d 7c"


@pytest.fixture
def table(new_table):
    return new_table(has_shoe=True)


def test_the_first_card_closes_betting_and_one_deal_after_it_is_no_slip(table):
    table.steps(f"{HOLE_CARDS}; deal")
    assert (data_of(table.events, "hand.bets_closed"), table.holds) == ([{"by": "shoe"}], [])
    assert table.steps("deal").holds == ["button_out_of_turn"]


@pytest.mark.parametrize(
    ("draws", "holds"),
    [
        ("9h 5d Kc", []),
        ("9h 9h 5d Kc", []),
        ("9h Kc", ["burns_out_of_order"]),
        ("9h 5d 6d Kc", ["burns_out_of_order"]),
        ("Kc 5d 9h", ["burns_out_of_order"]),
        ("9h 5d", ["burn_not_drawn"]),
    ],
)
def test_the_shoe_witnesses_the_burns(table, draws, holds):
    table.steps(f"deal; {HOLE_CARDS}; flop; draw {draws}; restart; box2 9h; box3 Kc; end")
    assert (table.holds, len(table.results)) == (holds, 0 if holds else 1)


def test_a_forgotten_no_flop_does_not_run_two_hands_together(table):
    assert table.steps(f"{HOLE_CARDS}; deal; draw 2c As").holds == ["drawn_twice"]


def test_a_card_drawn_in_the_last_hand_does_not_count(table):
    assert table.steps("deal; draw 9h; noflop; deal; flop; box2 9h").holds == ["burn_not_drawn"]


def test_a_shoe_that_was_down_is_listed_and_holds_nothing(table):
    table.steps("deal")
    table.table.inbox.report(ShoeReport("unplugged"))
    table.table.inbox.report(ShoeReport(None))
    table.steps("flop; box2 9h; box3 Kc; end")
    assert table.results[0]["irregularities"] == ["shoe_down"]


def test_hole_cards_are_gone_from_the_disk_after_the_hand(table):
    def on_disk():
        return b"".join(path.read_bytes() for path in table.state.glob("journal*"))

    seven = b'"rank":"7"'
    table.steps(f"deal; {HOLE_CARDS}; flop; draw 9h 5d Kc; box2 9h; box3 Kc")
    assert seven in on_disk()
    table.steps("end")
    assert seven not in on_disk()
    assert b'"7d"' not in b"".join(table.bodies)


def test_burns_from_two_decks_hold_the_hand(new_table):
    table = new_table("other").steps("deal; flop")
    for box, card, deck in ((Box.SECOND, "9h", "red"), (Box.THIRD, "Kc", "blue")):
        table.table.inbox.report(BoxReport(box, Observation.of(Card.parse(card), deck)))
    table.steps("end; resume")
    assert (table.holds, table.results) == (["mixed_decks"], [])
