"""The kinds of training scene, which are drawn and stored a thousand at a time."""

import itertools
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import cv2

from models.generator import distractions, sheets
from models.generator.boards import draw_board
from models.generator.materials import Materials
from models.generator.piles import draw_pile
from models.generator.scenes import Scene, draw_close_up, draw_faces, draw_scene
from models.generator.subjects import (
    BACK,
    ORNATE_BACK,
    mismatched,
    mismatched_face,
    ornate_ace,
    true_card,
)
from models.generator.tabletop import PrintedCard
from models.generator.untidy_boards import draw_untidy_board
from models.trials import hard_scenes

SCENES_A_SHARD = 1000


def generate(materials: Materials, shard: Path) -> None:
    """Draw and write one shard. The file's name is its seed, and its suffix is its kind."""
    draw, _ = KINDS[shard.suffix.lstrip(".")]
    scenes = list(itertools.islice(draw(Random(shard.name), materials), SCENES_A_SHARD))
    unfinished = shard.with_name(f"{shard.name}.new")
    unfinished.write_bytes(pickle.dumps(scenes))
    unfinished.replace(shard)


def load(shard: Path) -> list[Scene]:
    return list(pickle.loads(shard.read_bytes()))


def _scenes(rng: Random, materials: Materials) -> Iterator[Scene]:
    while True:
        (count,) = rng.choices([0, 1, 2, 3], [26, 58, 14, 2])
        # A back is the card that is likeliest to pass for an empty box.
        subjects = [BACK if rng.random() < 0.08 else mismatched(rng) for _ in range(count)]
        yield draw_scene(rng, materials, subjects, cut_off=count == 1 and rng.random() < 0.22)


def _close_ups(rng: Random, materials: Materials) -> Iterator[Scene]:
    """Each card has its own letters and pips, so that the classifiers see many designs."""
    while True:
        subject = mismatched(rng)
        if not subject.is_back and rng.random() < 0.1:
            subject = replace(subject, rank="Q")
        yield draw_close_up(rng, [subject], draw_faces(rng, materials, [subject]))


def _heaps(rng: Random, materials: Materials) -> Iterator[Scene]:
    """Drawing a face takes longer than laying it, so each is laid several times."""
    while True:
        subjects = [mismatched(rng) for _ in range(3)]
        printed = draw_faces(rng, materials, subjects)
        if rng.random() < 0.12:
            ink, width_px = (rng.randrange(110),) * 3, rng.randint(2, 8)
            for face in printed:
                cv2.rectangle(face, (0, 0), face.shape[1::-1], ink, width_px)
        cards = list(zip(subjects, printed, strict=True))
        for count in rng.choices([1, 2, 3], [36, 62, 2], k=8):
            chosen, faces = zip(*rng.sample(cards, count), strict=True)
            yield draw_close_up(rng, chosen, faces)


def _boards(rng: Random, materials: Materials) -> Iterator[Scene]:
    while True:
        subjects = [each for _ in range(14) if not (each := mismatched(rng)).is_back][:9]
        back, *faces = draw_faces(rng, materials, [BACK, *subjects])
        cards = list(zip(subjects, faces, strict=True))
        for _ in range(4):
            yield draw_board(rng, rng.sample(cards, len(cards)), back)


def _aces(rng: Random, materials: Materials) -> Iterator[Scene]:
    """An ornate ace's two ends differ, as a heap's do, so it is shown both alone and on a heap."""
    while True:
        subjects = [ornate_ace(rng), mismatched(rng)]
        faces = draw_faces(rng, materials, subjects)
        for count in (1, rng.choice([1, 2])):
            yield draw_close_up(rng, subjects[:count], faces[:count])


def _piles(rng: Random, materials: Materials) -> Iterator[Scene]:
    """The same backs and faces also lie alone, so that no design by itself means several cards."""
    while True:
        *faces, back = _deck(rng, materials, faces=2)
        for top in rng.choices([*faces, back], [9, 9, 2], k=4):
            yield draw_pile(rng, materials, top, back)
        subject, face = rng.choice([*faces, back, back])
        yield draw_scene(rng, materials, [subject], [face])


