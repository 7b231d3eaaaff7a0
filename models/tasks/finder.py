"""The examples and the loss of the finder, which says roughly where each card lies."""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from models.generator.paint import noise
from models.generator.scenes import Scene
from models.tasks.examples import ENOUGH_SHOWN, IGNORED, Examples
from zotak_pi.vision import geometry, images, networks
from zotak_pi.vision.geometry import UNIT_SQUARE, Quad, project
from zotak_pi.vision.images import Photo
from zotak_pi.vision.networks import CELL_PX

# A target's channels say whether a card's middle is here, its box (six), whether it is overlapped,
# whether it is face down, whether any part of a card is here, and how much the cell's box counts.
MIDDLE, BOX, FLAGS, PART, WEIGHT = 0, slice(1, 7), slice(7, 9), 9, 10
CELLS_OF_A_CARD = 3


class _Card(NamedTuple):
    quad: Quad
    is_hidden: bool
    """Whether too little of it shows for it to be outlined."""
    is_overlapped: int
    is_face_down: int


def examples(rng: Random, scene: Scene) -> Examples:
    photo = Photo(scene.picture)
    for _ in range(2):
        window, cards = _on_board(rng, scene) if scene.shown else _in_box(rng, photo, scene)
        yield _example(photo, window, cards)


def _in_box(rng: Random, photo: Photo, scene: Scene) -> tuple[Quad, list[_Card]]:
    square = geometry.square_around(
        photo.square.mean(axis=0) + noise(rng, 2, 1)[0, :, 0] * photo.width_px * 0.02,
        max(photo.width_px, photo.height_px) * rng.choice([1, rng.uniform(0.95, 1.2)]),
    )
    is_heap = scene.overlapping
    cards = [
        _Card(quad, scene.is_cut_off or _is_covered(quad, scene.quads[:at]), is_heap, each.is_back)
        for at, (each, quad) in enumerate(zip(scene.subjects, scene.quads, strict=False))
    ]
    return np.roll(square, rng.randrange(4), axis=0), cards


def _is_covered(quad: Quad, above: Sequence[Quad]) -> bool:
    covered = sum(cv2.intersectConvexConvex(quad, each)[0] for each in above)
    return bool(covered > (1 - ENOUGH_SHOWN) * cv2.contourArea(quad))


def _on_board(rng: Random, scene: Scene) -> tuple[Quad, list[_Card]]:
    """The finder takes a picture of any size, so it trains on a few cards at a time."""
    near = rng.choice(scene.quads)
    card_px = geometry.sides_px(near)[1]
    shown_px = 2 ** rng.triangular(4.8, 6.9, 6)
    centre = near.mean(axis=0) + noise(rng, 2, 1)[0, :, 0] * (0.5, 0.25) * card_px
    size = np.full(2, networks.SCENE.width_px * card_px / shown_px)
    turn = rng.choice([0, 0, 2, 2, 2, 1]) * np.pi / 2 + rng.gauss(0, 0.06)
    cards = [
        _Card(quad, shown < ENOUGH_SHOWN, IGNORED, subject.is_back)
        for subject, quad, shown in zip(scene.subjects, scene.quads, scene.shown, strict=False)
        if shown > 0.1
    ]
    return geometry.box(centre, size, np.pi / 2 + turn), cards


def _example(photo: Photo, window: Quad, cards: list[_Card]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the crop of this window, with its target. The first card is the top one."""
    grid = np.array([networks.SCENE.width_px, networks.SCENE.height_px]) // CELL_PX
    cells = np.dstack(np.meshgrid(*(np.arange(count) + 0.5 for count in grid)))
    target = np.zeros((WEIGHT + 1, *cells.shape[:2]), np.float32)
    for card in reversed(cards):
        quad = (project(card.quad, window, UNIT_SQUARE) * grid).astype(np.float32)
        is_outside = bool(np.any(np.abs(quad.mean(axis=0) / grid - 0.5) > 0.5))
        _mark_card(target, cells, card._replace(quad=quad, is_hidden=card.is_hidden or is_outside))
    # A card cannot be seen where it runs off the picture.
    centres = project(cells.reshape(-1, 2) / grid, UNIT_SQUARE, window)
    inside = (centres > 0) & (centres < (photo.width_px, photo.height_px))
    target[PART] *= inside.all(axis=1).reshape(cells.shape[:2])
    return images.standardise(photo.cut(networks.SCENE, window)), target


def _mark_card(target: NDArray[Any], cells: NDArray[Any], card: _Card) -> None:
    quad = card.quad
    on_card = project(cells.reshape(-1, 2), quad, UNIT_SQUARE).reshape(cells.shape)
    off_centre = np.abs(on_card - 0.5).max(axis=2)
    is_on = off_centre < 0.5
    target[PART, is_on] = 1
    target[MIDDLE, is_on & (target[MIDDLE] != 1)] = IGNORED
    if card.is_hidden:
        return
    middle = off_centre <= max(off_centre.min(), 0.3)
    width, height = geometry.sides_px(quad)
    down = quad[2] + quad[3] - quad[0] - quad[1]
    # The target is twice the angle, so that a half turn does not change it.
    doubled = 2 * np.arctan2(down[1], down[0])
    target[MIDDLE, middle] = 1
    target[1:3, middle] = (quad.mean(axis=0) - cells[middle]).T
    box = (np.log(width) - 1, np.log(height) - 1, np.cos(doubled), np.sin(doubled))
    flags = (card.is_overlapped, card.is_face_down)
    target[3:, middle] = np.array([*box, *flags, 1, 1 / middle.sum()])[:, None]


def loss(output: Tensor, target: Tensor) -> Tensor:
    weight = target[:, WEIGHT]
    presence = _cross_entropy(output[:, MIDDLE], target[:, MIDDLE], 0.12 + weight)
    error = functional.smooth_l1_loss(output[:, BOX], target[:, BOX], reduction="none", beta=0.05)
    place, size, angle = (pair.sum(dim=1) for pair in error.split(2, dim=1))
    boxes = ((0.8 * place + 2 * size + 1.5 * angle) * weight).sum()
    flags = _cross_entropy(output[:, FLAGS], target[:, FLAGS], weight[:, None])
    parts = _cross_entropy(output[:, PART], target[:, PART], 0.1)

    # A few cells show that a box is not empty, so the last of the highest few has its own loss.
    deciding = output[:, PART].flatten(1).topk(CELLS_OF_A_CARD).values[:, -1]
    cells = target[:, PART].sum(dim=(1, 2))
    emptiness = _cross_entropy(
        deciding, cells.clamp(max=1), (cells == 0) | (cells > CELLS_OF_A_CARD)
    )
    return (presence + boxes + flags + parts + emptiness) / len(output)


def _cross_entropy(log_odds: Tensor, truth: Tensor, weight: Tensor | float) -> Tensor:
    each = functional.binary_cross_entropy_with_logits(
        log_odds, truth.clamp(min=0), reduction="none"
    )
    return (each * weight * (truth != IGNORED)).sum()
