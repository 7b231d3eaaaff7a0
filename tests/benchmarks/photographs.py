"""The real photographs, by source and kind."""

import csv
from collections import Counter

from tests.benchmarks.figures import Figure
from tests.support import SHARED
from zotak_pi.vision.pictures import load_picture
from zotak_pi.vision.recogniser import Recogniser


def measure():
    recogniser, counts, read, wrong = Recogniser(), Counter(), Counter(), 0
    with (SHARED / "cards/labels.csv").open() as file:
        for row in csv.DictReader(file):
            card = recogniser.read(load_picture(SHARED / "cards" / row["file"])).card
            group = "no single card" if row["label"] == "none" else row["source"]
            counts[group] += 1
            read[group] += bool(card)
            wrong += bool(card) and str(card) != row["label"]
    for group, count in sorted(counts.items()):
        yield Figure(f"{group}: read, of {count}", read[group])
    yield Figure("wrong", wrong, 0)
