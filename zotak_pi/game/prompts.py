"""The one next thing for the dealer to do.

A prompt must lead to the right result when it is obeyed to the letter, whatever slip came before.
The table cannot tell which slip that was, so the advice says what to do in each case.
"""

from dataclasses import dataclass
from enum import StrEnum

from zotak_pi.game.inputs import Sight
from zotak_pi.game.phases import UNDECIDED, Phase
from zotak_pi.game.places import BOXES, Place
from zotak_pi.game.state import BoardCamera, Hand, Hold, Irregularity, State

PATIENCE_SECONDS = 20
"""How long after End the dealer is left to get the burns read."""

HOLDS = {
    Hold.CARD_CHANGED: "A box has shown a different card from the one that was burnt.",
    Hold.SAME_CARD: "The same card has been in both boxes.",
    Hold.SEVERAL_CARDS: "A box holds more than one card.",
    Hold.MIXED_DECKS: "The cards are from different decks.",
    Hold.BURN_OUT_OF_SIGHT: "A burn was out of sight before it had been read.",
    Hold.BUTTON_OUT_OF_TURN: "A button was pressed out of turn.",
    Hold.NO_FLOP_IN_DOUBT: "No flop was pressed, but a card has been in a box or a sensor is down.",
    Hold.OUTAGE: "The table was off, and may have missed a deal.",
    Hold.DRAWN_TWICE: "A card has left the shoe twice in this hand.",
    Hold.DRAWN_AFTER_END: "A card has left the shoe since End.",
    Hold.BURN_NOT_DRAWN: "A burn did not come from the shoe in this hand.",
    Hold.BURNS_OUT_OF_ORDER: "There was not exactly one card between the two burns.",
    Hold.BOARD_BEFORE_DEAL: "A flop was on the board while betting was open.",
    Hold.BURN_ASTRAY: "A card was dealt to the board with no burn laid before it.",
    Hold.TURN_AFTER_THIRD_BURN: "The turn was dealt after a card had been laid in box 3.",
    Hold.BURN_ON_BOARD: "A burn is also on the board.",
    Hold.BOARD_DEALT_AGAIN: "The board was swept and dealt again.",
}
IRREGULARITIES: dict[str, str] = {
    Irregularity.STRAY_IN_BOX_2: "A card lay in box 2 out of turn.",
    Irregularity.STRAY_IN_BOX_3: "A card lay in box 3 out of turn.",
    Irregularity.READ_LATE_IN_BOX_2: "The second burn was first read after End.",
    Irregularity.READ_LATE_IN_BOX_3: "The third burn was first read after End.",
    Irregularity.ENTERED_AGAINST_SENSOR: "A supervisor entered a card that a sensor contradicts.",
    Irregularity.DEAL_MISSED: "Deal was not pressed, so betting may have closed late.",
    Irregularity.FLOP_DEALT_AGAIN: "Flop was pressed again before any burn.",
    Irregularity.CLOSING_TIME_IN_DOUBT: "The clock was unsynchronised or had gone back at Deal.",
    Irregularity.DECK_IN_DOUBT: "A burn could not be read, so the deck was to be checked.",
    Irregularity.SHOE_DOWN: "The shoe may have missed a card, and judged nothing.",
    Irregularity.OUTCOME_UNKNOWN: "The table was restored in this hand, which may have been paid.",
    Irregularity.BOARD_DOWN: "The board's camera was down for some of the hand.",
    Irregularity.BOARD_CARD_DEALT_AGAIN: "The turn or the river was replaced by another card.",
    **{hold.value: words for hold, words in HOLDS.items()},
}
"""All that a result can list."""
DEAL_MISSED = "Deal was not pressed. If hole cards were out while betting was open, void the hand."
DECK_IN_DOUBT = "A card could not be read: have the deck changed or checked."


@dataclass(frozen=True)
class Prompt:
    text: str
    advice: str = ""
    needs_attention: bool = False

    @property
    def needs_supervisor(self) -> bool:
        return self.text.endswith("call a supervisor")


class BoxSign(StrEnum):
    """What the dealer is told of one box."""

    EMPTY = "empty"
    DUE = "due"
    LAID = "laid"
    UNREAD = "unread"
    """Only after End."""
    STRAY = "stray"
    CARD = "card"
    """Between hands."""
    SEVERAL = "several"
    FAULT = "fault"


_BURN_OF = {Place.BOX_2: "second burn", Place.BOX_3: "third burn"}
_ALREADY_DEALT = "If hole cards are already out, call a supervisor."
_SAME_CARD = "If that burn is already off the deck, lay the same card."
_MUCK = "Only if the poker is over: muck the turn card first, and deal no river."
_WHEN_OVER = "Hold End once the pot is paid, or now if no hand is being played."
_NO_FLOP = "If the hand ends without one, hold No flop."
_NEXT = {
    Phase.OPEN: Prompt("Press Deal before the first card", _ALREADY_DEALT),
    Phase.PREFLOP: Prompt("Press Flop once the flop is on the table", _NO_FLOP),
    Phase.FLOP: Prompt("Second burn in box 2, before the turn card", _SAME_CARD),
    Phase.TURN: Prompt("Third burn in box 3, after the turn card", f"{_SAME_CARD} {_MUCK}"),
    Phase.RIVER: Prompt("Hold End once the pot is paid"),
    Phase.VOIDED: Prompt("Hand void: betting is shut", _WHEN_OVER),
    Phase.SITTING_OUT: Prompt("No side bet on this hand", _WHEN_OVER, needs_attention=True),
    Phase.ENDED: Prompt("Clear both boxes"),
    Phase.CLOSED: Prompt("Table closed"),
}
_FIRST_BURN = "The first burn goes in no box."
_BEFORE_THE_FLOP = {
    BoardCamera.UP: Prompt("Deal the flop when it is due", f"{_NO_FLOP} {_FIRST_BURN}"),
    BoardCamera.DOWN: Prompt(_NEXT[Phase.PREFLOP].text, f"The board's camera is down. {_NO_FLOP}"),
}
_FLOP_UNSEEN = Prompt(
    "The camera sees no flop",
    "If it is dealt, spread it face up in its place. If it is still not seen, call a supervisor.",
    needs_attention=True,
)
_HELD = Prompt("Hand held: call a supervisor", needs_attention=True)
_SECOND_DEAL = Prompt(
    "Deal was pressed twice",
    "If this hand ends without a flop, hold No flop. Otherwise call a supervisor.",
    needs_attention=True,
)
_IF_IT_IS_A_BURN = {
    Phase.OPEN: _ALREADY_DEALT,
    Phase.PREFLOP: "If it is the second burn, press Flop and lay the same card again. "
    "The first burn goes in no box.",
    Phase.FLOP: "If it is the second burn, lay the same card again, in box 2.",
    Phase.TURN: "If it is the third burn, lay the same card again.",
}


