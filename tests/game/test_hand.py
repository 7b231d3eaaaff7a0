from itertools import count, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import CLEAR, data_of, hand_of
from zotak_pi.game import inputs, records
from zotak_pi.game.cards import Card
from zotak_pi.game.hand import House, advance
from zotak_pi.game.inputs import Action, Box, Button, Observation, Ruling, Seen
from zotak_pi.game.paytable import USUAL_ODDS
from zotak_pi.game.phases import Cue, Phase, Reaction, response
from zotak_pi.game.prompts import prompt
from zotak_pi.game.refusals import RefusedError
from zotak_pi.game.state import State

RIVER = "deal; flop; box2 9h; box3 Kc"


def outcomes(table):
    return [(result["outcome"], *result["burns"]) for result in table.results]


@pytest.mark.parametrize(
    ("steps", "phase", "results"),
    [
        ("deal; noflop", "open", [("returned",)]),
        (RIVER, "river", []),
        (f"{RIVER}; end", "ended", [("resolved", "9h", "Kc")]),
        (f"{RIVER}; end; box2 empty", "ended", [("resolved", "9h", "Kc")]),
        (f"{RIVER}; end; box2 empty; box3 fault", "ended", [("resolved", "9h", "Kc")]),
        (f"{RIVER}; {CLEAR}; end", "open", [("resolved", "9h", "Kc")]),
        (
            f"{RIVER}; box2 unreadable; box2 empty; box2 9h; box3 fault; end",
            "ended",
            [("resolved", "9h", "Kc")],
        ),
        ("deal; flop; end; box2 9h; end; box3 Kc", "river", []),
        ("deal; flop; box2 unreadable; box3 unreadable; end; box2 9h", "paid", []),
        (
            "deal; flop; box2 unreadable; box3 unreadable; end; box3 Kc; box2 9h",
            "ended",
            [("resolved", "9h", "Kc")],
        ),
        (
            "deal; flop; box2 9h; box3 unreadable; end; enter 9h Qd",
            "ended",
            [("resolved", "9h", "Qd")],
        ),
        ("deal; flop; box2 9h; box3 fault; end; enter 9h Qd", "ended", [("resolved", "9h", "Qd")]),
        ("deal; flop; box2 fault; box2 9h", "turn", []),
        (f"{RIVER}; void misdeal; {CLEAR}", "voided", [("void",)]),
        (f"{RIVER}; void misdeal; {CLEAR}; end", "open", [("void",)]),
        ("deal; flop; box2 9h; box3 unreadable; end; void torn", "ended", [("void",)]),
        ("close", "closed", [("returned",)]),
        ("close; box2 9h; box2 empty; open", "open", [("returned",)]),
        (f"{RIVER}; end; close", "closed", [("resolved", "9h", "Kc")]),
    ],
)
def test_hands_that_need_no_hold(table, steps, phase, results):
    table.steps(steps)
    assert (table.view.phase, outcomes(table)) == (phase, results)
    assert table.holds == table.refusals == []


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("deal; flop; end", "second burn, muck the turn, third burn, no river, then end"),
        ("deal; flop; box2 9h; end", "third burn, no river, then end"),
        ("deal; flop; end; box2 9h", "third burn, no river, then end"),
        ("deal; box2 4s; flop", "lift the card from box 2"),
    ],
)
def test_prompts(table, steps, words):
    assert table.steps(steps).view.prompt.lower() == words


@pytest.mark.parametrize(
    ("slip", "box"),
    [
        ("deal; box2 4s; flop; box2 empty", 2),
        ("deal; box2 9h; box2 empty; flop", 2),
        ("deal; flop; box3 9h; box3 empty", 3),
        ("deal; box2 fault; flop; box2 4s; box2 empty", 2),
        ("deal; box2 4s; flop; box2 fault; box2 4s; restart; box2 empty", 2),
    ],
)
def test_a_card_out_of_turn_is_no_burn_and_is_listed(table, slip, box):
    assert table.steps(slip).view.phase == "flop"
    table.steps("box2 9h; box3 Kc; end")
    assert outcomes(table) == [("resolved", "9h", "Kc")]
    assert table.results[0]["irregularities"] == [f"stray_card_in_box_{box}"]


@pytest.mark.parametrize(
    ("steps", "cause", "remedy"),
    [
        (f"{RIVER}; box2 9d", "card_changed", "box2 9h"),
        ("deal; flop; box2 9h; box3 9h", "same_card", "box3 Kc"),
        ("deal; flop; box2 9h; box2 empty; box3 9h", "same_card", "box3 empty; box2 9h; box3 Kc"),
        ("deal; flop; box2 9h; box3 Kc 4d", "several_cards", "box3 Kc"),
    ],
)
def test_a_hold_in_the_boxes_lasts_until_its_cause_is_gone(table, steps, cause, remedy):
    table.steps(f"{steps}; end; resume; restart; {remedy}")
    assert (table.holds, table.results, len(table.refusals)) == ([cause], [], 1)
    assert outcomes(table.steps("resume")) == [("resolved", "9h", "Kc")]


