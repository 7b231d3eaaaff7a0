"""Scenes of ordinary cards, and of things that must not be named, for fitting and measuring."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from models.generator.materials import Materials
from models.generator.scenes import Scene, draw_scene
from models.generator.subjects import BACK, JOKER, Subject, true_card
from zotak_pi.game.cards import DECK, Card
from zotak_pi.vision.networks import COURT, FOREIGN, NOTHING, PICTURE


def hard_scenes(rng: Random, materials: Materials, count: int) -> Iterator[tuple[str, Scene]]:
    """Yield each scene with the name of its kind."""
    for _ in range(count):
        card, other = rng.sample(DECK, 2)
        plain = true_card(card)
        kinds: dict[str, tuple[int, list[Subject]]] = {
            "two-colour cards": (60, [plain]),
            "four-colour cards": (10, [true_card(card, four_colour=True)]),
            "cards with a picture for pips": (4, [replace(plain, body=PICTURE, shape=NOTHING)]),
            "ornate aces": (2, [replace(true_card(Card("A", card.suit)), is_ornate=True)]),
            "foreign courts": (4, [replace(plain, rank=FOREIGN, body=COURT)]),
            "foreign suits": (2, [replace(plain, suit=FOREIGN, shape=FOREIGN)]),
            "backs and other games": (5, [BACK]),
            "jokers": (3, [JOKER]),
            "two cards": (7, [plain, true_card(other)]),
            "no card": (5, []),
        }
        (kind,) = rng.choices(list(kinds), [share for share, _ in kinds.values()])
        yield kind, draw_scene(rng, materials, kinds[kind][1])
