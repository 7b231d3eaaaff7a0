"""Walks a whole journal a page at a time, so that memory stays flat."""

import csv
from collections.abc import Iterable, Iterator
from typing import TextIO
from unicodedata import normalize

from zotak_pi.audit.records import Ask, Json

CSV_COLUMNS = (
    *("hand", "opened", "ended", "outcome", "revision", "burns", "total"),
    *("winners", "holds", "irregularities", "supervisor", "reason"),
)


def all_events(ask: Ask) -> Iterator[Json]:
    return _pages(ask, "events")


def all_hands(ask: Ask) -> Iterator[Json]:
    """Oldest first, leaving out a hand that has only opened for bets."""
    return (hand for hand in _pages(ask, "hands") if hand["has_begun"])


def last_hands(ask: Ask, count: int) -> list[Json]:
    """Oldest first."""
    hands: list[Json] = []
    before = None
    while len(hands) < count and (page := ask("recent", count=count + 1, before=before)):
        hands += [hand for hand in page if hand["has_begun"]]
        before = page[-1]["position"]
    return hands[:count][::-1]


def write_csv(hands: Iterable[Json], out: TextIO) -> None:
    # With every cell quoted, a spreadsheet that splits at semicolons cannot cut a formula loose.
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(CSV_COLUMNS)
    writer.writerows([_cell(hand[column]) for column in CSV_COLUMNS] for hand in hands)


def _cell(value: object) -> str:
    text = " ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    is_formula = normalize("NFKC", text).lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text


def _pages(ask: Ask, question: str) -> Iterator[Json]:
    after = 0
    while page := ask(question, after=after):
        yield from page
        after = page[-1]["position"]
