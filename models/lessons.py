"""For each network: how a scene becomes examples, and how its answers are scored."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any, TypeAlias

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from models import networks
from models.generator.paint import noise
from models.generator.scenes import Scene
from models.generator.subjects import Subject
from zotak_pi.vision import answers, views
from zotak_pi.vision.answers import CORNER_UNIT, FINDER_CELLS
from zotak_pi.vision.views import UNIT_SQUARE, Cutout, Photo, Quad, half_turn, project

Examples: TypeAlias = Iterator[tuple[NDArray[Any], NDArray[Any]]]
IGNORED = -100
_CELLS = np.dstack(np.meshgrid(*[np.arange(FINDER_CELLS) + 0.5] * 2))


@dataclass(frozen=True)
class Lesson:
    network: Callable[[], nn.Module]
    examples: Callable[[Random, Scene], Examples]
    loss: Callable[[Tensor, Tensor], Tensor]
    steps: int
    close_ups: int = 0
    """How often it is shown each close-up, for once that it is shown each other scene."""


def _misplaced(rng: Random, quad: Quad, error: float) -> Quad:
    return project(UNIT_SQUARE + noise(rng, 2, 4)[..., 0] * error, UNIT_SQUARE, quad)


def _finder_examples(rng: Random, scene: Scene) -> Examples:
    photo = Photo(scene.picture)
    for _ in range(2):
        square = views.square_around(
            photo.square.mean(axis=0) + noise(rng, 2, 1)[0, :, 0] * photo.width_px * 0.02,
            max(photo.width_px, photo.height_px) * rng.choice([1, rng.uniform(0.95, 1.2)]),
        )
        square = np.roll(square, rng.randrange(4), axis=0)
        # The channels say whether a card's middle is here, its box (six), whether it is
        # overlapped, whether any part of a card is here, and how much the cell's box counts.
        target = np.zeros((10, FINDER_CELLS, FINDER_CELLS), np.float32)
        for at, quad in reversed(list(enumerate(scene.quads[: len(scene.subjects)]))):
            in_cells = project(quad, square, UNIT_SQUARE) * FINDER_CELLS
            _mark_card(target, in_cells, hidden=scene.is_cut_off or (at > 0 and scene.overlapping))
        target[7] = scene.overlapping
        # A card cannot be seen where it runs off the picture.
        centres = project(_CELLS.reshape(-1, 2) / FINDER_CELLS, UNIT_SQUARE, square)
        inside = (centres > 0) & (centres < (photo.width_px, photo.height_px))
        target[8] *= inside.all(axis=1).reshape(FINDER_CELLS, FINDER_CELLS)
        yield views.standardise(photo.cut(views.SCENE, square)), target


def _mark_card(target: NDArray[Any], quad: Quad, *, hidden: bool) -> None:
    on_card = project(_CELLS.reshape(-1, 2), quad, UNIT_SQUARE).reshape(_CELLS.shape)
    off_centre = np.abs(on_card - 0.5).max(axis=2)
    target[0, off_centre < 0.5] = IGNORED
    target[8, off_centre < 0.5] = 1
    if hidden:
        return
    middle = off_centre <= max(off_centre.min(), 0.3)
    width, height = views.sides_px(quad)
    down = quad[2] + quad[3] - quad[0] - quad[1]
    # A card looks the same after a half turn, and so does twice its angle.
    doubled = 2 * np.arctan2(down[1], down[0])
    target[0, middle] = 1
    target[1:3, middle] = (quad.mean(axis=0) - _CELLS[middle]).T
    box = (np.log(width) - 1, np.log(height) - 1, np.cos(doubled), np.sin(doubled))
    target[3:, middle] = np.array([*box, 0, 1, 1 / middle.sum()])[:, None]


def _finder_loss(output: Tensor, target: Tensor) -> Tensor:
    present, weight = target[:, 0], target[:, 9]
    presence = functional.binary_cross_entropy_with_logits(
        output[:, 0], present.clamp(min=0), (present != IGNORED) * (0.12 + weight), reduction="sum"
    )
    error = functional.smooth_l1_loss(output[:, 1:7], target[:, 1:7], reduction="none", beta=0.05)
    importance = torch.tensor([0.8, 0.8, 2, 2, 1.5, 1.5])[:, None, None]
    overlap = functional.binary_cross_entropy_with_logits(
        output[:, 7], target[:, 7], weight, reduction="sum"
    )
    parts = functional.binary_cross_entropy_with_logits(output[:, 8], target[:, 8], reduction="sum")
    boxes = ((error * importance).sum(dim=1) * weight).sum()
    return (presence + overlap + 0.05 * parts + boxes) / len(output)


def _framer_examples(rng: Random, scene: Scene) -> Examples:
    if scene.is_cut_off:
        return
    photo = Photo(scene.picture)
    contents = answers.SEVERAL_CARDS if scene.overlapping else answers.ONE_CARD
    label = answers.CONTENTS.index(contents if scene.subjects else answers.NOTHING)
    top, *others = scene.quads
    for quad in (top, half_turn(top)):
        if rng.random() < 0.45:
            guess = _misplaced(rng, quad, rng.uniform(0.005, 0.04))
        else:
            guess = _rough_box(rng, quad, rng.choice([0.6, 1, 1.7]))
        if not scene.subjects:  # the box, which is larger than a card, is what looks like one
            guess = project((UNIT_SQUARE - 0.5) * rng.uniform(1, 1.4) + 0.5, UNIT_SQUARE, guess)
        error = (project(quad, guess, UNIT_SQUARE) - UNIT_SQUARE) / CORNER_UNIT
        yield _framer_example(photo, guess, scene, [*error.flat, label, 1 if scene.subjects else 0])
    # Without these it would take any busy patch beside a card for another card.
    if rng.random() < 0.2 and (stray := _box_on_nothing(rng, photo, scene)) is not None:
        nothing = answers.CONTENTS.index(answers.NOTHING)
        yield _framer_example(photo, stray, scene, [*[0] * 8, nothing, 0])
    if scene.overlapping:
        # The finder may put one box round the whole heap, or on the card underneath.
        heap = cv2.boxPoints(cv2.minAreaRect(np.vstack(scene.quads[:2]))).astype(np.float32)
        guess = np.roll(rng.choice([heap, heap, others[0]]), rng.randrange(4), axis=0)
        yield _framer_example(photo, _misplaced(rng, guess, 0.04), scene, [*[0] * 8, label, 0])


def _box_on_nothing(rng: Random, photo: Photo, scene: Scene) -> Quad | None:
    centre = np.array([rng.random() * photo.width_px, rng.random() * photo.height_px])
    size = np.array([0.7, 1]) * views.sides_px(scene.quads[0])[1] * 2 ** rng.uniform(-1.2, 1)
    box = views.box(centre, size, rng.uniform(0, np.pi))
    covered = sum(cv2.intersectConvexConvex(box, quad)[0] for quad in scene.quads)
    return box if covered < 0.15 * size.prod() else None


def _framer_example(
    photo: Photo, guess: Quad, scene: Scene, target: list[float]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The target is the corners' errors, the contents, and whether the corners count."""
    rows, columns = networks.Framer.CELLS
    shown, window = np.zeros((rows * 8, columns * 8), np.float32), views.SURROUNDINGS.corners(guess)
    for at, quad in reversed(list(enumerate(scene.quads if scene.overlapping else []))):
        outline = project(quad, window, UNIT_SQUARE) * shown.shape[::-1]
        cv2.fillConvexPoly(shown, outline.clip(-999, 999).astype(np.int32), (float(at > 0),))
    marks = (cv2.resize(shown, (columns, rows), interpolation=cv2.INTER_AREA) * 3).clip(max=1)
    return views.standardise(photo.cut(views.SURROUNDINGS, guess)), np.append(target, marks)


