"""Reads the photographs of boards, for the tests and the benchmarks."""

import csv
from dataclasses import dataclass

from zotak_pi.vision.board.reader import BoardReader
from zotak_pi.vision.framing import Framing
from zotak_pi.vision.picture_files import load_picture
from zotak_pi.vision.region import Region

# Model-marked, as a supervisor would mark them: roughly around the five places.
REGIONS = {
    "07.jpg": ((0.09, 0), (1, 0.51), (0.94, 0.99), (0, 0.33)),
    "08.jpg": ((0, 0.56), (0.92, 0), (1, 0.34), (0.08, 1)),
    "09.jpg": ((0, 0.52), (0.92, 0), (1, 0.37), (0.06, 1)),
    "11.jpg": ((0.12, 0), (1, 0.58), (0.9, 0.96), (0, 0.27)),
    "12.jpg": ((0.06, 0), (1, 0.43), (0.95, 0.98), (0, 0.42)),
    "13.jpg": ((0.03, 0), (0.99, 0.33), (0.95, 0.93), (0, 0.56)),
}


@dataclass(frozen=True)
class Result:
    file: str
    labels: list
    cards: list

    @classmethod
    def of(cls, file, labels, reading):
        return cls(file, labels, [card and str(card) for card in reading.cards])

    @property
    def named(self):
        return sum(card == label for card, label in zip(self.cards, self.labels, strict=False))

    @property
    def wrong(self):
        return sum(card is not None for card in self.cards) - self.named


def read_boards(recogniser, folder, *, in_regions=True):
    reader, results = BoardReader(recogniser), []
    with (folder / "labels.csv").open() as file:
        for row in csv.DictReader(file):
            framing = Framing(Region(corners=REGIONS.get(row["file"]) if in_regions else None))
            picture = framing.picture_in(load_picture(folder / row["file"]))
            reading = reader.read(picture, in_region=in_regions)
            results.append(Result.of(row["file"], row["cards"].split(), reading))
    return results
