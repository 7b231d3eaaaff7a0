"""When the table says no to a person, and why. No reason names a card that a sensor saw."""

from zotak_pi.errors import ZotakError
from zotak_pi.game import doubts
from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import Action, Box, Ruling
from zotak_pi.game.phases import DEALT, Cue, Phase, Reaction, response
from zotak_pi.game.state import Hand, Hold, State


class RefusedError(ZotakError):
    """The input is not allowed now, and has changed nothing."""


_WHY_NOT_PRESS = {
    Phase.VOIDED: "the hand is void: press End once the pot is paid",
    Phase.ENDED: "no hand is open: the next one opens when both boxes are seen empty",
    Phase.CLOSED: "the table is closed: a supervisor must open it",
}
_WHY_NOT_RULE = {
    Action.RESUME: "the hand is not held, so there is nothing to resume",
    Action.VOID: "no hand is waiting for a result: to change a published one, correct it",
    Action.ENTER: "burns can be entered only after End, for a hand that has no result yet",
    Action.CLOSE: "the table can close only while it is open and between hands",
    Action.OPEN: "the table is not closed",
}


def check_press(state: State, cue: Cue) -> None:
    if response(state.phase, cue) is Reaction.REFUSE:
        raise RefusedError(_WHY_NOT_PRESS[state.phase])
    if (state.phase, cue) == (Phase.OPEN, Cue.DEAL):
        for box in Box:
            if state.is_down(box):
                raise RefusedError(f"the sensor of box {box} is down: call a supervisor")
            if state.has_stray(box):
                raise RefusedError(f"box {box} is not empty: lift the card, then press Deal")


def check_ruling(state: State, ruling: Ruling) -> None:
    hand = state.hand
    if ruling.hand != (hand.id if hand else None):
        raise RefusedError("that is not the table's current hand: look at the table again")
    if response(state.phase, Cue[ruling.action.name]) is Reaction.REFUSE:
        raise RefusedError(_WHY_NOT_RULE[ruling.action])
    if hand and ruling.action is Action.RESUME:
        _check_resume(state, hand)
    elif hand and ruling.action is Action.ENTER:
        _check_enter(state, hand)
        check_burns(ruling.burns)
    elif state.holds and ruling.action is Action.CLOSE:
        raise RefusedError("the hand is held: resume or void it first")


def check_burns(burns: tuple[Card, ...]) -> None:
    if len(burns) != 2 or burns[0] == burns[1]:
        raise RefusedError("give two different cards: the second burn, then the third")


def check_correction(state: State, hand: str) -> None:
    """A correction can name cards, so it must wait for the poker to end."""
    if state.hand and state.hand.id == hand and state.phase not in (Phase.ENDED, Phase.CLOSED):
        raise RefusedError("that hand is still being played: correct it after End")


def _check_resume(state: State, hand: Hand) -> None:
    if not hand.holds:
        raise RefusedError(_WHY_NOT_RULE[Action.RESUME])
    if state.phase in DEALT and doubts.box_doubts(state, hand):
        raise RefusedError("the cause is still in the boxes: put it right, or void the hand")
    if set(hand.holds) & set(doubts.SEEN_IN_THE_BOXES) and any(map(state.is_down, Box)):
        raise RefusedError("a sensor is down, so the table cannot see that the cause is gone")
    awaits_no_flop = Hold.NO_FLOP_IN_DOUBT in hand.holds and state.phase is Phase.PREFLOP
    if awaits_no_flop and not state.boxes_empty:
        raise RefusedError("both boxes must be seen empty first; if they cannot be, void")


def _check_enter(state: State, hand: Hand) -> None:
    if (box := state.awaited_box) and not hand.ended_blind:
        if state.is_down(box):
            raise RefusedError(_WHY_NOT_RULE[Action.ENTER])
        raise RefusedError(
            f"no burn has been seen in box {box}: lay it again, "
            "or else void the hand and correct it after End"
        )
