"""100,000 hands with dealers' habits and no slips, at each kind of table. Any harm raises."""

from collections import Counter

from tests.benchmarks.figures import Figure
from tests.floor.habits import NEED_A_PERSON, RATES
from tests.floor.nights import HANDS_A_NIGHT, KINDS, night

HANDS = 100_000


def measure():
    for name, kind in KINDS.items():
        counts = _nights(kind, RATES | NEED_A_PERSON)
        yield Figure(f"{name}: calls in 1,000 hands", counts["calls"] / HANDS * 1000, at_most=1)
        for key, words in (("lost", "lose their side bet"), ("irregular", "list an irregularity")):
            yield Figure(f"{name}: per cent of hands that {words}", counts[key] / HANDS * 100)
        calls = _nights(kind, RATES)["calls"]
        yield Figure(f"{name}: calls without the habits that need a person", calls, at_most=0)


def _nights(kind, rates):
    return sum((night(seed, kind, rates) for seed in range(HANDS // HANDS_A_NIGHT)), Counter())
