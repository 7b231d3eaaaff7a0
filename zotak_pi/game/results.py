"""How a hand came out, square by square."""

from dataclasses import dataclass
from enum import StrEnum

from zotak_pi.errors import ZotakError
from zotak_pi.game.cards import Card
from zotak_pi.game.paytable import SQUARES, Odds, total


class Outcome(StrEnum):
    RESOLVED = "resolved"
    RETURNED = "returned"
    VOID = "void"


class Fate(StrEnum):
    WIN = "win"
    LOSE = "lose"
    RETURN = "return"


@dataclass(frozen=True)
class SquareResult:
    id: str
    odds: int
    result: Fate


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    burns: tuple[Card, ...]
    total: int | None
    squares: tuple[SquareResult, ...]


class SameCardError(ZotakError):
    def __init__(self, card: Card) -> None:
        super().__init__(f"both burns are {card}, but a deck has only one: check the two cards")


def resolve(second: Card, third: Card, odds: Odds) -> Result:
    if second == third:
        raise SameCardError(second)
    squares = tuple(
        SquareResult(each.id, odds[each.id], Fate.WIN if each.wins_on(second, third) else Fate.LOSE)
        for each in SQUARES
    )
    return Result(Outcome.RESOLVED, (second, third), total(second, third), squares)


def return_wagers(outcome: Outcome, odds: Odds) -> Result:
    squares = tuple(SquareResult(each.id, odds[each.id], Fate.RETURN) for each in SQUARES)
    return Result(outcome, (), None, squares)
