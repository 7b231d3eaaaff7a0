"""The examples and the loss of the framer, which moves a rough rectangle onto a card's corners."""

from itertools import islice
from random import Random
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from models.generator.scenes import Scene, moved
from models.tasks.examples import ENOUGH_SHOWN, Examples, misplaced, rough_box
from zotak_pi.vision import geometry, images, networks
from zotak_pi.vision.geometry import UNIT_SQUARE, Quad, half_turn, project
from zotak_pi.vision.images import Photo
from zotak_pi.vision.networks import CONTENTS, CORNER_UNIT, FACE_DOWN, FACE_UP, NOTHING


def examples(rng: Random, scene: Scene) -> Examples:
    photo = Photo(scene.picture)
    if scene.is_cut_off:
        if scene.is_partly_hidden:
            yield from _mostly_outside(rng, photo, scene.quads[0])
        return
    if not scene.subjects:
        # An empty burn box looks like a slightly larger card, which the framer must reject.
        box = project((UNIT_SQUARE - 0.5) * rng.uniform(1, 1.4) + 0.5, UNIT_SQUARE, scene.quads[0])
        yield _example(photo, rough_box(rng, box, 1), NOTHING)
    # Of a heap only the top card is framed, but on a board every card is.
    shown = scene.shown or [1]
    for subject, quad, share in zip(scene.subjects, scene.quads, shown, strict=False):
        if share > ENOUGH_SHOWN:
            side = FACE_DOWN if subject.is_back else FACE_UP
            for turned in rng.sample([quad, half_turn(quad)], 1 if scene.shown else 2):
                yield _example(photo, _guess_at(rng, turned), side, turned)
    # Without examples of no card, it would take any busy patch beside a card for another card.
    strays = (_stray_box(rng, photo, scene) for _ in range(5))
    for stray in islice((box for box in strays if _is_on_bare_table(box, photo, scene)), 1):
        yield _example(photo, stray, NOTHING)
    if scene.overlapping and not scene.shown and not scene.subjects[0].is_back:
        # The finder may put one box round the whole heap, or on the card underneath.
        heap = cv2.boxPoints(cv2.minAreaRect(np.vstack(scene.quads[:2]))).astype(np.float32)
        # A box on a back must not be called face up, so a back underneath is not chosen.
        below = heap if scene.subjects[1].is_back else scene.quads[1]
        guess = np.roll(rng.choice([heap, heap, below]), rng.randrange(4), axis=0)
        yield _example(photo, misplaced(rng, guess, 0.04), FACE_UP)


def _guess_at(rng: Random, quad: Quad) -> Quad:
    if rng.random() < 0.45:
        return misplaced(rng, quad, rng.uniform(0.005, 0.04))
    return rough_box(rng, quad, rng.choice([0.6, 1, 1.7]))


def _mostly_outside(rng: Random, photo: Photo, card: Quad) -> Examples:
    """A card that is mostly outside the picture has no outline. It may be a neighbouring box's."""
    area, part = cv2.intersectConvexConvex(card, _frame(photo))
    if area < 0.45 * cv2.contourArea(card):
        around_part = cv2.boxPoints(cv2.minAreaRect(part)).astype(np.float32)
        for guess in (card, np.roll(around_part, rng.randrange(4), axis=0)):
            yield _example(photo, rough_box(rng, guess, 1.7), NOTHING)


def _stray_box(rng: Random, photo: Photo, scene: Scene) -> Quad:
    """Most lie against a card and are about its size, as the finder's mistakes do."""
    card = rng.choice(scene.quads)
    if rng.random() < 0.7:
        bearing, reach = rng.uniform(0, 2 * np.pi), rng.uniform(0.8, 1.4)
        degrees = rng.choice([rng.randrange(4) * 90 + rng.gauss(0, 8), rng.uniform(0, 360)])
        place = moved(card, reach * np.cos(bearing), reach * np.sin(bearing), degrees)
        return rough_box(rng, place, 2.5)
    centre = np.array([rng.random() * photo.width_px, rng.random() * photo.height_px])
    size = np.array([0.7, 1]) * geometry.sides_px(card)[1] * 2 ** rng.uniform(-1.2, 1)
    return geometry.box(centre, size, rng.uniform(0, np.pi))


def _is_on_bare_table(box: Quad, photo: Photo, scene: Scene) -> bool:
    area, (inside, _) = cv2.contourArea(box), cv2.intersectConvexConvex(box, _frame(photo))
    covered = sum(cv2.intersectConvexConvex(box, quad)[0] for quad in scene.quads)
    return bool(covered < 0.25 * area and inside > 0.6 * area)


def _frame(photo: Photo) -> Quad:
    return (UNIT_SQUARE * (photo.width_px, photo.height_px)).astype(np.float32)


def _example(
    photo: Photo, guess: Quad, contents: str, card: Quad | None = None
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The target is the corners' errors, the contents, and whether the corners count."""
    errors = project(guess if card is None else card, guess, UNIT_SQUARE) - UNIT_SQUARE
    target = [*(errors / CORNER_UNIT).flat, CONTENTS.index(contents), card is not None]
    return images.standardise(photo.cut(networks.SURROUNDINGS, guess)), np.array(target)


def loss(output: Tensor, target: Tensor) -> Tensor:
    error = functional.smooth_l1_loss(output[:, :8], target[:, :8], reduction="none", beta=0.05)
    contents = functional.cross_entropy(output[:, 8:], target[:, 8].long())
    return 3 * (error.mean(dim=1) * target[:, 9]).mean() + 1.5 * contents
