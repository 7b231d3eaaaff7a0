"""Every slip and every pair of slips in three hands. Harm that the table could have seen raises."""

from collections import Counter

from tests.benchmarks.figures import Figure
from tests.floor.runs import THREE_HANDS, pairs_of_slips, run, single_slips, tally, verdict


def measure(games=THREE_HANDS):
    verdicts, runs, supervised = Counter(), Counter(), Counter()
    for hands, (slip,), dealer in single_slips(games):
        room = run(hands, [slip], dealer)
        verdicts[verdict(room, [slip])] += 1
        kind = "faults" if slip.name.startswith(("power", "sensor")) else "dealers' slips"
        for group in (
            f"all, if the dealer {dealer}",
            *[f"{kind} alone, if the dealer obeys"] * (dealer == "obeys"),
        ):
            runs[group] += 1
            supervised[group] += bool(room.orders)
    yield from (Figure(f"single slips, {name}", count) for name, count in verdicts.items())
    for group, count in runs.items():
        yield Figure(f"per cent supervised of {count}: {group}", supervised[group] / count * 100)
    yield from (
        Figure(f"pairs, {name}", count) for name, count in tally(pairs_of_slips(games)).items()
    )
