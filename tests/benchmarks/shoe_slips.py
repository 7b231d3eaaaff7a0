"""Every slip and every pair of slips in three hands, at a table with a shoe and two decks."""

from tests.benchmarks import slips


def measure():
    return slips.measure(has_shoe=True)