def prompt(state: State, seconds: float) -> Prompt:
    hand = state.hand
    if state.holds:
        return _HELD
    if state.is_left_behind:
        return _SECOND_DEAL
    for box in BOXES:
        if trouble := _trouble_in(state, box):
            return trouble
    if hand and state.phase is Phase.PAID:
        return _after_end(state, hand, seconds)
    usual = _usual(state)
    if hand and state.phase is Phase.OPEN and hand.boxes_disturbed:
        advice = f"A card has been in a box, so betting is shut. {usual.advice}"
        return Prompt(usual.text, advice, needs_attention=True)
    if hand and hand.end_pressed_at is not None:
        return Prompt(usual.text, f"It is too early for End. {usual.advice}", needs_attention=True)
    if state.deck_in_doubt and state.phase in (Phase.ENDED, Phase.OPEN):
        return Prompt(usual.text, f"{DECK_IN_DOUBT} {usual.advice}".strip(), needs_attention=True)
    return usual


def _usual(state: State) -> Prompt:
    usual, hand = _NEXT[state.phase], state.hand
    if hand and state.phase is Phase.PREFLOP:
        if hand.owes_missed_deal:
            return Prompt("Betting is closed: press Deal")
        if hand.is_flop_unseen and state.sees_board:
            return _FLOP_UNSEEN
        return _BEFORE_THE_FLOP.get(state.board_camera, usual)
    if state.board and state.phase is Phase.OPEN:
        return Prompt("Clear the board", _ALREADY_DEALT, needs_attention=True)
    if state.board and state.phase is Phase.ENDED:
        return Prompt("Clear the board" if state.boxes_empty else "Clear both boxes and the board")
    return usual


def hold_reasons(state: State) -> tuple[str, ...]:
    if not (hand := state.hand) or not hand.holds:
        return ()
    reasons: list[str] = []
    for hold in hand.holds:
        buttons = hand.out_of_turn if hold is Hold.BUTTON_OUT_OF_TURN else ()
        reasons += [f"{each.label} was pressed out of turn." for each in buttons] or [HOLDS[hold]]
    if Irregularity.DEAL_MISSED in hand.irregularities:
        reasons.append(DEAL_MISSED)
    return tuple(reasons)


def box_sign(state: State, box: Place) -> BoxSign:
    sight, burn = state.boxes[box], state.burns.get(box)
    if sight in (Sight.FAULT, Sight.SEVERAL):
        return BoxSign(sight)
    if sight is Sight.EMPTY:
        return BoxSign.DUE if burn or box is state.awaited_box else BoxSign.EMPTY
    if not burn or state.is_left_behind:
        return BoxSign.STRAY if state.phase in UNDECIDED else BoxSign.CARD
    may_tell = state.phase is Phase.PAID and not state.poker_is_live
    return BoxSign.UNREAD if may_tell and not burn.showing else BoxSign.LAID


def _trouble_in(state: State, box: Place) -> Prompt | None:
    if state.has_stray(box):
        advice = _IF_IT_IS_A_BURN[state.phase]
        if state.sees_board and state.phase is Phase.PREFLOP:
            advice = _FIRST_BURN
        elif state.sees_board and state.phase is Phase.FLOP:
            advice = f"A card that was laid before the flop is not the second burn. {advice}"
        return Prompt(f"Lift the card from box {box.number}", advice, needs_attention=True)
    matters = state.phase in (Phase.OPEN, Phase.ENDED, Phase.PAID) or box is state.awaited_box
    if matters and state.is_down(box):
        return Prompt(f"Box {box.number} sensor is down: call a supervisor", needs_attention=True)
    if box in state.burns and state.boxes[box] is Sight.EMPTY and state.phase is not Phase.PAID:
        return _lay_back(box)
    return None


def _after_end(state: State, hand: Hand, seconds: float) -> Prompt:
    box = next((box for box, burn in hand.burns.items() if not burn.showing), BOXES[0])
    if seconds - (hand.end_pressed_at or 0) > PATIENCE_SECONDS or state.poker_is_live:
        return Prompt("The burns are not read: call a supervisor", needs_attention=True)
    if state.boxes[box] is Sight.EMPTY:
        return _lay_back(box)
    return Prompt(
        f"Turn up the burn in box {box.number}, or lay it again",
        "If it is still not read, call a supervisor.",
        needs_attention=True,
    )


def _lay_back(box: Place) -> Prompt:
    return Prompt(
        f"The {_BURN_OF[box]} belongs in box {box.number}",
        "Lay it back. If it is mucked, call a supervisor.",
        needs_attention=True,
    )
