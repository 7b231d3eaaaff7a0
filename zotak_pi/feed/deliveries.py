"""What a subscriber hands to its program."""

from dataclasses import dataclass, field
from typing import TypeAlias

from zotak_pi.feed.messages import Event


@dataclass(frozen=True)
class Delivered:
    """The table's next event, verified. It comes once."""

    table: str
    event: Event
    canonical: bytes


@dataclass(frozen=True)
class Replaced:
    """The table has a new journal, which knows nothing of `open_hand`."""

    table: str
    old_epoch: str
    new_epoch: str
    open_hand: str | None

    def __str__(self) -> str:
        left = f"hand {self.open_hand}" if self.open_hand else "no hand"
        return f"{self.table} was replaced by epoch {self.new_epoch}, and left {left} open"


@dataclass(frozen=True)
class Overruled:
    """A second result for one hand, from a table that was restored. The first stands."""

    table: str
    event: Event
    canonical: bytes = field(repr=False)

    def __str__(self) -> str:
        return f"{self.table} ended hand {self.event.subject} again; its first result stands"


@dataclass(frozen=True)
class Forked:
    """The table has signed two different histories. Nothing more of it is delivered."""

    table: str
    reason: str

    def __str__(self) -> str:
        return f"{self.table} IS STOPPED: {self.reason}. Have its journal examined"


@dataclass(frozen=True)
class Rejected:
    """A forged, broken or simulated message was skipped."""

    table: str
    reason: str

    def __str__(self) -> str:
        return f"skipped a message on the topics of {self.table}: {self.reason}"


@dataclass(frozen=True)
class Trouble:
    """The broker or a table is out of reach. Whatever is missed will be fetched afterwards."""

    fault: str
    table: str | None = None

    def __str__(self) -> str:
        return self.fault


Delivery: TypeAlias = Delivered | Replaced | Overruled | Forked | Rejected | Trouble
