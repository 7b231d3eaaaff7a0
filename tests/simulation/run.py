"""One seeded run, and what must hold at its end."""

import logging
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests import oracle
from tests.simulation.croupier import Croupier
from tests.simulation.world import World


def simulate(seed, hands, cut_at=None):
    """Returns how often each kind of trouble struck."""
    logging.disable(logging.ERROR)
    with TemporaryDirectory() as folder:
        world = World(seed, Path(folder), cut_at)
        try:
            croupier = Croupier(world)
            for _ in range(hands):
                croupier.play_hand()
            world.is_calm = True
            for _ in range(300):
                world.tick()
            _check(world, croupier.truths)
        except Exception as failure:
            raise AssertionError(
                f"simulate({seed}, {hands}, {cut_at}) failed: {failure}"
            ) from failure
        finally:
            world.close()
            logging.disable(logging.NOTSET)
    wagers = sum(len(truth.wagers) for truth in croupier.truths.values())
    return world.struck + Counter(
        {"hands": hands, "wagers": wagers, "commit points": world.commit_points}
    )


def _check(world, truths):
    assert len(world.results.keys() ^ truths.keys()) == 0, "a hand has no result"
    paid = dict(world.ledger.database.execute("SELECT wager, sum(amount) FROM payments GROUP BY 1"))
    for hand, truth in truths.items():
        first, *_, last = world.results[hand] * 2
        revisions = [result.revision for result in world.results[hand]]
        assert revisions == list(range(1, len(revisions) + 1)), "a hand has two results"
        if not (first.outcome == "void" and truth.may_be_void):
            expected = ("resolved" if truth.burns else "returned", truth.burns)
            assert (first.outcome, first.burns) == expected, f"wrong result {first.burns}"
        assert last is first or last.burns == truth.corrected_to, "wrong correction"
        for wager in truth.wagers:
            is_unsure = "closing_time_in_doubt" in last.irregularities
            is_in_time = is_unsure or wager.placed_at < last.bets_closed_at
            due = oracle.due(last.burns if is_in_time else [], wager.square, wager.stake)
            assert paid.pop(wager.id, None) == due, "the ledger does not balance"
    assert not paid, "the ledger paid a wager that nobody placed"
