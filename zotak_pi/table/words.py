"""Holds, irregularities and calls for a supervisor, in the words that staff read.

They are here and not in `console`, because the heartbeat also carries them to the room.
"""

from collections.abc import Iterable

from zotak_pi.game.irregularities import Cause, Hold, Irregularity
from zotak_pi.game.prompts import NextStep, Prompt

CAUSES = {
    Cause.CARD_CHANGED: "A box has shown a different card from the one that was burnt.",
    Cause.SAME_CARD: "The same card has been in both boxes.",
    Cause.SEVERAL_CARDS: "More than one card was laid as a burn.",
    Cause.MIXED_DECKS: "The cards are from different decks.",
    Cause.BURN_OUT_OF_SIGHT: (
        "Before a burn had been read, it was out of sight or seemed to be one of several cards."
    ),
    Cause.BUTTON_OUT_OF_TURN: "A button was pressed out of turn.",
    Cause.NEXT_HAND_BEGUN: "The next hand may have begun, and a burn is unread or has been moved.",
    Cause.OUTAGE: "The table was off, and may have missed a deal.",
    Cause.DRAWN_TWICE: "A card has left the shoe twice in this hand.",
    Cause.DRAWN_AFTER_END: "Cards have been dealt from the shoe since End.",
    Cause.BURN_NOT_DRAWN: "A burn did not come from the shoe in this hand.",
    Cause.BURNS_OUT_OF_ORDER: "There was not exactly one card between the two burns.",
    Cause.BURN_ASTRAY: "A card was dealt to the board with no burn laid before it.",
    Cause.TURN_AFTER_THIRD_BURN: "The turn was dealt after a card had been laid in box 3.",
    Cause.BURN_ON_BOARD: "A burn is also on the board.",
    Cause.BOARD_DEALT_AGAIN: "The board was swept and dealt again.",
}
IRREGULARITIES: dict[str, str] = {
    Irregularity.DEAL_MISSED: "A hand may have been played without a press of Deal.",
    Irregularity.SECOND_DEAL: "Deal was pressed again: a misdeal, or a forgotten No flop.",
    Irregularity.BOARD_BEFORE_DEAL: "A flop was on the board with no deal before it.",
    Irregularity.NO_FLOP_IN_DOUBT: "The dealer pressed No flop, but there may have been a flop.",
    Irregularity.FLOP_DEALT_AGAIN: "Flop was pressed again before any burn.",
    Irregularity.STRAY_IN_BOX_2: "A card lay in box 2 out of turn.",
    Irregularity.STRAY_IN_BOX_3: "A card lay in box 3 out of turn.",
    Irregularity.READ_LATE_IN_BOX_2: "Box 2 was read only after End, but box 3 at once.",
    Irregularity.READ_LATE_IN_BOX_3: "Box 3 was read only after End, but box 2 at once.",
    Irregularity.BURNS_SWEPT: "Both burns were read, and were swept up before the result.",
    Irregularity.BOARD_CARD_DEALT_AGAIN: "The turn or the river was replaced by another card.",
    Irregularity.BOARD_CHANGED: "Other cards showed on the board after the burns were laid.",
    Irregularity.ENTERED_AGAINST_SENSOR: "A supervisor entered a card that a sensor contradicts.",
    Irregularity.CORRECTED_AGAINST_SENSOR: "A correction named a card that a sensor contradicts.",
    Irregularity.READ_HAND_VOIDED: "A supervisor returned the wagers, although a burn was read.",
    Irregularity.CORRECTION_UNCHECKED: "The table had no record by which to check a correction.",
    Irregularity.AGREED_RESULT_CHANGED: "A result that two supervisors had agreed was changed.",
    Irregularity.OVER_A_DAY_OLD: "The hand was, or may have been, over a day old when ruled on.",
    Irregularity.NEW_ACCOUNT: "One of the two supervisors had a secret that was under a day old.",
    Irregularity.CLOSING_TIME_IN_DOUBT: (
        "The time at which betting closed is not certain: the clock was unsynchronised or had gone "
        "back, or the table was restored from a record that ends before Deal."
    ),
    Irregularity.DECK_IN_DOUBT: "A burn could not be read, so the deck should be checked.",
    Irregularity.UNFAMILIAR_DESIGN: "A burn was read, but its design is that of no learnt deck.",
    Irregularity.SHOE_DOWN: "The shoe may have missed a card, so its checks were skipped.",
    Irregularity.BOARD_DOWN: "The board's camera was down for some of the hand.",
    Irregularity.OUTCOME_UNKNOWN: (
        "The table was restored from a record that ends during this hand, so the hand may already "
        "have been paid."
    ),
    **{cause.value: words for cause, words in CAUSES.items()},
}
"""The sentence for each irregularity or cause that a result can list."""
CALLS = {
    Prompt.HELD: "Hand held: call a supervisor",
    Prompt.SENSOR_DOWN: "Box {box} sensor is down: call a supervisor",
    Prompt.BURNS_UNREAD: "A burn is unread or not in its box: call a supervisor",
    Prompt.DISK_FAILED: "The table's disk has failed or is full: call a supervisor",
}
SUIT_SYMBOLS = str.maketrans({"c": "♣", "d": "♦", "h": "♥", "s": "♠", "T": "10"})


def card_words(cards: Iterable[str]) -> str:
    """Cards as staff write them.

    >>> card_words(["Td", "As"])
    '10♦ A♠'
    """
    return " ".join(cards).translate(SUIT_SYMBOLS)


def hold_reasons(holds: tuple[Hold, ...]) -> tuple[str, ...]:
    return tuple(map(_reason, holds))


def calls(holds: tuple[Hold, ...], step: NextStep) -> tuple[str, ...]:
    """Why a supervisor is needed: the holds, or else the prompt that asks for one."""
    if holds or not step.prompt.needs_supervisor:
        return hold_reasons(holds)
    return (CALLS[step.prompt].format(box=step.box and step.box.number),)


def _reason(hold: Hold) -> str:
    if hold.button:
        return f"{hold.button.label} was pressed out of turn."
    return f"Box {hold.box.number}: {CAUSES[hold.cause]}" if hold.box else CAUSES[hold.cause]
