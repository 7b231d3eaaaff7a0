"""The table as anyone may see it. It has no field that could hold a secret."""

from dataclasses import dataclass
from typing import Any

from zotak_pi.feed.payloads import Limits
from zotak_pi.game.inputs import Action, Sight, names_of
from zotak_pi.game.phases import UNDECIDED, Phase
from zotak_pi.game.places import BOXES
from zotak_pi.game.prompts import BoxSign, Prompt, box_sign, hold_reasons, prompt
from zotak_pi.game.refusals import allowed_actions
from zotak_pi.game.state import State
from zotak_pi.table.results import Correction, PastHand
from zotak_pi.table.settings import Settings


@dataclass(frozen=True)
class View:
    table: str
    simulated: bool
    phase: Phase
    hand: str | None
    betting_open: bool
    holds: tuple[str, ...]
    """Why the hand is held, in plain words."""
    calls: tuple[str, ...]
    """Why a supervisor is needed: the holds, or else the prompt that asks for one."""
    allowed: tuple[Action, ...]
    """What a supervisor may order now."""
    prompt: str
    advice: str
    needs_attention: bool
    refusal: str | None
    """Why the dealer's last press did nothing, for a few seconds."""
    boxes: dict[int, Sight]
    signs: dict[int, BoxSign]
    board: list[str | None] | None
    """What lies face up. None without a camera that works."""
    odds: dict[str, int]
    limits: Limits | None
    recent: tuple[PastHand, ...]
    """Newest first."""
    to_settle: tuple[PastHand, ...]
    offered: str | None
    """The hand that the dealer is told to pay now."""
    corrections: tuple[Correction, ...]
    position: int
    """That of the newest event. An order names it, to say what its supervisor saw."""
    concerns: dict[str, str]
    """Sensors that work badly, short of a fault."""
    sensors: dict[str, str]
    faults: dict[str, str]
    connected: bool
    backlog: int
    clock_synchronised: bool

    @property
    def headline(self) -> tuple[object, ...]:
        """What subscribers should hear of without waiting for the next heartbeat."""
        return self.hand, self.betting_open, self.faults, self.calls

    def as_status(self) -> dict[str, Any]:
        return {
            "phase": self.phase.value,
            "hand": self.hand,
            "betting_open": self.betting_open,
            "held": bool(self.holds),
            "calls": list(self.calls),
            "sensors": self.sensors,
            "faults": self.faults,
            "clock_synchronised": self.clock_synchronised,
        }


def public_part(
    state: State, settings: Settings, faults: dict[str, str], seconds: float
) -> dict[str, Any]:
    """The fields of a view that come from the hand."""
    hand, next_step, is_stuck = state.hand, prompt(state, seconds), "journal" in faults
    if is_stuck or (state.phase is Phase.ENDED and "disk" in faults):
        failed = "The table's disk has failed or is full: call a supervisor"
        next_step = Prompt(failed, needs_attention=True)
    is_down = {box.value: state.is_down(box) for box in BOXES}
    if settings.has_shoe:
        is_down["shoe"] = not state.shoe_up
    if settings.has_board:
        is_down["board"] = not state.sees_board
    return {
        "phase": state.phase,
        "hand": hand.id if hand else None,
        "betting_open": state.takes_bets and not is_stuck,
        "holds": (holds := hold_reasons(state)),
        "calls": holds or (next_step.text,) * next_step.needs_supervisor,
        "allowed": allowed_actions(state),
        "prompt": next_step.text,
        "advice": next_step.advice,
        "needs_attention": next_step.needs_attention,
        "boxes": {box.number: sight for box, sight in state.boxes.items()},
        "signs": {box.number: box_sign(state, box) for box in BOXES},
        "board": names_of(state.board) if state.sees_board else None,
        "odds": dict(hand.odds if hand and state.phase in UNDECIDED else settings.odds),
        "limits": settings.limits,
        "sensors": {part: "fault" if down else "ok" for part, down in is_down.items()},
        "faults": faults,
    }
