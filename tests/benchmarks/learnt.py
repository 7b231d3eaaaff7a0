"""Decks that are learnt from one shoot, and then read in others or under generated changes."""

import csv
from collections import Counter
from functools import cache
from itertools import cycle, islice

import cv2
import numpy as np

from tests.benchmarks.figures import Figure, seconds_for
from tests.support import SHARED
from tests.variations import varied
from zotak_pi.game.cards import Card
from zotak_pi.vision.picture_files import load_picture
from zotak_pi.vision.recogniser import Recogniser
from zotak_pi.vision.templates.lesson import Lesson, Sample
from zotak_pi.vision.templates.matching import TemplateSet

OTHER_SHOOTS = {
    "continental/1": ["continental/2"],
    "polish/1": ["polish/2", "polish/3", "polish/4"],
}
WHOLE_DECKS = ("continental/1", "cream/1", "window/1", "black/1", "side-by-side/1", "purple/1")
VARIED, HARSH = 520, 520
"""For each whole deck."""


@cache
def shoot(name):
    with (SHARED / "decks/labels.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith(f"{name}/")]
    return [
        (load_picture(SHARED / "decks" / row["file"]), Card.parse(row["label"]))
        for row in rows
        if row["label"] != "none"
    ]


def lesson_from(name, *, labelled):
    lesson, recogniser = Lesson(), Recogniser()
    for picture, card in shoot(name):
        if study := recogniser.read(picture).study:
            lesson.add(Sample(str(card), study, card if labelled else None))
    return lesson.solve()


@cache
def taught(name):
    return Recogniser(TemplateSet(lesson_from(name, labelled=True).faces.items()))


def grades(name, pictures):
    reads = ((taught(name).read(picture).card, card) for picture, card in pictures)
    return Counter(
        "read" if read == card else "wrong" if read else "unread" for read, card in reads
    )


def changed(name, count, harshness):
    rng = np.random.default_rng(1)
    cv2.setRNGSeed(1)
    for picture, card in islice(cycle(shoot(name)), count):
        yield varied(picture, rng, harshness=harshness), card


def measure():
    every = Counter()
    for name in WHOLE_DECKS:
        solution = lesson_from(name, labelled=False)
        wrong = sum(str(card) != each.source for card, each in solution.known.items())
        yield Figure(f"{name} without labels: in doubt", len(solution.doubts))
        yield Figure(f"{name} without labels: placed wrongly", wrong, 0)
    yield Figure(
        "seconds to learn a deck", seconds_for(lambda: lesson_from("cream/1", labelled=False)), 60
    )

    for name, others in OTHER_SHOOTS.items():
        every += (found := grades(name, (each for other in others for each in shoot(other))))
        yield Figure(
            f"{name}: unread of {found.total()} others", found["unread"], found.total() // 200
        )
    for name in WHOLE_DECKS:
        every += (found := grades(name, changed(name, VARIED, 1)))
        target = VARIED // 200 if name in ("black/1", "side-by-side/1") else None
        yield Figure(f"{name}: unread of {VARIED} varied", found["unread"], target)
        every += grades(name, changed(name, HARSH, 2))

    strangers = Counter()
    for name in WHOLE_DECKS:
        strangers += grades(
            name, (each for other in WHOLE_DECKS if other != name for each in shoot(other))
        )
    yield Figure(f"cards of another design read, of {strangers.total()}", strangers["read"], 0)
    every += strangers
    yield Figure(f"wrong, of all {every.total()}", every["wrong"], 0)