@pytest.mark.parametrize(
    "steps",
    ["flop", "noflop", "deal; deal", "deal; flop; flop", "deal; flop; noflop", f"{RIVER}; deal"],
)
def test_a_button_out_of_turn_holds_the_hand(table, steps):
    table.steps(steps)
    assert (table.holds, table.results, table.view.betting_open) == (
        ["button_out_of_turn"],
        [],
        False,
    )


@pytest.mark.parametrize(
    "doubt", ["box2 9h; noflop", "box3 9h; box3 empty; noflop", "box2 fault; noflop"]
)
def test_no_flop_in_doubt_needs_a_supervisor(table, doubt):
    table.steps(f"deal; {doubt}; {CLEAR}; noflop")
    assert (table.holds, table.results) == (["no_flop_in_doubt"], [])
    assert outcomes(table.steps("resume; noflop")) == [("returned",)]


@pytest.mark.parametrize(
    ("steps", "refused"),
    [
        ("box2 9h", "deal"),
        ("box3 fault", "deal"),
        ("close", "deal"),
        ("deal", "close"),
        ("flop", "close"),
        ("deal", "open"),
        ("deal", "resume"),
        ("deal; deal", "noflop"),
        (RIVER, "enter 9h Kc"),
        ("deal; flop; box2 9h; end", "enter 9h Kc"),
        ("deal; flop; box2 9h; box3 fault", "enter 9h Kc"),
        ("deal; flop; end; box2 9h; box3 fault", "enter 9h Kc"),
        ("deal; flop; box2 fault; end; box2 9h; box3 fault", "enter 9h Kc"),
        ("deal; flop; box2 9h; box3 unreadable; end", "enter 9h 9h"),
        (f"{RIVER}; box2 9d; box2 fault", "resume"),
        (f"{RIVER}; end", "void late"),
        (f"{RIVER}; void x", "close"),
        (f"{RIVER}; void x", "correct 9h Kc"),
        ("deal", "correct 9h Kc"),
    ],
)
def test_a_refused_step_changes_nothing(table, steps, refused):
    before = (table.steps(steps).bodies, table.table.recorder.state)
    table.steps(refused)
    assert len(table.refusals) == 1
    assert (table.bodies, table.table.recorder.state) == before


def test_a_correction_is_a_whole_new_result_at_the_hands_own_odds(new_table):
    new_table(odds=USUAL_ODDS | {"pair_2": 150}).steps(hand_of("9h", "Kc")).close()
    table = new_table().steps("deal; correct 2s 2h; correct 2s 2d")
    corrections = data_of(table.events, "hand.corrected")
    assert [(each["revision"], each["burns"]) for each in corrections] == [
        (2, ["2s", "2h"]),
        (3, ["2s", "2d"]),
    ]
    assert corrections[1]["squares"][0] == {"id": "pair_2", "odds": 150, "result": "win"}
    assert outcomes(table) == [("resolved", "9h", "Kc")]


def test_odds_are_fixed_when_a_hand_opens(new_table):
    new_table(odds=USUAL_ODDS | {"pair_2": 150}).steps("deal").close()
    table = new_table().steps("noflop; deal; noflop")
    assert [result["squares"][0]["odds"] for result in table.results] == [150, 200]


def test_every_pair_of_phase_and_cue_is_defined():
    assert all(isinstance(response(*pair), Phase | Reaction) for pair in product(Phase, Cue))


CARDS = [Card.parse(name) for name in ("9h", "Kc", "2s")]
SIGHTS = [
    inputs.EMPTY,
    inputs.EMPTY,
    inputs.FAULT,
    inputs.UNIDENTIFIED,
    inputs.SEVERAL,
    *map(Observation.of, CARDS),
]
ANY_INPUT = st.sampled_from(
    [*Button, *Action, inputs.Restarted(), *(Seen(*each) for each in product(Box, SIGHTS))]
)
PRELUDE = [
    *(Seen(box, inputs.EMPTY) for box in Box),
    Button.DEAL,
    Button.FLOP,
    Seen(Box.SECOND, SIGHTS[5]),
    Seen(Box.THIRD, SIGHTS[6]),
]


@settings(max_examples=400)
@given(st.integers(0, len(PRELUDE)), st.lists(ANY_INPUT, min_size=10, max_size=60))
def test_no_run_of_inputs_breaks_the_games_promises(begun, happenings):
    house, state = House(USUAL_ODDS, map(str, count()).__next__), State()
    opened, decided = [], []
    for happened in PRELUDE[:begun] + happenings:
        if isinstance(happened, Action):
            happened = Ruling(happened, state.hand and state.hand.id, "s", "r", tuple(CARDS[:2]))
        before, untouched = state, state.copy()
        try:
            state, reported = advance(before, happened, house)
        except RefusedError:
            reported = []
        assert before == untouched
        assert prompt(state).text
        opened += [record.hand for record in reported if isinstance(record, records.Opened)]
        for record in (each for each in reported if isinstance(each, records.Decided)):
            decided.append(record.hand)
            assert record.ruling or not state.holds
            if record.result.burns and not record.ruling:
                assert before.phase is Phase.PAID or (before.phase, happened) == (
                    Phase.RIVER,
                    Button.END,
                )
                assert not before.holds or happened.action is Action.RESUME
        assert decided in (opened, opened[:-1])
