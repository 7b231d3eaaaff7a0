"""Scores a labelled set of pictures and clips, and accounts for every file in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from zotak_pi.errors import ZotakError
from zotak_pi.evaluation.labels import NOT_MEDIA, Labelled, list_set
from zotak_pi.evaluation.recordings import WHOLE_PICTURE, FileReading, read_file
from zotak_pi.evaluation.scores import Rate
from zotak_pi.vision.recogniser import Recogniser


@dataclass(frozen=True)
class Inventory:
    labelled: list[Labelled]
    unlabelled: list[Path]
    others: list[Path]

    @property
    def skipped(self) -> dict[Path, str]:
        """Each file that is not scored, and why."""
        no_label = "neither its name, its folder nor labels.csv gives it one label"
        return dict.fromkeys(self.unlabelled, no_label) | dict.fromkeys(self.others, NOT_MEDIA)


def take_inventory(paths: list[Path]) -> Inventory:
    media, others = list_set(paths)
    if not (labelled := [each for each in media if each.label]):
        raise ZotakError("no picture has a label: name them like 9h_1.jpg, or give a CSV file")
    return Inventory(labelled, [each.path for each in media if not each.label], others)


def shortfall(inventory: Inventory, read: Rate, least_share: float) -> str | None:
    """Why the set does not show that this share of cards is read."""
    if not least_share:
        return None
    if not read.trials:
        return "no file is labelled with a card, so --min-read has nothing to judge"
    if len(inventory.unlabelled) > len(inventory.labelled):
        return "most of the pictures have no label, so --min-read cannot judge: label them"
    if read.share < least_share:
        return f"{read.share:.2%} were read, and --min-read asks for {least_share:.2%}"
    return None


def read_labelled(recogniser: Recogniser, labelled: Labelled) -> FileReading:
    """Of a clip's readings, the one that it is judged by: any other card counts against it."""

    def weight(found: FileReading) -> tuple[bool, ...]:
        card = found.reading.card
        is_wrong = card is not None and str(card) != labelled.label
        return is_wrong, found.is_broken, card is not None, found.reading.sight.is_occupied

    readings: Iterator[FileReading] = read_file(recogniser, labelled.path, WHOLE_PICTURE)
    return max(readings, key=weight)
