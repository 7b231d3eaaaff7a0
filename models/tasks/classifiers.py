"""The examples and the loss of the two classifiers: the index network and the body network."""

from collections.abc import Iterator
from random import Random
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from models.generator.scenes import Scene
from models.generator.subjects import Subject
from models.tasks.examples import IGNORED, Examples, misplaced
from zotak_pi.vision import images, networks
from zotak_pi.vision.geometry import Crop, half_turn
from zotak_pi.vision.images import Photo

BODY = [len(networks.BODIES), len(networks.SHAPES)]
INDEX = [len(networks.INDEX_RANKS), len(networks.SHAPES), len(networks.INKS)]
"""The number of classes in each of a classifier's heads."""


def _cuts(rng: Random, scene: Scene, crop: Crop) -> Iterator[tuple[NDArray[Any], bool]]:
    """Yield a crop of the top card each way up, with whether that crop is still in colour."""
    photo = Photo(scene.picture)
    for quad in (scene.quads[0], half_turn(scene.quads[0])):
        error = rng.uniform(0.004, rng.choice([0.016, 0.016, 0.026]))
        cut = photo.cut(crop, misplaced(rng, quad, error))
        if not (in_colour := rng.random() > 0.04):
            cut = cv2.cvtColor(cv2.cvtColor(cut, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        yield images.whiten(cut) * np.float32(rng.uniform(0.8, 1.15)), in_colour


def _shows_a_whole_card(scene: Scene) -> bool:
    """Other scenes are left out, since a classifier would learn to guess the hidden marks."""
    return bool(scene.subjects) and not scene.is_cut_off and not scene.is_partly_hidden


def body_examples(rng: Random, scene: Scene) -> Examples:
    if _shows_a_whole_card(scene):
        subject = scene.subjects[0]
        labels = [networks.BODIES.index(subject.body), networks.SHAPES.index(subject.shape)]
        for cut, _ in _cuts(rng, scene, networks.BODY):
            yield cut, np.array(labels)


def index_examples(rng: Random, scene: Scene) -> Examples:
    if not _shows_a_whole_card(scene):
        return
    shown = [scene.subjects[0], Subject() if scene.has_hidden_corner else scene.subjects[0]]
    for subject, (cut, in_colour) in zip(shown, _cuts(rng, scene, networks.INDEX), strict=True):
        has_ink = in_colour and subject.rank != networks.NOTHING
        ink = networks.INKS.index(subject.ink) if has_ink else IGNORED
        rank, suit = networks.INDEX_RANKS.index(subject.rank), networks.SHAPES.index(subject.suit)
        yield cut, np.array([rank, suit, ink])
    if rng.random() < 0.05:
        # If a card is outlined sideways, its marks lie on their sides and must not be read.
        sideways = Photo(scene.picture).cut(networks.INDEX, np.roll(scene.quads[0], 1, axis=0))
        nothing = networks.INDEX_RANKS.index(networks.NOTHING)
        yield images.whiten(sideways), np.array([nothing, IGNORED, IGNORED])


def loss(sizes: list[int], output: Tensor, target: Tensor) -> Tensor:
    losses = [
        functional.cross_entropy(scores, labels.long(), label_smoothing=0.002)
        for scores, labels in zip(output.split(sizes, dim=1), target.T, strict=True)
    ]
    return torch.stack(losses).sum()
