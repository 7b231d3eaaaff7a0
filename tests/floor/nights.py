"""Nights of hands with habits in them, and no slips."""

from collections import Counter
from random import Random

from tests.floor.controllers import GameAlone
from tests.floor.habits import LAST_STREETS, NEED_A_PERSON, RATES, Dealer
from tests.floor.judge import faults_of
from tests.floor.room import Kind, Poker, Room
from tests.floor.runs import tidy_up
from tests.floor.staff import Cashier, heed_screen

KINDS = {
    "boxes only": Kind(),
    "a board": Kind(has_board=True),
    "a shoe": Kind(has_shoe=True),
    "a board and a shoe": Kind(has_board=True, has_shoe=True),
}
HANDS_A_NIGHT = 200
GLANCE_SECONDS = 10
"""The dealer looks at the screen only in a pause of at least this long."""


def night(seed, kind, rates=RATES | NEED_A_PERSON, hands=HANDS_A_NIGHT, controller=None):
    """Two decks take turns, each shuffled afresh for its hand. Any harm at all raises."""
    rng, cashier = Random(seed), Cashier()
    streets = rng.choices(LAST_STREETS, k=hands)
    pokers = [
        Poker.shuffled(rng, street, f"@{1 + at % 2}" * kind.has_shoe, players=rng.randint(2, 9))
        for at, street in enumerate((*streets, 0))
    ]
    room = Room(controller or GameAlone(kind), pokers, kind, cashier)
    dealer = Dealer(rng, kind.has_board, rates)
    for street in streets:
        for act in dealer.hand(street):
            is_pause = act[0] == "wait" and act[1] >= GLANCE_SECONDS
            for seconds in (act[1] // 2, act[1] - act[1] // 2) if is_pause else ():
                heed_screen(room)
                room.act("wait", seconds)
            if not is_pause:
                room.act(*act)
    tidy_up(room)
    faults = [(fault, side_bet and side_bet.inputs) for fault, side_bet in faults_of(room)]
    assert not faults, f"night {seed} at a table with {kind}: {faults[0]}"
    cashier.check(room)
    results = [each.result for each in room.side_bets.values() if each.result]
    return Counter(
        hands=hands,
        calls=room.calls,
        lost=sum(not poker.had_side_bet for poker in pokers[:hands]),
        irregular=sum(bool(result["irregularities"]) for result in results),
    )
