"""The real photographs, by source and kind."""

from collections import Counter

from tests.benchmarks.figures import Figure
from tests.support import SHARED
from tests.vision.photographs import read_photographs, worst_rank
from zotak_pi.vision.recogniser import Recogniser


def measure():
    for folder in ("cards", "decks"):
        results = read_photographs(Recogniser(), SHARED / folder)
        counts = Counter(each.group for each in results)
        read = Counter(each.group for each in results if each.reading.card)
        for group, count in sorted(counts.items()):
            yield Figure(f"{folder}, {group}: read, of {count}", read[group])
        casino = [each for each in results if each.is_casino_style]
        unread = sum(not each.is_right for each in casino)
        yield Figure(f"{folder}: casino-style unread, of {len(casino)}", unread, len(casino) // 100)
        rank, share = worst_rank(casino)
        yield Figure(f"{folder}: % unread of the worst rank, {rank}", 100 * (1 - share), 3)
        yield Figure(f"{folder}: cards read as empty", sum(each.is_missed for each in results), 0)
        yield Figure(f"{folder}: wrong", sum(each.is_wrong for each in results), 0)
