"""Counts right, unsure and wrong reads."""

import base64
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from zotak_pi.evaluation.bounds import exact_bounds
from zotak_pi.evaluation.labels import NO_CARD, Labelled
from zotak_pi.evaluation.recordings import FileReading
from zotak_pi.game.cards import DECK, RANKS
from zotak_pi.templates import write_page
from zotak_pi.vision.annotation import annotate
from zotak_pi.vision.picture_files import jpeg
from zotak_pi.vision.templates.storage import LearntDecks

NAMES = [*map(str, DECK), NO_CARD]
GOOD_SHARE = 0.99
"""A report is green only if this share of its cards is read."""


@dataclass
class Tally:
    right: int = 0
    unsure: int = 0
    wrong: int = 0
    broken: int = 0

    @property
    def count(self) -> int:
        return self.right + self.unsure + self.wrong + self.broken

    def __str__(self) -> str:
        broken = f", {self.broken} broken" if self.broken else ""
        return f"{self.right} right, {self.unsure} unsure, {self.wrong} wrong{broken}"


@dataclass(frozen=True)
class Rate:
    hits: int
    trials: int

    @property
    def share(self) -> float:
        return self.hits / self.trials if self.trials else 0

    def fields(self) -> dict[str, float]:
        low, high = exact_bounds(self.hits, self.trials)
        return {"share": self.share, "low": low, "high": high, "of": self.trials}

    def __str__(self) -> str:
        low, high = exact_bounds(self.hits, self.trials)
        return (
            f"{self.hits} of {self.trials}, {self.share:.2%} (95% bounds {low:.2%} to {high:.2%})"
        )


class Scores:
    """Failures wait in the `spool` file, so that memory does not grow with them."""

    def __init__(self, spool: IO[str], learnt: LearntDecks) -> None:
        self._spool, self._learnt = spool, learnt
        self.total = Tally()
        self.by_source: dict[str, Tally] = defaultdict(Tally)
        self.by_card: dict[str, Tally] = defaultdict(Tally)
        self.confusion: Counter[tuple[str, str]] = Counter()
        self.learnt_from = 0
        """How many of the pictures a learnt deck was learnt from."""

    def read_rate(self, rank: str = "") -> Rate:
        """Among the files that show a card, or a card of this rank."""
        tallies = [
            tally
            for label, tally in self.by_card.items()
            if label != NO_CARD and label.startswith(rank)
        ]
        return Rate(sum(each.right for each in tallies), sum(each.count for each in tallies))

    def misread_rate(self) -> Rate:
        return Rate(self.total.wrong, self.total.count - self.total.broken)

    def worst_rank(self) -> str | None:
        shown = [rank for rank in RANKS if self.read_rate(rank).trials]
        return min(shown, key=lambda rank: self.read_rate(rank).share, default=None)

    def summary(self) -> dict[str, str]:
        lines = {"Read": str(self.read_rate()), "Misread": str(self.misread_rate())}
        if rank := self.worst_rank():
            lines["Worst rank"] = f"{rank}: {self.read_rate(rank)}"
        return lines

    def add(self, labelled: Labelled, found: FileReading) -> str:
        """Count one picture, and return its grade. To refuse what is no card is right."""
        label, read = labelled.label or NO_CARD, str(found.reading.card or NO_CARD)
        grade = "right" if read == label else "unsure" if read == NO_CARD else "wrong"
        if found.is_broken:
            grade = "broken"
        else:
            self.confusion[label, read] += 1
        if classification := found.reading.classification:
            self.learnt_from += self._learnt.was_learnt_from(classification.template)
        for tally in (self.total, self.by_source[labelled.source], self.by_card[label]):
            vars(tally)[grade] += 1
        if grade != "right":
            failure = {"file": str(labelled.path), "label": label, "read": read, "grade": grade}
            failure |= {"reason": found.reading.reason, "jpeg": _thumbnail(found)}
            print(json.dumps(failure), file=self._spool)
        return grade

    def groups(self) -> dict[str, list[tuple[str, Tally]]]:
        return {"source": sorted(self.by_source.items()), "card": self.in_deck_order()}

    def in_deck_order(self) -> list[tuple[str, Tally]]:
        return [(name, self.by_card[name]) for name in NAMES if name in self.by_card]

    def write_report(self, path: Path, facts: dict[str, str], shortfall: str | None) -> None:
        total, read = self.total, self.read_rate()
        is_bad = total.wrong or total.broken or shortfall or (read.trials and not read.hits)
        is_good = read.trials and read.share >= GOOD_SHARE
        tone = "bad" if is_bad else "good" if is_good else ""
        contents = {"facts": facts, "names": NAMES, "failures": self._failures()}
        write_page("evaluation.html", path, scores=self, tone=tone, shortfall=shortfall, **contents)

    def _failures(self) -> Iterator[dict[str, Any]]:
        for grade in ("wrong", "broken", "unsure"):
            self._spool.seek(0)
            yield from (each for each in map(json.loads, self._spool) if each["grade"] == grade)


def _thumbnail(found: FileReading) -> str:
    if found.picture is None:
        return ""
    return base64.b64encode(jpeg(annotate(found.picture, found.reading), 400)).decode()
