"""A million hands with slips at random. Harm that the table could have seen raises."""

from collections import Counter

from tests.benchmarks.figures import Figure
from tests.floor.runs import RANDOM_HANDS, random_run, verdict

HANDS = 1_000_000


def measure():
    counts = Counter()
    for seed in range(HANDS // RANDOM_HANDS):
        room, slips = random_run(seed)
        counts.update({"hands": RANDOM_HANDS, "slips": len(slips), "calls": room.calls})
        counts[f"runs {verdict(room, slips)}"] += 1
    yield from (Figure(name, count) for name, count in counts.items())
