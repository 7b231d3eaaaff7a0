"""Every slip and every pair of slips in three hands, at a table with a board."""

from tests.benchmarks import slips
from tests.floor.runs import THREE_HANDS_WITH_A_BOARD


def measure():
    return slips.measure(THREE_HANDS_WITH_A_BOARD)
