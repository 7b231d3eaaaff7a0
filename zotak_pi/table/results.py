"""The results that the screens show: the recent ones, and those that the dealer has to act on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from zotak_pi.feed.payloads import Corrected, HandOpened, HandResult
from zotak_pi.game import records
from zotak_pi.game.state import Irregularity
from zotak_pi.journal.reader import JournalReader
from zotak_pi.journal.snapshot import Duties
from zotak_pi.journal.writer import Change, Journal
from zotak_pi.table.announcements import revisions_of, standing_result

RECENT_HANDS = 12
MOST_TO_SETTLE = 3


@dataclass(frozen=True)
class PastHand:
    hand: str
    result: HandResult


@dataclass(frozen=True)
class Correction:
    hand: str
    earlier: tuple[HandResult, ...]
    """The results by which the dealer may have paid."""
    after: HandResult


def duties_after(duties: Duties, news: Iterable[records.Record], journal: JournalReader) -> Duties:
    for record in news:
        match record:
            case records.BetsClosed() | records.TableOpened():
                duties = replace(duties, to_settle=())
            # Its chips may have been paid long ago, so only a supervisor can say what is owed.
            case records.Decided() if Irregularity.OUTCOME_UNKNOWN in record.irregularities:
                duties = replace(duties, to_settle=())
            case records.Decided(hand):
                duties = replace(duties, to_settle=(*duties.to_settle, hand)[-MOST_TO_SETTLE:])
            case records.Corrected(hand):
                known = {hand: len(revisions_of(journal, hand))}
                duties = replace(duties, corrected=known | duties.corrected)
    return duties


def duties_once_done(duties: Duties, hand: str, revision: int, newest: int) -> Duties:
    """The dealer has paid by this revision. Any later one is still to be paid."""
    corrected = dict(duties.corrected)
    if corrected.get(hand, newest) < revision <= newest:
        corrected[hand] = revision
    if corrected.get(hand) == newest:
        del corrected[hand]
    return Duties(tuple(each for each in duties.to_settle if each != hand), corrected)


class Results:
    """Kept up to date as the journal changes, so that no step of the loop has to query it."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._recent = {
            hand: standing_result(journal, hand) for _, hand in journal.hands(RECENT_HANDS)
        }
        self._refresh()

    def follow(self, change: Change) -> None:
        is_news = change.snapshot.duties != self._duties
        for event in change.events:
            if event.type == HandOpened.TYPE and event.hand:
                self._recent = dict([(event.hand, None), *self._recent.items()][:RECENT_HANDS])
                is_news = True
            elif event.type in (HandResult.TYPE, Corrected.TYPE):
                is_news = True
                if event.hand in self._recent:
                    self._recent[event.hand] = standing_result(self._journal, event.hand)
        if is_news:
            self._refresh()

    def _refresh(self) -> None:
        self._duties = duties = self._journal.snapshot.duties
        self.recent = tuple(PastHand(hand, each) for hand, each in self._recent.items() if each)
        self.to_settle = tuple(past for past in self.recent[::-1] if past.hand in duties.to_settle)
        self.corrections = tuple(self._correction(*each) for each in duties.corrected.items())

    def _correction(self, hand: str, known: int) -> Correction:
        revisions = revisions_of(self._journal, hand)
        return Correction(hand, tuple(revisions[known - 1 : -1]), revisions[-1])