def _rough_box(rng: Random, quad: Quad, roughness: float) -> Quad:
    """A rectangle about as far from the card as the finder's boxes are."""
    size = np.array(views.sides_px(quad))
    down = quad[2] + quad[3] - quad[0] - quad[1]
    slips = noise(rng, 6, 1)[0, :, 0] * roughness
    return views.box(
        centre=quad.mean(axis=0) + slips[:2] * size[1] * 0.035,
        size=size * np.exp(slips[2:4] * 0.05 + slips[4] * 0.05),
        down=np.arctan2(down[1], down[0]) + slips[5] * 0.09,
    )


def _framer_loss(output: Tensor, target: Tensor) -> Tensor:
    label = target[:, 8].long()
    weight = torch.tensor([1, 0.6, 0])[label] * target[:, 9]
    error = functional.smooth_l1_loss(output[:, :8], target[:, :8], reduction="none", beta=0.05)
    contents = functional.cross_entropy(output[:, 8:11], label)
    marks = functional.binary_cross_entropy_with_logits(output[:, 11:], target[:, 10:])
    return 3 * (error.mean(dim=1) * weight).mean() + 2 * contents + 6 * marks


def _cuts(rng: Random, scene: Scene, cutout: Cutout) -> Iterator[tuple[NDArray[Any], bool]]:
    """The top card both ways up, each with whether it has kept its colour."""
    photo = Photo(scene.picture)
    for quad in (scene.quads[0], half_turn(scene.quads[0])):
        error = rng.uniform(0.004, rng.choice([0.016, 0.016, 0.026]))
        cut = photo.cut(cutout, _misplaced(rng, quad, error))
        if not (in_colour := rng.random() > 0.04):
            cut = cv2.cvtColor(cv2.cvtColor(cut, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        yield views.whiten(cut) * np.float32(rng.uniform(0.8, 1.15)), in_colour


def _body_examples(rng: Random, scene: Scene) -> Examples:
    if scene.subjects and not scene.is_cut_off:
        subject = scene.subjects[0]
        labels = [answers.BODIES.index(subject.body), answers.SHAPES.index(subject.shape)]
        for cut, _ in _cuts(rng, scene, views.BODY):
            yield cut, np.array(labels)


def _index_examples(rng: Random, scene: Scene) -> Examples:
    if not scene.subjects or scene.is_cut_off:
        return
    shown = [scene.subjects[0], Subject() if scene.has_hidden_corner else scene.subjects[0]]
    for subject, (cut, in_colour) in zip(shown, _cuts(rng, scene, views.INDEX), strict=True):
        has_ink = in_colour and subject.rank != answers.NOTHING
        ink = answers.INKS.index(subject.ink) if has_ink else IGNORED
        rank, suit = answers.INDEX_RANKS.index(subject.rank), answers.SHAPES.index(subject.suit)
        yield cut, np.array([rank, suit, ink])
    if rng.random() < 0.05:
        # A card framed sideways shows its marks lying down, and they are no index.
        sideways = Photo(scene.picture).cut(views.INDEX, np.roll(scene.quads[0], 1, axis=0))
        nothing = answers.INDEX_RANKS.index(answers.NOTHING)
        yield views.whiten(sideways), np.array([nothing, IGNORED, IGNORED])


def _witness_loss(sizes: list[int], output: Tensor, target: Tensor) -> Tensor:
    losses = [
        functional.cross_entropy(scores, labels.long(), label_smoothing=0.002)
        for scores, labels in zip(output.split(sizes, dim=1), target.T, strict=True)
    ]
    return torch.stack(losses).sum()


_BODY = [len(answers.BODIES), len(answers.SHAPES)]
_INDEX = [len(answers.INDEX_RANKS), len(answers.SHAPES), len(answers.INKS)]
LESSONS = {
    "index": Lesson(
        partial(networks.index, sum(_INDEX)),
        _index_examples,
        partial(_witness_loss, _INDEX),
        steps=11_200,
        close_ups=3,
    ),
    "framer": Lesson(
        partial(networks.Framer, 11), _framer_examples, _framer_loss, steps=9_800, close_ups=3
    ),
    "body": Lesson(
        partial(networks.body, sum(_BODY)),
        _body_examples,
        partial(_witness_loss, _BODY),
        steps=5_000,
    ),
    "finder": Lesson(partial(networks.finder, 9), _finder_examples, _finder_loss, steps=4_500),
}
