"""Runs of hands with slips in them: every one, every pair, or at random."""

from collections import Counter
from functools import cache
from itertools import combinations
from random import Random

from tests.floor.controllers import GameAlone
from tests.floor.judge import faults_of, is_regular, looks_harmless
from tests.floor.room import Kind, Poker, Room
from tests.floor.script import acts_of, has_board, slips_in, with_slips
from tests.floor.staff import heed_screen, supervise

THREE_HANDS = ((True, True, False), (False, False, True))
"""Between them, a hand with a flop or without follows one of either kind."""
THREE_HANDS_WITH_A_BOARD = (("river", "flop", False), (False, False, "river"))
DEALERS = ("obeys", "looks between hands", "plays on")
RANDOM_HANDS = 8


def run(hands, slips, dealer, *, has_shoe=False, second_burn=None, **options):
    """One more hand follows the given ones, for the slips to run into.

    Every hand is shuffled afresh, but with `second_burn` that card comes again in each.
    """
    rng, hands = options.get("rng") or Random(1), _and_one_more(hands)
    kind = Kind(has_board(hands), has_shoe)
    pokers = [
        Poker.shuffled(rng, hand, f"@{1 + at % 2}" * has_shoe, players=2, second_burn=second_burn)
        for at, hand in enumerate((*hands, False))
    ]
    controller = options.get("controller") or GameAlone(kind)
    room = Room(controller, pokers, kind, options.get("cashier"))
    for act in with_slips(acts_of(hands), slips):
        room.act(*act)
        if _looks(dealer, act, room, rng):
            heed_screen(room)
        elif dealer == "plays on" and act[:2] == ("lay", "box2") and room.has_power:
            _supervise_old_hand(room)
    tidy_up(room)
    return room


@cache
def slips_of(hands):
    return slips_in(acts_of(_and_one_more(hands)), len(acts_of(hands)))


def single_slips(games=THREE_HANDS, dealers=DEALERS):
    for hands in games:
        for slip in slips_of(hands):
            for dealer in dealers:
                yield hands, (slip,), dealer


def pairs_of_slips(games=THREE_HANDS):
    for hands in games:
        for slips in combinations(slips_of(hands), 2):
            for dealer in ("obeys", "plays on"):
                yield hands, slips, dealer


def random_run(seed, **options):
    """About one slip in two hands, under a dealer who looks at the screen now and then."""
    rng = Random(seed)
    hands = tuple(rng.random() < 0.6 for _ in range(RANDOM_HANDS - 1))
    slips = rng.sample(slips_of(hands), rng.randint(0, RANDOM_HANDS))
    return run(hands, slips, rng.choice((0.05, 0.3, 0.8)), rng=rng, **options), slips


def verdict(room, slips):
    """How a run came out. Harm that the table could have seen raises.

    `returned`: wagers went back after a burn was dealt, but the table had been told of no flop.
    `unseen`: there was harm, with exactly the inputs of a regular hand.
    `hidden`: the same, but for a slip that the rules forgive.
    """
    faults = faults_of(room)
    for fault, side_bet in faults:
        if not side_bet or not looks_harmless(side_bet):
            inputs = (
                side_bet.inputs if side_bet else [each.inputs for each in room.side_bets.values()]
            )
            raise AssertionError(
                f"the table {fault} after {[slip[:2] for slip in slips]}: {inputs}"
            )
    harmed = [side_bet for _, side_bet in faults if side_bet.result["burns"]]
    if not harmed:
        return "returned" if faults else "clean"
    return "unseen" if all(map(is_regular, harmed)) else "hidden"


def tally(runs, **options):
    return Counter(verdict(run(*each, **options), each[1]) for each in runs)


def _and_one_more(hands):
    return (*hands, "river" if has_board(hands) else True)


def _looks(dealer, act, room, rng):
    if act[0] in ("stage", "glare", "spoil"):
        return False
    if dealer == "looks between hands":
        return act[0] == "wait" and not room.poker.is_live
    return dealer == "obeys" or (dealer != "plays on" and rng.random() < dealer)


def _supervise_old_hand(room):
    """The supervisor comes at the worst time, with the next hand's burn in its box."""
    view, side_bet = room.controller.view, room.side_bet
    if side_bet and side_bet.poker is not room.poker and view.needs_attention:
        supervise(room)


def tidy_up(room):
    while not room.has_power:
        room.act("on")
    for box in sorted(room.down):
        room.act("up", box)
    room.act("stage", "betting")
    for _ in range(3):
        room.act("wait", 30)
        heed_screen(room)
        if not room.controller.view.betting_open:
            supervise(room)
            heed_screen(room)
