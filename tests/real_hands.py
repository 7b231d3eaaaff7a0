"""The recorded Hold'em hands as scenario steps. They hold no burns, so those are synthetic."""

import csv
import re
from random import Random

from tests.oracle import CARDS
from tests.support import CLEAR

STEPS = {
    "flop": "deal; flop; end; box2 {}; box3 {}; end; " + CLEAR,
    "turn": "deal; flop; box2 {}; end; box3 {}; end; " + CLEAR,
    "river": "deal; flop; box2 {}; box3 {}; end; " + CLEAR,
}


def with_a_board(board, burns):
    """Each burn comes before its street, if the poker gets that far. Nobody presses Flop."""
    flop, turn, river = (f"board {' '.join(board[:count])}" for count in (3, 4, 5))
    steps = ["deal", flop, f"box2 {burns[0]}", turn, f"box3 {burns[1]}", river, "end", CLEAR]
    return "; ".join([*dict.fromkeys(steps), "board empty"])


def real_hands(shared, *, has_board=False):
    """Each hand's steps and its burns, drawn with a fixed seed from its unused cards."""
    rng = Random(2015)
    with (shared / "hands/holdem-hands.csv").open() as file:
        for row in csv.DictReader(file):
            used = re.findall(r"\w\w", f"{row['hole_cards']} {row['board']}")
            burns = rng.sample([card for card in CARDS if card not in used], 2)
            steps = STEPS.get(row["last_street"])
            if steps and has_board:
                steps = with_a_board(re.findall(r"\w\w", row["board"]), burns)
            yield (steps.format(*burns), burns) if steps else ("deal; noflop", [])
