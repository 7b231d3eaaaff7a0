"""What is allowed now, and why the rest is not. Until End, no answer depends on a burn's face."""

from zotak_pi.errors import ZotakError
from zotak_pi.game.boxes import doubts_in_boxes
from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import Action, Button, Order, Sight
from zotak_pi.game.phases import DEALT, MOVES, Phase
from zotak_pi.game.places import BOXES
from zotak_pi.game.results import Outcome
from zotak_pi.game.state import Hand, Hold, State


class RefusedError(ZotakError):
    """The input is not allowed now, and has changed nothing."""


class ContradictionError(RefusedError):
    """The order can be given again, saying that it overrules the sensor."""


_NOTHING_TO_END = {
    Phase.ENDED: "no hand is open: the next one opens when the cards are seen cleared",
    Phase.CLOSED: "the table is closed: a supervisor must open it",
}
_WRONG_PHASE = {
    Action.VOID: "no hand is waiting for a result: to change a published one, correct it",
    Action.ENTER: "burns can be entered only after End, for a hand that has no result yet",
    Action.CLOSE: "the table can close only while it is open and between hands",
    Action.OPEN: "the table is not closed",
    Action.VOUCH: "that is only for a closed table whose boxes may hold a void hand's cards",
}
_SEEN_IN_THE_BOXES = {Hold.CARD_CHANGED, Hold.SAME_CARD, Hold.SEVERAL_CARDS, Hold.MIXED_DECKS}
_CURRENT_HANDS_ACTIONS = tuple(action for action in Action if action is not Action.CORRECT)


def allowed_actions(state: State) -> tuple[Action, ...]:
    """What a supervisor may order for the table and its current hand."""
    return tuple(action for action in _CURRENT_HANDS_ACTIONS if not _objection(state, action))


def check_press(state: State, button: Button) -> None:
    ends_poker = button in (Button.END, Button.NO_FLOP)
    if ends_poker and state.phase in _NOTHING_TO_END and not state.poker_is_live:
        raise RefusedError(_NOTHING_TO_END[state.phase])
    if button is Button.NO_FLOP and state.void_had_flop:
        raise RefusedError("the void hand had a flop: hold End once the pot is paid")


def check_order(state: State, order: Order) -> None:
    if order.action is Action.CORRECT:
        # A correction can name cards, so it must wait for the hand's poker to end.
        if order.hand and order.hand == state.live_hand:
            raise RefusedError("that hand is still being played: correct it after End")
    elif order.hand != (state.hand.id if state.hand else None):
        raise RefusedError(
            "that is not the table's current hand, since betting has opened on another: look again"
        )
    elif objection := _objection(state, order.action):
        raise RefusedError(objection)
    if order.action is Action.CORRECT and order.outcome is not Outcome.RESOLVED:
        if order.burns:
            raise RefusedError(f"a {order.outcome} hand has no burns: leave the cards out")
    elif order.action in (Action.ENTER, Action.CORRECT) and not (
        len(order.burns) == len(set(order.burns)) == 2
    ):
        raise RefusedError("give two different cards: the second burn, then the third")
    is_unconfirmed = order.action is Action.ENTER and not order.overrules
    if is_unconfirmed and (objection := contradiction(state, order.burns)):
        raise ContradictionError(f"{objection}: check it, and if it is right, overrule the sensor")


def contradiction(state: State, burns: tuple[Card, ...]) -> str | None:
    """What the sensors have against these entered burns. It never names a card that they read."""
    for box, card in zip(BOXES, burns, strict=True):
        if box in state.burns and state.burns[box].card not in (card, None):
            return f"the sensor read a different card in box {box.number}"
        if state.hand and card in state.hand.board:
            return f"the camera saw the card entered for box {box.number} on the board"
    return None


def burns_read(state: State, hand: str) -> list[Card | None]:
    """What a supervisor who is about to enter the burns may be shown. Nothing, until End."""
    may_see = state.phase is Phase.PAID and state.live_hand == hand
    return [state.burns[box].card if may_see else None for box in BOXES]


def check_look(state: State) -> None:
    """Whether a supervisor may see live pictures and tags."""
    if state.phase is not Phase.CLOSED:
        raise RefusedError("live pictures and tags show only while the table is closed")
    if state.poker_is_live:
        raise RefusedError("poker may be going on: hold End once the pot is paid")
    if state.void_cards_in:
        raise RefusedError(
            "a void hand's cards may be in the boxes: clear them, and if the sensors cannot see "
            "that, vouch that they are empty"
        )


def _objection(state: State, action: Action) -> str | None:
    hand = state.hand
    if action is Action.RESUME:
        if not hand or not (hand.holds or hand.is_left_behind):
            return "the hand is not held, so there is nothing to resume"
        return _objection_to_resume(state, hand)
    if action is Action.VOUCH:
        is_due = state.phase is Phase.CLOSED and state.void_cards_in and not state.poker_is_live
        return None if is_due else _WRONG_PHASE[action]
    if (state.phase, action) not in MOVES:
        return _WRONG_PHASE[action]
    if hand and action is Action.ENTER:
        return _objection_to_enter(state, hand)
    if state.holds and action is Action.CLOSE:
        return "the hand is held: resume or void it first"
    return None


def _objection_to_resume(state: State, hand: Hand) -> str | None:
    if state.phase is Phase.PAID and (objection := _objection_after_end(state, hand)):
        return objection
    if state.phase in DEALT and Sight.SEVERAL in state.boxes.values():
        return "the cause is still in the boxes: put it right, or void the hand"
    if _SEEN_IN_THE_BOXES.intersection(hand.holds) and any(map(state.is_down, BOXES)):
        return "a sensor is down, so the table cannot see that the cause is gone"
    awaits_no_flop = Hold.NO_FLOP_IN_DOUBT in hand.holds and state.phase is Phase.PREFLOP
    if awaits_no_flop and not state.boxes_empty:
        return "both boxes must be seen empty first; if they cannot be, void"
    return None


def _objection_after_end(state: State, hand: Hand) -> str | None:
    unread = [box for box, burn in hand.burns.items() if not burn.card]
    if hand.is_left_behind and (unread or state.poker_is_live):
        return "the next hand may have begun: enter this hand's burns, or void it"
    doubts = doubts_in_boxes(hand)
    if Hold.BURN_ON_BOARD in doubts:
        return "a card in a box is also on the board: enter the true burns, or void the hand"
    if doubts:
        return "the cause is still in the boxes: put it right, or void the hand"
    if any(hand.burns[box].is_lost and not state.boxes[box].is_occupied for box in unread):
        return "a burn that was never read is not in its box: lay it back, or enter the burns"
    return None


def _objection_to_enter(state: State, hand: Hand) -> str | None:
    has_ended = hand.ended_blind or (hand.is_left_behind and not state.poker_is_live)
    if state.phase is Phase.PAID or has_ended:
        return None
    box = state.awaited_box
    if box and not state.is_down(box) and not hand.is_left_behind:
        return (
            f"no burn has been seen in box {box.number}: lay it again, "
            "or else void the hand and correct it after End"
        )
    return _WRONG_PHASE[Action.ENTER]
