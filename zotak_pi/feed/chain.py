"""What must hold from one event of a table to the next."""

from zotak_pi.errors import ZotakError
from zotak_pi.feed.cursors import Cursor
from zotak_pi.feed.messages import Event, commitment, seal
from zotak_pi.feed.payloads import BurnLaid, BurnLocked, HandOpened, HandResult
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
            cursor.seal_2 = cursor.seal_3 = None
        case BurnLaid(box=2, seal=sealed):
            cursor.seal_2 = sealed
        case BurnLaid(box=3, seal=sealed):
            cursor.seal_3 = sealed
        case BurnLocked(box=2, commitment=committed):
            cursor.commitment_2 = committed
        case BurnLocked(box=3, commitment=committed):
            cursor.commitment_3 = committed
        case HandResult() as result if event.type == HandResult.TYPE:
            if event.subject == cursor.open_hand:
                if result.outcome is Outcome.RESOLVED:
                    _check_commitments(cursor, event, result)
                    _check_seals(cursor, event, result)
                cursor.open_hand = None
            elif result.outcome is Outcome.RESOLVED and cursor.standing == "current":
                raise BrokenChainError(f"event {event.number} resolves a hand that is not open")


def _check_seals(cursor: Cursor, event: Event, result: HandResult) -> None:
    """Only a supervisor's result may leave a seal shut, or differ from it."""
    opened = {int(each.box): each for each in result.seals}
    for box, sealed in ((2, cursor.seal_2), (3, cursor.seal_3)):
        opening = opened.get(box)
        if not sealed or (result.supervisor and not opening):
            continue
        if not opening or sealed != seal(
            event.subject or "", box, opening.card, opening.evidence, opening.salt
        ):
            raise BrokenChainError(f"event {event.number} does not open its burns' seals")
        if opening.card and [opening.card] != result.burns[box - 2 : box - 1]:
            raise BrokenChainError(f"event {event.number} names burns other than those laid")


def _check_commitments(cursor: Cursor, event: Event, result: HandResult) -> None:
    hand = event.subject or ""
    opened = {
        each.box: commitment(hand, each.box, each.card, each.salt) for each in result.openings
    }
    if (opened.get(2), opened.get(3)) != (cursor.commitment_2, cursor.commitment_3):
        raise BrokenChainError(f"event {event.number} does not open its burns' commitments")
    if not result.supervisor and result.burns != [each.card for each in result.openings]:
        raise BrokenChainError(f"event {event.number} names burns other than those that locked")
