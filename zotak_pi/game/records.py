"""What the game reports after an input. The feed turns each record into an event."""

from dataclasses import dataclass
from typing import TypeAlias

from zotak_pi.game.inputs import Box, Ruling
from zotak_pi.game.paytable import Odds
from zotak_pi.game.results import Result
from zotak_pi.game.state import Burn, Hold, Irregularity


@dataclass(frozen=True)
class Opened:
    hand: str
    odds: Odds


@dataclass(frozen=True)
class BetsClosed:
    hand: str
    by_shoe: bool


@dataclass(frozen=True)
class FlopDealt:
    hand: str


@dataclass(frozen=True)
class BurnLocked:
    hand: str
    box: Box
    burn: Burn


@dataclass(frozen=True)
class Held:
    hand: str
    cause: Hold


@dataclass(frozen=True)
class Resumed:
    hand: str
    ruling: Ruling


@dataclass(frozen=True)
class Decided:
    hand: str
    result: Result
    released: dict[Box, Burn]
    """The burns as they locked. Empty unless the hand is resolved."""
    irregularities: tuple[Irregularity | Hold, ...]
    ruling: Ruling | None


@dataclass(frozen=True)
class TableClosed:
    ruling: Ruling


@dataclass(frozen=True)
class TableOpened:
    ruling: Ruling


Record: TypeAlias = (
    Opened
    | BetsClosed
    | FlopDealt
    | BurnLocked
    | Held
    | Resumed
    | Decided
    | TableClosed
    | TableOpened
)
