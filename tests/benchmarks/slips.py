"""Every slip and every pair of slips in three hands. Harm that the table could have seen raises."""

from collections import Counter

from tests.benchmarks.figures import Figure
from tests.floor.runs import DEALERS, pairs_of_slips, run, single_slips, tally, verdict


def measure():
    verdicts, runs, supervised = Counter(), Counter(), Counter()
    for hands, slips, dealer in single_slips():
        room = run(hands, slips, dealer)
        verdicts[verdict(room, slips)] += 1
        runs[dealer] += 1
        supervised[dealer] += bool(room.orders)
    yield from (Figure(f"single slips, {name}", count) for name, count in verdicts.items())
    for dealer in DEALERS:
        share = supervised[dealer] / runs[dealer] * 100
        yield Figure(f"per cent of {runs[dealer]} need a supervisor if the dealer {dealer}", share)
    yield from (Figure(f"pairs, {name}", count) for name, count in tally(pairs_of_slips()).items())
