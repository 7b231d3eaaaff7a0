"""The short versions. `make benchmarks ARGS="slips floor"` runs every pair, and a million hands."""

from collections import defaultdict
from itertools import product
from random import Random

import pytest

from tests.floor.controllers import WholeTable
from tests.floor.runs import (
    DEALERS,
    THREE_HANDS,
    THREE_HANDS_WITH_A_BOARD,
    random_run,
    run,
    single_slips,
    slips_of,
    tally,
    verdict,
)
from tests.support import RESULT_FIELDS
from zotak_pi.game import board, boxes, hand, outages, presses
from zotak_pi.game.play import Play

CANNOT_BE_SEEN = {
    "deal pressed late",
    "end pressed early",
    "stray press of end",
    "noflop pressed early",
    "noflop pressed for flop",
    "stray press of noflop",
    "first burn laid for the second burn",
    "turn laid for the third burn",
}
CANNOT_BE_SEEN_WITH_A_BOARD = CANNOT_BE_SEEN - {
    "noflop pressed for flop",
    "first burn laid for the second burn",
}
NEED_NO_SUPERVISOR = {
    *(f"{button} pressed twice" for button in ("deal", "flop", "noflop", "end")),
    *("flop forgotten", "flop dealt again", "end forgotten", "noflop forgotten"),
    *("burn lifted", "burn lifted and laid back", "power off for 3 s"),
    *("second burn under glare", "third burn under glare", "second burn in the wrong box"),
    *("box not cleared", "box cleared after the next Deal"),
}


def test_no_single_slip_does_harm_unless_the_table_is_told_of_a_regular_hand():
    verdicts, supervised = defaultdict(set), set()
    for hands, slips, dealer in single_slips():
        room = run(hands, slips, dealer)
        verdicts[verdict(room, slips)].add(slips[0].name)
        supervised |= {slips[0].name} if room.orders and dealer == "obeys" else set()
    assert verdicts.keys() == {"clean", "unseen"} and verdicts["unseen"] == CANNOT_BE_SEEN
    assert verdicts["clean"] - supervised >= NEED_NO_SUPERVISOR


def test_a_board_sees_more_slips():
    verdicts = defaultdict(set)
    for hands, slips, dealer in single_slips(THREE_HANDS_WITH_A_BOARD):
        verdicts[verdict(run(hands, slips, dealer), slips)].add(slips[0].name)
    assert verdicts.keys() == {"clean", "unseen"}
    assert verdicts["unseen"] == CANNOT_BE_SEEN_WITH_A_BOARD


def near_pairs(count, games=THREE_HANDS):
    rng = Random(1)
    for _ in range(count):
        slips = slips_of(hands := rng.choice(games))
        first = rng.randrange(len(slips) - 1)
        pair = (slips[first], rng.choice(slips[first + 1 : first + 250]))
        yield hands, pair, rng.choice(("obeys", "plays on"))


def test_a_sample_of_the_pairs_of_slips():
    assert tally(near_pairs(4000))["clean"] > 3700
    assert tally(near_pairs(1000, THREE_HANDS_WITH_A_BOARD))["clean"] > 950


@pytest.mark.parametrize("seeds", [range(0, 15), range(15, 30)])
def test_random_hands_through_the_whole_table_replay_from_their_scenarios(
    new_table, tmp_path, seeds
):
    for seed in seeds:
        controller = WholeTable(tmp_path / f"table{seed}")
        verdict(*random_run(seed, controller))
        table, replay = controller.table, new_table(f"replay{seed}")
        for each in table.hands[: len(table.results)]:
            replay.scenario_lines(table.scenario(each))
        played = table.results
        table.close()
        assert replay.refusals == []
        assert [[each[field] for field in RESULT_FIELDS] for each in replay.results] == [
            [each[field] for field in RESULT_FIELDS] for each in played
        ]


def without_custody(monkeypatch):
    follow = hand._follow_hand

    def trusting(play):
        for box, burn in play.hand.burns.items():
            play.change_burn(box, showing=burn.card)
        follow(play)

    monkeypatch.setattr(hand, "_follow_hand", trusting)


def without_care_for_unread_burns(monkeypatch):
    monkeypatch.setattr(
        boxes, "lose_sight", lambda play, box, **_: play.change_burn(box, showing=None)
    )


def without_sitting_out(monkeypatch):
    follow = hand._follow_table

    def forgetful(play):
        play.state.poker_is_live &= play.state.phase == "voided"
        follow(play)

    monkeypatch.setattr(hand, "_follow_table", forgetful)


def without_care_for_outages(monkeypatch):
    monkeypatch.setattr(outages, "_outage", lambda _: None)


def without_doubting_a_second_deal(monkeypatch):
    monkeypatch.setattr(presses, "_second_deal", lambda _: None)


def without_closing_on_a_missed_deal(monkeypatch):
    monkeypatch.setattr(presses, "_deal_missed", lambda *_: None)


def without_withholding_overruled_cards(monkeypatch):
    decide = Play.decide

    def open_handed(play, *arguments):
        burns = dict(play.hand.burns)
        decide(play, *arguments)
        play.records[-1].released.update(burns)

    monkeypatch.setattr(Play, "decide", open_handed)


@pytest.mark.parametrize(
    ("remove", "names", "finding"),
    [
        (without_custody, ["turn laid for the third burn, and lifted"], "wrong result"),
        (without_care_for_unread_burns, ["third burn under glare", "burn swapped"], "wrong result"),
        (without_sitting_out, ["box cleared after the next Deal"], "invited a late bet"),
        (without_care_for_outages, ["power off into the next hand"], "wrong result|late bet"),
        (without_doubting_a_second_deal, ["noflop forgotten"], "wrong result"),
        (without_closing_on_a_missed_deal, ["deal forgotten"], "late bet"),
        (
            without_withholding_overruled_cards,
            ["first burn laid for the second burn, and lifted"],
            "not a published",
        ),
    ],
)
def test_the_simulation_fails_without_each_rule(monkeypatch, remove, names, finding):
    runs = [
        (hands, slips, dealer)
        for hands, dealer in product(THREE_HANDS, DEALERS)
        for slips in product(
            *([each for each in slips_of(hands) if each.name == name] for name in names)
        )
    ]
    tally(runs)
    remove(monkeypatch)
    with pytest.raises(AssertionError, match=finding):
        tally(runs)


def test_the_simulation_fails_if_the_turn_may_follow_the_third_burn(monkeypatch):
    name = "turn laid for the third burn"
    runs = [each for each in single_slips(THREE_HANDS_WITH_A_BOARD) if each[1][0].name == name]
    monkeypatch.setattr(board, "_is_turn_after_third_burn", lambda _: False)
    with pytest.raises(AssertionError, match="wrong result"):
        tally(runs)
