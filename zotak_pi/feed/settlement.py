"""What each wager is paid. All money is in whole minor units, such as pence."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from zotak_pi.errors import BadValueError
from zotak_pi.feed.payloads import HandResult, Limits
from zotak_pi.game.cards import Card
from zotak_pi.game.irregularities import Irregularity
from zotak_pi.game.paytable import USUAL_ODDS, Odds
from zotak_pi.game.results import Fate, Outcome, resolve, return_wagers


@dataclass(frozen=True)
class Wager:
    id: str
    seat: int
    """Counted from 1, at the dealer's left."""
    square: str
    stake: int
    placed_at: datetime

    def __post_init__(self) -> None:
        if self.square not in USUAL_ODDS:
            raise BadValueError(f"{self.square!r} is not a square: `zotak paytable` lists them")
        if any(type(number) is not int or number < 1 for number in (self.stake, self.seat)):
            raise BadValueError("a wager's stake and seat must be whole numbers, from 1 up")
        if self.placed_at.tzinfo is None:
            raise BadValueError("a wager's time needs its time zone: use datetime.now(UTC)")


@dataclass(frozen=True)
class Payout:
    wager: Wager
    fate: Fate
    in_play: int
    """How much of the stake counted. The rest is handed back."""
    amount: int
    """All that the player receives, stake included."""
    needs_review: bool = False
    """The wager was only taken to be in time, or is returned from a hand of unknown outcome."""


def settle(
    result: HandResult,
    wagers: Iterable[Wager],
    limits: Limits | None,
    *,
    closed_at: datetime | None = None,
) -> list[Payout]:
    """The payouts from left to right: by seat, and within a seat in layout order.

    The limits apply to all that one seat has on one square, so splitting a stake gains nothing.

    If the table cannot vouch for its closing time, `closed_at` stands in: the time by your own
    clock at which you stopped taking bets. Without it, every wager stands and needs review.

    Raises `BadValueError` if the result's total or squares do not follow from its own burns.
    """
    if mistake := mistake_in(result, odds_in(result)):
        raise BadValueError(
            f"this result cannot be paid, because {mistake}. Have the table's journal examined"
        )
    if Irregularity.CLOSING_TIME_IN_DOUBT not in result.irregularities:
        closed_at = result.bets_closed_at
    is_unknown = Irregularity.OUTCOME_UNKNOWN in result.irregularities and result.revision == 1
    squares = {square.id: square for square in result.squares}
    layout = list(squares)
    in_order = sorted(
        wagers, key=lambda each: (each.seat, layout.index(each.square), each.placed_at)
    )
    if len({wager.id for wager in in_order}) != len(in_order):
        raise BadValueError("two wagers have the same id: each must be given once")
    in_time = {wager.id for wager in in_order if not closed_at or wager.placed_at < closed_at}

    staked: Counter[tuple[int, str]] = Counter()
    for wager in in_order:
        staked[wager.seat, wager.square] += wager.stake if wager.id in in_time else 0
    room = {
        place: total if not limits else min(total, limits.maximum) * (total >= limits.minimum)
        for place, total in staked.items()
    }

    payouts = []
    for wager in in_order:
        square, place = squares[wager.square], (wager.seat, wager.square)
        counts = wager.id in in_time and square.result is not Fate.RETURN
        in_play = min(wager.stake, room[place]) if counts else 0
        room[place] -= in_play
        fate = square.result if in_play else Fate.RETURN
        gain = in_play * square.odds if fate is Fate.WIN else -in_play
        needs_review = is_unknown or (bool(in_play) and not closed_at)
        payouts.append(Payout(wager, fate, in_play, wager.stake + gain, needs_review))
    return payouts


def odds_in(result: HandResult) -> Odds:
    """The odds that a result itself states."""
    return {square.id: square.odds for square in result.squares}


def square_without_odds(odds: Odds) -> str | None:
    """The first square whose odds are missing, or are less than evens."""
    return next((square for square in USUAL_ODDS if odds.get(square, 0) < 1), None)


def mistake_in(result: HandResult, odds: Odds) -> str | None:
    """Works the result out again from its burns at these odds, and says how it differs."""
    if [square.id for square in result.squares] != list(USUAL_ODDS):
        return "it does not list every square once, in layout order"
    if square := square_without_odds(odds):
        return f"its odds on {square} are less than evens"
    if result.outcome is not Outcome.RESOLVED:
        if result.burns or result.total is not None:
            return f"it is {result.outcome}, and yet it has burns or a total"
        expected = return_wagers(result.outcome, odds)
    elif len(result.burns) == len(set(result.burns)) == 2:
        expected = resolve(Card.parse(result.burns[0]), Card.parse(result.burns[1]), odds)
    else:
        return "it is resolved, but its burns are not two different cards"
    for stated, due in zip(result.squares, expected.squares, strict=True):
        if (stated.result, stated.odds) != (due.result, due.odds):
            return (
                f"it says that {due.id} is a {stated.result} at {stated.odds} to 1, "
                f"when it should be a {due.result} at {due.odds} to 1"
            )
    if result.total != expected.total:
        return f"its total is {result.total}, when it should be {expected.total}"
    return None
