"""Whether the table is in step with the poker, which goes on whatever the table makes of it."""

from enum import Enum, StrEnum, auto

NEXT_HAND_SECONDS = 30
"""One hand cannot end and the next reach its flop in less time than this."""


class Poker(StrEnum):
    """Where the poker stands, as far as the table can tell. None of this is secret."""

    IN_STEP = "in_step"
    """It stands where the phase says."""
    MAY_BE_DEALT = "may_be_dealt"
    """Betting is open, but hole cards may be out: the last poker ended without burns, or the shoe
    may have missed a deal."""
    BOX_COVERED = "box_covered"
    """Betting is paused, because a card lies in a box or has only just left it."""
    BOX_WAS_COVERED = "box_was_covered"
    """Betting has resumed, but that card may have been a burn of a hand dealt with no presses."""
    DEAL_OWED = "deal_owed"
    """The shoe closed betting, so one press of Deal is still in turn."""
    DEAL_IN_DOUBT = "deal_in_doubt"
    """The same, but so far the cards drawn could be a burn and a flop for earlier hole cards."""
    FLOP_UNSEEN = "flop_unseen"
    """Flop was pressed, but the board's camera shows none."""
    SAID_OVER = "said_over"
    """The dealer has said that the poker is over, and no pair of burns bears that out."""
    OVER_UNSEEN = "over_unseen"
    """The same, while a sensor could not see the card that was due."""
    RESTARTED = "restarted"
    """The table has been off, and its sensors have yet to say what lies on it."""
    OTHER_HAND = "other_hand"
    """Poker may be going on that the side bet does not ride on."""
    OTHER_BOARD = "other_board"
    """The same, but only the board says so. It may be a rabbit flop, or a deck spread face up."""
    VOID_AFTER_FLOP = "void_after_flop"
    """The same, for a hand that was voided after its flop. Only End can end it."""
    OTHER_HAND_OVER = "other_hand_over"
    """That other poker has ended."""


SAID_OVER = (Poker.SAID_OVER, Poker.OVER_UNSEEN)
OTHER_POKER = (Poker.OTHER_HAND, Poker.OTHER_BOARD, Poker.VOID_AFTER_FLOP)
OUT_OF_STEP = (*OTHER_POKER, Poker.OTHER_HAND_OVER)


class Sign(Enum):
    """Something that tells the table where the poker stands."""

    OPENED = auto()
    MOVED_IN_TURN = auto()
    CARD_IN_BOX = auto()
    BOXES_STAYED_CLEAR = auto()
    DRAWS_MISSED = auto()
    FOUR_DRAWS = auto()
    EIGHT_DRAWS = auto()
    FLOP_NOT_SEEN = auto()
    ENDED_WITHOUT_BURNS = auto()
    ENDED_UNSEEN = auto()
    SENSOR_BACK = auto()
    OUTAGE = auto()
    SAME_HAND_POSSIBLE = auto()
    OTHER_DEAL = auto()
    POKER_GOING_ON = auto()
    """Unlike a new deal, this may be the poker of a hand that was voided."""
    FLOP_ON_BOARD = auto()
    TABLE_SWEPT = auto()
    OTHER_POKER_ENDED = auto()
    VOIDED_AFTER_FLOP = auto()
    RESUMED = auto()


def _from_all_but(*unchanged: Poker, to: Poker) -> dict[Poker, Poker]:
    return {poker: to for poker in Poker if poker not in unchanged}


CHANGES: dict[Sign, dict[Poker, Poker]] = {
    # Only two burns prove that the poker before this hand has no flop still to come.
    Sign.OPENED: _from_all_but(Poker.IN_STEP, to=Poker.MAY_BE_DEALT),
    Sign.MOVED_IN_TURN: _from_all_but(Poker.RESTARTED, *OUT_OF_STEP, to=Poker.IN_STEP),
    Sign.CARD_IN_BOX: _from_all_but(*OUT_OF_STEP, to=Poker.BOX_COVERED),
    Sign.BOXES_STAYED_CLEAR: {Poker.BOX_COVERED: Poker.BOX_WAS_COVERED},
    Sign.DRAWS_MISSED: {Poker.IN_STEP: Poker.MAY_BE_DEALT},
    Sign.FOUR_DRAWS: _from_all_but(to=Poker.DEAL_IN_DOUBT) | {Poker.IN_STEP: Poker.DEAL_OWED},
    Sign.EIGHT_DRAWS: {Poker.DEAL_IN_DOUBT: Poker.DEAL_OWED},
    Sign.FLOP_NOT_SEEN: _from_all_but(*OUT_OF_STEP, to=Poker.FLOP_UNSEEN),
    Sign.ENDED_WITHOUT_BURNS: _from_all_but(Poker.DEAL_IN_DOUBT, *OUT_OF_STEP, to=Poker.SAID_OVER),
    Sign.ENDED_UNSEEN: _from_all_but(*OUT_OF_STEP, to=Poker.OVER_UNSEEN),
    Sign.SENSOR_BACK: {Poker.OVER_UNSEEN: Poker.SAID_OVER},
    Sign.OUTAGE: {Poker.IN_STEP: Poker.RESTARTED},
    Sign.SAME_HAND_POSSIBLE: {Poker.RESTARTED: Poker.IN_STEP},
    Sign.OTHER_DEAL: _from_all_but(to=Poker.OTHER_HAND),
    Sign.POKER_GOING_ON: _from_all_but(Poker.VOID_AFTER_FLOP, to=Poker.OTHER_HAND),
    Sign.FLOP_ON_BOARD: _from_all_but(*OTHER_POKER, to=Poker.OTHER_BOARD),
    Sign.TABLE_SWEPT: {Poker.OTHER_BOARD: Poker.OTHER_HAND_OVER},
    Sign.OTHER_POKER_ENDED: dict.fromkeys(OTHER_POKER, Poker.OTHER_HAND_OVER),
    Sign.VOIDED_AFTER_FLOP: _from_all_but(*OUT_OF_STEP, to=Poker.VOID_AFTER_FLOP),
    Sign.RESUMED: _from_all_but(Poker.RESTARTED, to=Poker.IN_STEP),
}
"""Where each sign takes the poker from where it stood. From anywhere else it changes nothing."""
