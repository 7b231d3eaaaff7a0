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


def real_hands(shared):
    """Each hand's steps and its burns, drawn with a fixed seed from its unused cards."""
    rng = Random(2015)
    with (shared / "hands/holdem-hands.csv").open() as file:
        for row in csv.DictReader(file):
            used = re.findall(r"\w\w", f"{row['hole_cards']} {row['board']}")
            burns = rng.sample([card for card in CARDS if card not in used], 2)
            steps = STEPS.get(row["last_street"])
            yield (steps.format(*burns), burns) if steps else ("deal; noflop", [])
