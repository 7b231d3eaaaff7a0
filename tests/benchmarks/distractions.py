"""Generated scenes in which it is hard to count the cards, with a new seed and held-out fonts."""

from collections import Counter
from itertools import islice
from random import Random

from models.generator.materials import load_materials
from models.shards import HARD_BOXES, KINDS
from tests.benchmarks.figures import Figure
from zotak_pi.vision.recogniser import Recogniser

SCENES_A_KIND = 1000
MORE_KINDS = ("look-alikes", "printed-boxes", "crosses", "layouts", "side-by-side")


def measure():
    recogniser, materials = Recogniser(), load_materials(held_out=True)
    for kind in (*HARD_BOXES, *MORE_KINDS):
        draw, _ = KINDS[kind]
        sights = [Counter(), Counter(), Counter()]
        for scene in islice(draw(Random(f"benchmark {kind}"), materials), SCENES_A_KIND):
            sights[min(len(scene.subjects), 2)][recogniser.read(scene.picture).sight] += 1
        none, one, more = sights
        if none:
            yield Figure(f"{kind}, no card: read as several, of {none.total()}", none["several"])
        if one:
            yield Figure(f"{kind}, one card: read as several, of {one.total()}", one["several"])
            yield Figure(f"{kind}, one card: read as empty, of {one.total()}", one["empty"])
        yield Figure(f"{kind}, several: read as several, of {more.total()}", more["several"])
        yield Figure(f"{kind}, several: read as one card, of {more.total()}", more["card"], 0)
