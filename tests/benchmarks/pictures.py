"""Hard generated pictures, with a seed and fonts that training never saw."""

from collections import Counter
from random import Random

from models.generator.materials import load_materials
from models.generator.scenes import draw_scene
from models.generator.subjects import BACK, JOKER, Subject, true_card
from tests.benchmarks.figures import Figure
from zotak_pi.game.cards import DECK
from zotak_pi.vision.answers import COURT, PICTURE
from zotak_pi.vision.recogniser import Recogniser

COUNT = 20_000


def hard_pictures(seed, count):
    rng, materials = Random(seed), load_materials(held_out=True)
    for _ in range(count):
        card, other = rng.sample(DECK, 2)
        plain = true_card(card)
        kinds = {
            "two-colour cards": [plain],
            "four-colour cards": [true_card(card, four_colour=True)],
            "cards with a picture for pips": [Subject(card.rank, card.suit, plain.ink, PICTURE)],
            "foreign courts": [
                Subject(
                    suit=card.suit, ink=plain.ink, body=COURT, shape=card.suit, body_ink=plain.ink
                )
            ],
            "backs and other games": [BACK],
            "jokers": [JOKER],
            "two cards": [plain, true_card(other)],
            "no card": [],
        }
        (kind,) = rng.choices(list(kinds), [62, 10, 4, 4, 5, 3, 7, 5])
        yield kind, kinds[kind], draw_scene(rng, materials, kinds[kind])


def measure():
    recogniser, counts, read, wrong = Recogniser(), Counter(), Counter(), 0
    for kind, subjects, scene in hard_pictures("benchmark", COUNT):
        card = recogniser.read(scene.picture).card
        counts[kind] += 1
        read[kind] += bool(card)
        wrong += bool(card) and str(card) not in [each.rank + each.suit for each in subjects]
    for kind, count in sorted(counts.items()):
        yield Figure(f"{kind}: read, of {count}", read[kind])
    yield Figure(f"named a card that is not there, of {COUNT}", wrong, 0)