def _distracting(
    draw: Callable[[Random, Materials, Sequence[PrintedCard]], Scene],
    shares: tuple[int, int, int],
    rng: Random,
    materials: Materials,
) -> Iterator[Scene]:
    """`shares` says how many scenes in a hundred have no card, one card and two."""
    while True:
        *faces, back = _deck(rng, materials, faces=3)
        for count in rng.choices([0, 1, 2], shares, k=10):
            cards = [back if rng.random() < 0.1 else face for face in rng.sample(faces, count)]
            yield draw(rng, materials, cards)


def _pairs_of_scenes(
    draw: Callable[[Random, Materials, PrintedCard, PrintedCard | None], Iterator[Scene]],
    rng: Random,
    materials: Materials,
) -> Iterator[Scene]:
    while True:
        *faces, back = _deck(rng, materials, faces=3)
        for _ in range(8):
            top, other = rng.sample(faces, 2)
            (under,) = rng.choices([None, other, back], [20, 40, 40])
            yield from draw(rng, materials, top, under)


def _untidy_boards(rng: Random, materials: Materials) -> Iterator[Scene]:
    while True:
        *faces, back = _deck(rng, materials, faces=7)
        for _ in range(4):
            yield draw_untidy_board(rng, materials, rng.sample(faces, len(faces)), back)


def _true_cards(rng: Random, materials: Materials) -> Iterator[Scene]:
    return (scene for _, scene in hard_scenes(rng, materials, SCENES_A_SHARD))


def _drawn_decks(rng: Random, materials: Materials) -> Iterator[Scene]:
    """Cards of other makers' decks, of which one in five lies on another."""
    decks = [list(sheets.load_faces(name).items()) for name in sheets.HELD_OUT]
    while True:
        cards, faces = zip(*rng.sample(rng.choice(decks), rng.choice([1, 1, 1, 1, 2])), strict=True)
        yield draw_scene(rng, materials, list(map(true_card, cards)), faces)


def _deck(rng: Random, materials: Materials, faces: int) -> list[PrintedCard]:
    """This many faces of one deck, and then its back."""
    subjects = [
        ornate_ace(rng) if rng.random() < 0.08 else mismatched_face(rng) for _ in range(faces)
    ]
    subjects.append(ORNATE_BACK if rng.random() < 0.85 else BACK)
    return list(zip(subjects, draw_faces(rng, materials, subjects), strict=True))


KINDS: dict[str, tuple[Callable[[Random, Materials], Iterator[Scene]], int]] = {
    "scenes": (_scenes, 24),
    "close-ups": (_close_ups, 55),
    "heaps": (_heaps, 70),
    "boards": (_boards, 13),
    "print": (partial(_distracting, distractions.draw_on_print, (14, 56, 30)), 12),
    "fingers": (partial(_distracting, distractions.draw_under_fingers, (12, 58, 30)), 5),
    "edges": (partial(_distracting, distractions.draw_at_the_edge, (0, 65, 35)), 4),
    "chips": (partial(_distracting, distractions.draw_with_chips, (50, 32, 18)), 4),
    "piles": (_piles, 9),
    "look-alikes": (partial(_pairs_of_scenes, distractions.draw_alone_and_on_another), 40),
    "printed-boxes": (partial(_pairs_of_scenes, distractions.draw_in_a_printed_box), 20),
    "crosses": (partial(_pairs_of_scenes, distractions.draw_alone_and_crossed), 12),
    "layouts": (partial(_pairs_of_scenes, distractions.draw_on_a_layout), 14),
    "aces": (_aces, 8),
    "untidy-boards": (_untidy_boards, 7),
    "side-by-side": (partial(_distracting, distractions.draw_side_by_side, (0, 0, 100)), 3),
    "true-cards": (_true_cards, 0),
    "drawn-decks": (_drawn_decks, 0),
}
"""How each kind is drawn, and how many shards of it the networks train on."""
HARD_BOXES = ("print", "fingers", "edges", "chips", "piles")
"""The kinds of scene that make it hard to say how many cards lie in a box."""
