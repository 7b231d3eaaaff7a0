"""What a link to the broker has to tell, and what is asked of one."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Protocol, TypeAlias


@dataclass(frozen=True)
class Connected:
    denial: str | None = None
    """The fault, if the broker has refused a subscription. Publishing still works."""
    retains: bool = True


@dataclass(frozen=True)
class Disconnected:
    fault: str


@dataclass(frozen=True)
class Acknowledged:
    ticket: Hashable
    refusal: str | None
    """The fault, if the message was not taken."""


@dataclass(frozen=True)
class Received:
    topic: str
    payload: bytes
    retained: bool
    received_at: float


News: TypeAlias = Connected | Disconnected | Acknowledged | Received


class Link(Protocol):
    def publish(self, topic: str, payload: bytes, *, retain: bool = False) -> Hashable:
        """Send at QoS 1. Nothing is kept or resent once the connection is lost."""

    def news(self) -> Iterator[News]:
        """What has happened since the last call, in order."""

    def reconnect(self) -> None: ...
