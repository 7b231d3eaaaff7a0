"""Hard generated pictures, with a seed and fonts that training never saw."""

from collections import Counter
from random import Random

from models.generator.materials import load_materials
from models.trials import hard_scenes
from tests.benchmarks.figures import Figure
from zotak_pi.vision.recogniser import Recogniser

COUNT = 20_000


def measure():
    recogniser, counts, read, wrong = Recogniser(), Counter(), Counter(), 0
    empty = Counter()
    for kind, scene in hard_scenes(Random("benchmark"), load_materials(held_out=True), COUNT):
        reading, subjects = recogniser.read(scene.picture), scene.subjects
        card = reading.card
        empty[bool(subjects)] += reading.sight == "empty"
        counts[kind] += 1
        read[kind] += bool(card)
        wrong += bool(card) and str(card) not in [each.rank + each.suit for each in subjects]
    for kind, count in sorted(counts.items()):
        yield Figure(f"{kind}: read, of {count}", read[kind])
    yield Figure(f"no card: read as empty, of {counts['no card']}", empty[False])
    yield Figure(f"any card: read as empty, of {COUNT - counts['no card']}", empty[True])
    yield Figure(f"named a card that is not there, of {COUNT}", wrong, 0)
