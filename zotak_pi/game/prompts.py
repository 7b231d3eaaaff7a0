"""The one next thing for the dealer to do, in plain words."""

from dataclasses import dataclass

from zotak_pi.game.inputs import Box
from zotak_pi.game.phases import Phase
from zotak_pi.game.state import Hold, State

HOLDS = {
    Hold.CARD_CHANGED: "A box shows a different card from the one that was burnt.",
    Hold.SAME_CARD: "The same card has been in both boxes.",
    Hold.SEVERAL_CARDS: "A box holds more than one card.",
    Hold.MIXED_DECKS: "The cards in the boxes are from different decks.",
    Hold.BUTTON_OUT_OF_TURN: "A button was pressed out of turn.",
    Hold.NO_FLOP_IN_DOUBT: "No flop was pressed, but a card has been in a box or a sensor is down.",
    Hold.DRAWN_TWICE: "A card has left the shoe twice in this hand.",
    Hold.BURN_NOT_DRAWN: "A burn did not come from the shoe in this hand.",
    Hold.BURNS_OUT_OF_ORDER: "There was not exactly one card between the two burns.",
}
_NEXT = {
    Phase.OPEN: "Press Deal before the first card",
    Phase.PREFLOP: "Press Flop, or hold No flop",
    Phase.FLOP: "Second burn in box 2",
    Phase.TURN: "Third burn in box 3",
    Phase.RIVER: "Hold End once the pot is paid",
    Phase.PAID: "Turn the burns up, or lay them again",
    Phase.VOIDED: "Hand void: hold End once the pot is paid",
    Phase.ENDED: "Clear both boxes",
    Phase.CLOSED: "Table closed",
}
_AFTER_EARLY_END = {
    Phase.OPEN: "No hand has been dealt: press Deal",
    Phase.PREFLOP: "No flop yet: hold No flop, or press Flop",
    Phase.FLOP: "Second burn, muck the turn, third burn, no river, then End",
    Phase.TURN: "Third burn, no river, then End",
}


@dataclass(frozen=True)
class Prompt:
    text: str
    needs_attention: bool


def prompt(state: State) -> Prompt:
    if state.holds:
        return Prompt("Hand held: call a supervisor", needs_attention=True)
    for box in Box:
        if state.has_stray(box):
            return Prompt(f"Lift the card from box {box}", needs_attention=True)
        matters = state.phase in (Phase.OPEN, Phase.ENDED, Phase.PAID) or box is state.awaited_box
        if matters and state.is_down(box):
            return Prompt(f"Box {box} sensor is down: call a supervisor", needs_attention=True)
    if state.hand and state.hand.end_prompted and state.phase in _AFTER_EARLY_END:
        return Prompt(_AFTER_EARLY_END[state.phase], needs_attention=True)
    return Prompt(_NEXT[state.phase], needs_attention=state.phase is Phase.PAID)
