"""What devices tell the table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from zotak_pi.game.inputs import FAULT, Box, Button, Drawn, Observation


@dataclass(frozen=True)
class BoxReport:
    box: Box
    observation: Observation
    fault: str | None = None
    picture: bytes | None = field(default=None, repr=False)
    tag_reads: bytes | None = field(default=None, repr=False)

    @classmethod
    def down(cls, box: Box, fault: str) -> "BoxReport":
        return cls(box, FAULT, fault)


@dataclass(frozen=True)
class ShoeReport:
    fault: str | None


Report: TypeAlias = Button | BoxReport | ShoeReport | Drawn
Reporter: TypeAlias = Callable[[Report], None]
