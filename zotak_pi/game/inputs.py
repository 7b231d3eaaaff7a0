"""Everything that can happen to a hand: what sensors see, and what people do."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import TypeAlias

from zotak_pi.game.cards import Card


class Box(IntEnum):
    """The marked boxes, numbered for the burn that each takes."""

    SECOND = 2
    THIRD = 3

    @property
    def other(self) -> "Box":
        return Box.THIRD if self is Box.SECOND else Box.SECOND


class Sight(StrEnum):
    EMPTY = "empty"
    UNIDENTIFIED = "unidentified"
    CARD = "card"
    SEVERAL = "several"
    FAULT = "fault"

    @property
    def is_occupied(self) -> bool:
        return self not in (Sight.EMPTY, Sight.FAULT)


@dataclass(frozen=True)
class Identity:
    """One physical card. Only tags tell which deck it is from."""

    # A secret stays out of repr, and so out of any log line or traceback.
    card: Card = field(repr=False)
    deck: str | None = field(default=None, repr=False)

    def shares_deck(self, other: "Identity") -> bool:
        return None in (self.deck, other.deck) or self.deck == other.deck

    def matches(self, other: "Identity") -> bool:
        return self.card == other.card and self.shares_deck(other)


@dataclass(frozen=True)
class Observation:
    """What a sensor says, once repeated reads agree."""

    sight: Sight
    identity: Identity | None = None

    @classmethod
    def of(cls, card: Card, deck: str | None = None) -> "Observation":
        return cls(Sight.CARD, Identity(card, deck))


EMPTY = Observation(Sight.EMPTY)
UNIDENTIFIED = Observation(Sight.UNIDENTIFIED)
SEVERAL = Observation(Sight.SEVERAL)
FAULT = Observation(Sight.FAULT)


class Button(StrEnum):
    DEAL = "deal"
    FLOP = "flop"
    NO_FLOP = "noflop"
    END = "end"


@dataclass(frozen=True)
class Seen:
    box: Box
    observation: Observation
    evidence: str | None = field(default=None, repr=False)
    """The hash of the picture or tag reads behind it."""


@dataclass(frozen=True)
class Drawn:
    """A card left the shoe."""

    identity: Identity


@dataclass(frozen=True)
class ShoeHealth:
    is_up: bool


@dataclass(frozen=True)
class Restarted:
    """The power came back, and nothing is known of the boxes until their sensors report."""


@dataclass(frozen=True)
class HouseChanged:
    """The house may now allow a hand that it could not before."""


class Action(StrEnum):
    RESUME = "resume"
    VOID = "void"
    ENTER = "enter"
    CLOSE = "close"
    OPEN = "open"


@dataclass(frozen=True)
class Ruling:
    """A supervisor's action. It names its hand, so that a late one cannot fall on the next."""

    action: Action
    hand: str | None
    supervisor: str
    reason: str
    burns: tuple[Card, ...] = field(default=(), repr=False)


Input: TypeAlias = Button | Seen | Drawn | ShoeHealth | Restarted | HouseChanged | Ruling
