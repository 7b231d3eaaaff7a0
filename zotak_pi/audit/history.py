"""Walks a whole journal a page at a time, so that memory stays flat."""

import csv
from collections.abc import Iterable, Iterator
from typing import TextIO
from unicodedata import normalize

from zotak_pi.audit.hands import HandSummary, summarise_hands
from zotak_pi.journal.reader import EventRow, JournalReader

PAGE = 500
CSV_COLUMNS = (
    *("hand", "opened", "ended", "outcome", "revision", "burns", "total"),
    *("winners", "holds", "irregularities", "supervisor", "reason"),
)


def all_events(journal: JournalReader) -> Iterator[EventRow]:
    after = 0
    while page := journal.events_after(after, PAGE):
        yield from page
        after = page[-1].position


def all_hands(journal: JournalReader) -> Iterator[HandSummary]:
    """Oldest first, leaving out a hand that has only opened for bets."""
    after = 0
    while page := summarise_hands(journal, journal.hands_after(after, PAGE)):
        yield from (hand for hand in page if hand.has_begun)
        after = page[-1].position


def recent_hands(journal: JournalReader, count: int, before: int | None) -> list[HandSummary]:
    """One page, newest first."""
    return summarise_hands(journal, journal.hands(min(count, PAGE), before=before))


def last_hands(journal: JournalReader, count: int) -> list[HandSummary]:
    """Oldest first."""
    hands: list[HandSummary] = []
    before = None
    while len(hands) < count and (page := recent_hands(journal, count + 1, before)):
        hands += [hand for hand in page if hand.has_begun]
        before = page[-1].position
    return hands[:count][::-1]


def write_csv(hands: Iterable[HandSummary], out: TextIO) -> None:
    # With every cell quoted, a spreadsheet that splits at semicolons cannot cut a formula loose.
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(CSV_COLUMNS)
    writer.writerows([_cell(vars(hand)[column]) for column in CSV_COLUMNS] for hand in hands)


def _cell(value: object) -> str:
    text = " ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    is_formula = normalize("NFKC", text).lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text
