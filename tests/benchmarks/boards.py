"""Photographs of boards."""

from tests.benchmarks.figures import Figure
from tests.support import SHARED
from tests.vision.boards import read_boards
from zotak_pi.vision.recogniser import Recogniser


def measure():
    for in_regions, how in ((True, "with strays outside a region"), (False, "as they are")):
        results = read_boards(Recogniser(), SHARED / "boards", in_regions=in_regions)
        miscounted = sum(len(each.cards) != len(each.labels) for each in results)
        cards = sum(len(each.labels) for each in results)
        yield Figure(f"{how}: miscounted, of {len(results)}", miscounted, 0)
        unnamed = cards - sum(each.named for each in results)
        yield Figure(f"{how}: not named, of {cards}", unnamed, cards // 20)
        yield Figure(f"{how}: named wrongly", sum(each.wrong for each in results), 0)
