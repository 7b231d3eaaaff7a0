"""The phases of a hand, and what moves it from one to the next."""

from enum import StrEnum
from typing import TypeAlias

from zotak_pi.game.inputs import Action, Button


class Phase(StrEnum):
    OPEN = "open"
    PREFLOP = "preflop"
    FLOP = "flop"
    TURN = "turn"
    RIVER = "river"
    PAID = "paid"
    """The pot is paid, but the hand is held or a box does not show its burn."""
    VOIDED = "voided"
    """The wagers are returned, but the hand's poker may still be going on."""
    ENDED = "ended"
    SITTING_OUT = "sitting_out"
    """Poker is being played without the side bet."""
    CLOSED = "closed"


DEALT = (Phase.PREFLOP, Phase.FLOP, Phase.TURN, Phase.RIVER, Phase.PAID)
UNDECIDED = (Phase.OPEN, *DEALT)
"""The phases in which the hand still awaits its result."""


class Cue(StrEnum):
    """What the table notices for itself."""

    DRAW = "card drawn"
    DEAL_MISSED = "Deal missed"
    FLOP_SEEN = "flop seen"
    BURN_LAID = "burn laid"
    BURNS_SHOWN = "both burns shown"
    POKER_LIVE = "poker going on"
    POKER_OVER = "poker over"
    CLEARED = "cleared"


Move: TypeAlias = Button | Action | Cue

MOVES: dict[tuple[Phase, Move], Phase] = {
    (Phase.OPEN, Button.DEAL): Phase.PREFLOP,
    (Phase.OPEN, Cue.DRAW): Phase.PREFLOP,
    (Phase.OPEN, Cue.DEAL_MISSED): Phase.PREFLOP,
    (Phase.OPEN, Action.CLOSE): Phase.CLOSED,
    (Phase.PREFLOP, Button.NO_FLOP): Phase.ENDED,
    (Phase.PREFLOP, Button.FLOP): Phase.FLOP,
    (Phase.PREFLOP, Cue.FLOP_SEEN): Phase.FLOP,
    (Phase.FLOP, Cue.BURN_LAID): Phase.TURN,
    (Phase.TURN, Cue.BURN_LAID): Phase.RIVER,
    (Phase.RIVER, Button.END): Phase.PAID,
    (Phase.PAID, Cue.BURNS_SHOWN): Phase.ENDED,
    **{(phase, Action.ENTER): Phase.ENDED for phase in DEALT},
    **{(phase, Action.VOID): Phase.VOIDED for phase in UNDECIDED if phase is not Phase.PAID},
    (Phase.PAID, Action.VOID): Phase.ENDED,
    (Phase.VOIDED, Cue.POKER_OVER): Phase.ENDED,
    (Phase.ENDED, Cue.POKER_LIVE): Phase.SITTING_OUT,
    (Phase.SITTING_OUT, Cue.POKER_OVER): Phase.ENDED,
    (Phase.ENDED, Cue.CLEARED): Phase.OPEN,
    (Phase.ENDED, Action.CLOSE): Phase.CLOSED,
    (Phase.SITTING_OUT, Action.CLOSE): Phase.CLOSED,
    (Phase.CLOSED, Action.OPEN): Phase.ENDED,
}


class Reaction(StrEnum):
    """What a button does when it does not move the hand on."""

    DEAL_MISSED = "close betting, hold"
    SECOND_DEAL = "second Deal"
    SECOND_FLOP = "flop dealt again"
    EARLY_END = "prompt"
    HOLD = "hold"
    LEAVE_BEHIND = "hold, leave behind"
    POKER_LIVE = "sit out"
    POKER_OVER = "poker over"


def reaction(phase: Phase, button: Button) -> Reaction:
    """For a button that has no move from this phase."""
    match phase, button:
        case _, Button.DEAL | Button.FLOP if phase not in UNDECIDED:
            return Reaction.POKER_LIVE
        case _ if phase not in UNDECIDED or (phase, button) == (Phase.PAID, Button.END):
            return Reaction.POKER_OVER
        case _, Button.END:
            return Reaction.EARLY_END
        case Phase.OPEN, _:
            return Reaction.DEAL_MISSED
        case Phase.PREFLOP, Button.DEAL:
            return Reaction.SECOND_DEAL
        case Phase.FLOP, Button.FLOP:
            return Reaction.SECOND_FLOP
        case _, Button.NO_FLOP:
            return Reaction.HOLD
    return Reaction.LEAVE_BEHIND
