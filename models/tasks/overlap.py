"""The examples and the loss of the overlap network, which looks for a second card under one."""

from dataclasses import replace
from random import Random
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from models.generator.paint import any_colour, noise
from models.generator.scenes import Scene
from models.generator.tabletop import LEAST_OF_THE_REST
from models.networks import Overlap
from models.tasks.examples import Examples, misplaced
from zotak_pi.vision import networks
from zotak_pi.vision.detect import neighbourhood
from zotak_pi.vision.geometry import UNIT_SQUARE, Quad, half_turn, project, sides_px
from zotak_pi.vision.images import Photo, Picture

SMALL_NEIGHBOURHOOD = replace(networks.NEIGHBOURHOOD, width_px=48, height_px=60)


def examples(rng: Random, scene: Scene) -> Examples:
    shows_only_a_corner = scene.is_cut_off and not scene.is_partly_hidden
    if shows_only_a_corner or not scene.subjects:
        return
    picture, heap = scene.picture, scene.quads if scene.overlapping else scene.quads[:1]
    if rng.random() < 0.07:
        _draw_rim(rng, picture, heap[0])
    if rng.random() < 0.3:
        picture, heap = _trimmed(rng, picture, heap)
    photo = Photo(picture)
    # The framer has to guess the corners that it cannot see, so it is less exact on those cards.
    errors = [0.012, 0.025, 0.05] if scene.is_partly_hidden else [0.006, 0.012, 0.025]
    quad = misplaced(rng, _as_framed(rng, heap), rng.choice(errors))
    target = np.append(len(heap) > 1, _marks(photo, heap, quad))
    yield neighbourhood(photo, quad) * np.float32(rng.uniform(0.8, 1.2)), target


def _draw_rim(rng: Random, picture: Picture, quad: Quad) -> None:
    """Draw a sleeve, a dark border or a hard shadow, which separates a card from one below."""
    width, shift = rng.uniform(0.015, 0.07), noise(rng, 2, 1)[0, :, 0].clip(-1, 1)
    outer = project((UNIT_SQUARE * 2 - 1 + shift / 2) * width + UNIT_SQUARE, UNIT_SQUARE, quad)
    colour = np.multiply(any_colour(rng), rng.choice([0.2, 0.4, 1])).tolist()
    rings = [corners.round().astype(np.int32) for corners in (outer, quad)]
    cv2.fillPoly(picture, rings, colour, cv2.LINE_AA)


def _trimmed(rng: Random, picture: Picture, heap: Any) -> tuple[Picture, Any]:
    """Cut the picture closer to the top card, unless that would hide the card under it."""
    size = np.array(picture.shape[1::-1])
    room = noise(rng, 2, 2)[..., 0] ** 2 * sides_px(heap[0])[1] * 0.15
    start = (heap[0].min(axis=0) - room[0]).clip(0, size).astype(int)
    end = (heap[0].max(axis=0) + room[1]).clip(0, size).astype(int)
    frame = (UNIT_SQUARE * (end - start) + start).astype(np.float32)
    for under in heap[1:2]:
        kept, covered = (cv2.intersectConvexConvex(under, each)[0] for each in (frame, heap[0]))
        if kept - covered < 2 * LEAST_OF_THE_REST * cv2.contourArea(under):
            return picture, heap
    moved = [(quad - start).astype(np.float32) for quad in heap]
    return picture[start[1] : end[1], start[0] : end[0]], moved


def _as_framed(rng: Random, heap: Any) -> Quad:
    """The framer may settle on the top card, on the one below, or on the two as one."""
    if len(heap) == 1 or rng.random() < 0.45:
        return np.asarray(heap[0])
    corners = project(np.vstack(heap[:2]), heap[0], UNIT_SQUARE)
    both = project(
        UNIT_SQUARE * np.ptp(corners, axis=0) + corners.min(axis=0), UNIT_SQUARE, heap[0]
    )
    under = min(heap[1], half_turn(heap[1]), key=lambda quad: np.abs(quad - heap[0]).sum())
    share = min(rng.uniform(0, 1.6), 1)
    return np.asarray(heap[0] + (rng.choice([both, both, under]) - heap[0]) * share, np.float32)


def _marks(photo: Photo, heap: Any, framed: Quad) -> NDArray[Any]:
    """Return how much of each cell shows the top card, and how much shows a card under it."""
    crop, (end, columns) = SMALL_NEIGHBOURHOOD, Overlap.CELLS
    shown = np.zeros((crop.height_px, crop.width_px, 2), np.float32)
    # A lower card often shows as a thin strip, so a third of a cell counts as all of it.
    for at, quad in reversed(list(enumerate(heap))):
        outline = project(quad, crop.corners(framed), crop.pixel_corners).clip(-999, 999)
        cv2.fillConvexPoly(shown, outline.round().astype(np.int32), (0, 3) if at else (1, 0))
    rows = networks.NEIGHBOURHOOD.height_px * end // Overlap.END_PX
    in_picture = cv2.copyTo(shown, photo.covers(crop, framed))
    marks = cv2.resize(in_picture, (columns, rows), interpolation=cv2.INTER_AREA).clip(max=1)
    return np.stack([marks[:end], marks[::-1, ::-1][:end]]).transpose(0, 3, 1, 2)


def loss(output: Tensor, target: Tensor) -> Tensor:
    cross_entropy = functional.binary_cross_entropy_with_logits
    return cross_entropy(output[:, 0], target[:, 0]) + 10 * cross_entropy(
        output[:, 1:], target[:, 1:]
    )
