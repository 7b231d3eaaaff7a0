"""Reads a folder of labelled photographs, for the tests and the benchmarks."""

import csv
from dataclasses import dataclass
from statistics import mean

from zotak_pi.game.cards import RANKS
from zotak_pi.vision.picture_files import load_picture
from zotak_pi.vision.recogniser import Reading

# Only the labels of `decks` give each picture's style.
CASINO_STYLE = (
    "blackwatertepes",
    "edje",
    "filipciesielski7",
    "foltysm",
    "franciscovargas",
    "gavinwhite03",
)


@dataclass(frozen=True)
class Result:
    file: str
    label: str
    source: str
    is_casino_style: bool
    reading: Reading

    @property
    def group(self):
        return "no single card" if self.label == "none" else self.source

    @property
    def is_right(self):
        return str(self.reading.card) == self.label

    @property
    def is_wrong(self):
        return self.reading.card is not None and not self.is_right

    @property
    def is_missed(self):
        return self.label != "none" and self.reading.sight == "empty"

    @property
    def is_empty_box(self):
        return self.label == "none" and self.source in ("window", "dim-well")


def read_photographs(recogniser, folder):
    with (folder / "labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    return [
        Result(
            row["file"],
            row["label"],
            row["source"],
            row.get("style") == "casino"
            or (row["source"] in CASINO_STYLE and row["kind"] == "whole"),
            recogniser.read(load_picture(folder / row["file"])),
        )
        for row in rows
    ]


def worst_rank(results):
    """The rank that is read least often, and the share of it that is read."""
    shares = {rank: mean(r.is_right for r in results if r.label[0] == rank) for rank in RANKS}
    return min(shares.items(), key=lambda pair: pair[1])
