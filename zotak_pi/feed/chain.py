"""What must hold from one event of a table to the next."""

from zotak_pi.errors import ZotakError
from zotak_pi.feed.cursors import Cursor
from zotak_pi.feed.messages import Event, commitment
from zotak_pi.feed.payloads import BurnLocked, HandOpened, HandResult
from zotak_pi.game.results import Outcome


class BrokenChainError(ZotakError):
    pass


def follow(cursor: Cursor, event: Event) -> None:
    """Check that the event comes next, and note what it does to the open hand."""
    if event.number != cursor.sequence + 1 or event.previous != cursor.hash:
        raise BrokenChainError(f"event {event.number} does not follow from event {cursor.sequence}")
    match event.payload:
        case HandOpened():
            cursor.open_hand, cursor.commitment_2, cursor.commitment_3 = event.subject, None, None
        case BurnLocked(box=2, commitment=sealed):
            cursor.commitment_2 = sealed
        case BurnLocked(box=3, commitment=sealed):
            cursor.commitment_3 = sealed
        case HandResult() as result if event.type == HandResult.TYPE:
            if event.subject == cursor.open_hand:
                _check_openings(cursor, event, result)
                cursor.open_hand = None
            elif result.outcome is Outcome.RESOLVED and cursor.standing == "current":
                raise BrokenChainError(f"event {event.number} resolves a hand that is not open")


def _check_openings(cursor: Cursor, event: Event, result: HandResult) -> None:
    if result.outcome is not Outcome.RESOLVED:
        return
    hand = event.subject or ""
    opened = {
        each.box: commitment(hand, each.box, each.card, each.salt) for each in result.openings
    }
    if (opened.get(2), opened.get(3)) != (cursor.commitment_2, cursor.commitment_3):
        raise BrokenChainError(f"event {event.number} does not open its burns' commitments")
    if not result.supervisor and result.burns != [each.card for each in result.openings]:
        raise BrokenChainError(f"event {event.number} names burns other than those that locked")
