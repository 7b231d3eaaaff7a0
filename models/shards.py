"""The four kinds of training scene, which are drawn and stored a thousand at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

import cv2

from models.generator.boards import draw_board
from models.generator.materials import Materials
from models.generator.scenes import Scene, draw_close_up, draw_faces, draw_scene
from models.generator.subjects import BACK, mismatched

SCENES_A_SHARD = 1000


def _scenes(rng: Random, materials: Materials) -> Iterator[Scene]:
    while True:
        (count,) = rng.choices([0, 1, 2, 3], [26, 58, 14, 2])
        # A back is the card that is likeliest to pass for an empty box.
        subjects = [BACK if rng.random() < 0.08 else mismatched(rng) for _ in range(count)]
        yield draw_scene(rng, materials, subjects, cut_off=count == 1 and rng.random() < 0.22)


def _close_ups(rng: Random, materials: Materials) -> Iterator[Scene]:
    """Each has letters and pips of its own."""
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
            # The hardest pairs lie about 10 mm apart.
            yield draw_close_up(rng, chosen, faces, rng.choice([None, rng.uniform(7.5, 13)]))


def _boards(rng: Random, materials: Materials) -> Iterator[Scene]:
    while True:
        subjects = [each for _ in range(14) if not (each := mismatched(rng)).is_back][:9]
        back, *faces = draw_faces(rng, materials, [BACK, *subjects])
        cards = list(zip(subjects, faces, strict=True))
        for _ in range(4):
            yield draw_board(rng, rng.sample(cards, len(cards)), back)


KINDS: dict[str, tuple[Callable[[Random, Materials], Iterator[Scene]], int]] = {
    "scenes": (_scenes, 24),
    "close-ups": (_close_ups, 55),
    "heaps": (_heaps, 70),
    "boards": (_boards, 13),
}
"""How each kind is drawn, and how many shards of it are."""
