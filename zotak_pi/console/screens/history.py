"""A past hand, in a supervisor's words."""

from zotak_pi.audit.hands import HandSummary
from zotak_pi.game.irregularities import Irregularity
from zotak_pi.game.paytable import SQUARE_NAMES
from zotak_pi.table.words import IRREGULARITIES


def in_words(hand: HandSummary) -> dict[str, object]:
    outcome = f"Total {hand.total}" if hand.burns else (hand.outcome or "in play").capitalize()
    if hand.outcome == "returned" and not hand.was_played:
        outcome = "Not played"
    marks = {
        "entered": hand.was_entered,
        "corrected": (hand.revision or 1) > 1,
        "outcome unknown": Irregularity.OUTCOME_UNKNOWN in hand.irregularities
        and hand.revision == 1,
        "was held": hand.holds,
        "irregular": hand.irregularities and not hand.holds,
    }
    causes = dict.fromkeys([*hand.holds, *hand.irregularities])
    return vars(hand) | {
        "summary": ", ".join([outcome, *(mark for mark, applies in marks.items() if applies)]),
        "won": [SQUARE_NAMES[square] for square in hand.winners],
        "notes": [IRREGULARITIES.get(cause, cause) for cause in causes],
    }
