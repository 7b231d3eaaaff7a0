"""The seeded simulation at full length. A broken promise raises, with its seed."""

from collections import Counter

from tests.benchmarks.figures import Figure
from tests.simulation.run import simulate


def measure():
    struck = sum((simulate(seed, 500) for seed in range(200)), Counter())
    yield from (Figure(trouble, count) for trouble, count in struck.most_common())
