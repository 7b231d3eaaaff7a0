"""The table as anyone may see it. It has no field that could hold a secret."""

from dataclasses import dataclass
from typing import Any

from zotak_pi.feed.payloads import HandResult, Limits
from zotak_pi.game.inputs import Box, Sight
from zotak_pi.game.phases import UNDECIDED, Phase
from zotak_pi.game.prompts import HOLDS, Prompt, prompt
from zotak_pi.game.state import State
from zotak_pi.table.settings import Settings


@dataclass(frozen=True)
class PastHand:
    hand: str
    result: HandResult


@dataclass(frozen=True)
class View:
    table: str
    simulated: bool
    phase: Phase
    hand: str | None
    betting_open: bool
    holds: tuple[str, ...]
    """Why the hand is held, in plain words."""
    prompt: str
    needs_attention: bool
    refusal: str | None
    """Why the dealer's last press did nothing, for a few seconds."""
    boxes: dict[int, Sight]
    locked: tuple[int, ...]
    odds: dict[str, int]
    limits: Limits | None
    recent: tuple[PastHand, ...]
    """Newest first."""
    sensors: dict[str, str]
    faults: dict[str, str]
    connected: bool
    backlog: int
    clock_synchronised: bool

    @property
    def headline(self) -> tuple[object, ...]:
        """What subscribers should hear of without waiting for the next heartbeat."""
        return self.hand, self.betting_open, self.faults

    def as_status(self) -> dict[str, Any]:
        return {
            "phase": self.phase.value,
            "hand": self.hand,
            "betting_open": self.betting_open,
            "held": bool(self.holds),
            "sensors": self.sensors,
            "faults": self.faults,
            "clock_synchronised": self.clock_synchronised,
        }


def public_part(state: State, settings: Settings, faults: dict[str, str]) -> dict[str, Any]:
    """The fields of a view that come from the hand."""
    hand, next_step, is_stuck = state.hand, prompt(state), "journal" in faults
    if is_stuck or (state.phase is Phase.ENDED and "disk" in faults):
        next_step = Prompt("The table's disk has failed or is full: call a supervisor", True)
    is_down = {f"box{box}": state.is_down(box) for box in Box}
    if settings.has_shoe:
        is_down["shoe"] = not state.shoe_up
    return {
        "phase": state.phase,
        "hand": hand.id if hand else None,
        "betting_open": state.phase is Phase.OPEN and not state.holds and not is_stuck,
        "holds": tuple(HOLDS[hold] for hold in state.holds),
        "prompt": next_step.text,
        "needs_attention": next_step.needs_attention,
        "boxes": {box.value: seen.sight for box, seen in state.boxes.items()},
        "locked": tuple(sorted(hand.burns)) if hand else (),
        "odds": dict(hand.odds if hand and state.phase in UNDECIDED else settings.odds),
        "limits": settings.limits,
        "sensors": {part: "fault" if down else "ok" for part, down in is_down.items()},
        "faults": dict(faults),
    }
