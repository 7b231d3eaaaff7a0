"""The phases of a hand, and what each cue does in each of them."""

from enum import StrEnum


class Phase(StrEnum):
    OPEN = "open"
    PREFLOP = "preflop"
    FLOP = "flop"
    TURN = "turn"
    RIVER = "river"
    PAID = "paid"
    """The pot is paid, but the hand is held or a burn is not yet identified."""
    VOIDED = "voided"
    """The wagers are returned, but the poker may still be going on."""
    ENDED = "ended"
    CLOSED = "closed"


DEALT = (Phase.PREFLOP, Phase.FLOP, Phase.TURN, Phase.RIVER, Phase.PAID)
UNDECIDED = (Phase.OPEN, *DEALT)
"""The phases in which the hand still awaits its result."""


class Cue(StrEnum):
    DEAL = "Deal"
    FLOP = "Flop"
    NO_FLOP = "No flop"
    END = "End"
    DRAW = "card drawn"
    SECOND_BURN = "card in box 2"
    THIRD_BURN = "card in box 3"
    IDENTIFIED = "burns identified"
    CLEARED = "boxes empty"
    RESUME = "resume"
    VOID = "void"
    ENTER = "enter"
    CLOSE = "close"
    OPEN = "open"


class Reaction(StrEnum):
    """What a cue does when it does not move the hand on."""

    HOLD = "hold"
    PROMPT = "prompt"
    REFUSE = "refuse"
    NOTHING = "nothing"


MOVES: dict[tuple[Phase, Cue], Phase] = {
    (Phase.OPEN, Cue.DEAL): Phase.PREFLOP,
    (Phase.OPEN, Cue.DRAW): Phase.PREFLOP,
    (Phase.OPEN, Cue.CLOSE): Phase.CLOSED,
    (Phase.PREFLOP, Cue.NO_FLOP): Phase.ENDED,
    (Phase.PREFLOP, Cue.FLOP): Phase.FLOP,
    (Phase.FLOP, Cue.SECOND_BURN): Phase.TURN,
    (Phase.TURN, Cue.THIRD_BURN): Phase.RIVER,
    (Phase.RIVER, Cue.END): Phase.PAID,
    (Phase.PAID, Cue.IDENTIFIED): Phase.ENDED,
    (Phase.PAID, Cue.ENTER): Phase.ENDED,
    # A dead sensor never sees its burn, so the hand cannot reach the river.
    (Phase.FLOP, Cue.ENTER): Phase.ENDED,
    (Phase.TURN, Cue.ENTER): Phase.ENDED,
    **{(phase, Cue.RESUME): phase for phase in UNDECIDED},
    **{(phase, Cue.VOID): Phase.VOIDED for phase in UNDECIDED if phase is not Phase.PAID},
    (Phase.PAID, Cue.VOID): Phase.ENDED,
    (Phase.VOIDED, Cue.END): Phase.ENDED,
    (Phase.ENDED, Cue.CLEARED): Phase.OPEN,
    (Phase.ENDED, Cue.CLOSE): Phase.CLOSED,
    (Phase.CLOSED, Cue.OPEN): Phase.OPEN,
}


def response(phase: Phase, cue: Cue) -> Phase | Reaction:
    """The next phase, or else the reaction. Every pair of phase and cue has one."""
    if (phase, cue) in MOVES:
        return MOVES[phase, cue]
    match cue:
        case Cue.DEAL | Cue.FLOP | Cue.NO_FLOP:
            return Reaction.HOLD if phase in UNDECIDED else Reaction.REFUSE
        case Cue.END:
            return Reaction.PROMPT if phase in UNDECIDED else Reaction.REFUSE
        case Cue.SECOND_BURN | Cue.THIRD_BURN:
            is_stray = phase in UNDECIDED and not is_laid(phase, cue)
            return Reaction.PROMPT if is_stray else Reaction.NOTHING
        case Cue.DRAW | Cue.IDENTIFIED | Cue.CLEARED:
            return Reaction.NOTHING
        case Cue.RESUME | Cue.VOID | Cue.ENTER | Cue.CLOSE | Cue.OPEN:
            return Reaction.REFUSE


def is_laid(phase: Phase, burn: Cue) -> bool:
    """Whether this burn has been laid by this phase."""
    return phase in (Phase.RIVER, Phase.PAID) or (phase, burn) == (Phase.TURN, Cue.SECOND_BURN)
