"""Scores a labelled set of pictures and clips, and accounts for every file in it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from zotak_pi.errors import ZotakError
from zotak_pi.evaluation.labels import Labelled, find_labelled, other_files
from zotak_pi.evaluation.recordings import WHOLE_PICTURE, FileReading, read_file
from zotak_pi.vision.recogniser import Recogniser


@dataclass
class Inventory:
    labelled: list[Labelled] = field(default_factory=list)
    skipped: dict[Path, str] = field(default_factory=dict)
    """Each file that is not scored, and why."""


def take_inventory(paths: list[Path]) -> Inventory:
    inventory = Inventory()
    for path in paths:
        listed = list(find_labelled(path))
        inventory.labelled += [each for each in listed if each.label]
        for each in (each for each in listed if not each.label):
            inventory.skipped[each.path] = "its name and folder do not give one label"
        for other in other_files(path, {each.path for each in listed}):
            inventory.skipped[other] = "it is not a picture or clip, or labels.csv does not list it"
    if not inventory.labelled:
        raise ZotakError("no picture has a label: name them like 9h_1.jpg, or give a CSV file")
    return inventory


def read_labelled(recogniser: Recogniser, labelled: Labelled) -> FileReading:
    """Of a clip's readings, the one that it is judged by: any other card counts against it."""

    def weight(found: FileReading) -> tuple[bool, ...]:
        card = found.reading.card
        is_wrong = card is not None and str(card) != labelled.label
        return is_wrong, found.is_broken, card is not None, found.reading.sight.is_occupied

    readings: Iterator[FileReading] = read_file(recogniser, labelled.path, WHOLE_PICTURE)
    return max(readings, key=weight)
