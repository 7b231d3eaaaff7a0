"""The examples and the loss of the framer, which moves a rough rectangle onto a card's corners."""

from random import Random
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from models.generator.scenes import Scene
from models.tasks.examples import ENOUGH_SHOWN, Examples, misplaced, rough_box
from zotak_pi.vision import geometry, images, networks
from zotak_pi.vision.geometry import UNIT_SQUARE, Quad, half_turn, project
from zotak_pi.vision.images import Photo
from zotak_pi.vision.networks import CONTENTS, CORNER_UNIT, FACE_DOWN, FACE_UP, NOTHING


def examples(rng: Random, scene: Scene) -> Examples:
    if scene.is_cut_off:
        return
    photo = Photo(scene.picture)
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
    if rng.random() < 0.3 and (stray := _box_on_nothing(rng, photo, scene)) is not None:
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


def _box_on_nothing(rng: Random, photo: Photo, scene: Scene) -> Quad | None:
    centre = np.array([rng.random() * photo.width_px, rng.random() * photo.height_px])
    size = np.array([0.7, 1]) * geometry.sides_px(scene.quads[0])[1] * 2 ** rng.uniform(-1.2, 1)
    box = geometry.box(centre, size, rng.uniform(0, np.pi))
    covered = sum(cv2.intersectConvexConvex(box, quad)[0] for quad in scene.quads)
    return box if covered < 0.15 * size.prod() else None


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
