from collections import Counter
from random import Random

import numpy as np

from models.generator.letterforms import DRAWN, draw_letter
from models.generator.pips import LAYOUTS
from models.generator.scenes import draw_scene
from models.generator.subjects import mismatched
from tests.models.materials import MATERIALS
from zotak_pi.game.cards import Card


def scenes(seed):
    rng = Random(seed)
    return [
        draw_scene(rng, MATERIALS, [mismatched(rng) for _ in range(at % 3)]).jpeg
        for at in range(45)
    ]


def test_a_seed_fixes_every_scene():
    assert scenes(1) == scenes(1) != scenes(2)


def test_every_layout_has_its_ranks_number_of_pips():
    assert all(
        len(set(layout)) == Card(rank, "s").points
        for rank, layouts in LAYOUTS.items()
        for layout in layouts
    )


def test_every_letterform_leaves_ink_and_paper():
    rng = Random(1)
    assert all(
        0.1 < np.mean(draw_letter(rng, letter, 0.12) > 127) < 0.8 for letter in DRAWN - {"1"}
    )


def test_no_classifier_can_learn_from_another():
    rng = Random(1)
    subjects = [mismatched(rng) for _ in range(20_000)]
    spades = [each for each in subjects if each.suit == "s"]
    assert 0.35 < Counter(each.ink for each in spades)["red"] / len(spades) < 0.48
    assert Counter(each.shape for each in spades)["s"] / len(spades) < 0.26
    assert np.mean([each.body == "5" for each in subjects if each.rank == "5"]) < 0.09
