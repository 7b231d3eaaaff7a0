"""Measures how unlike two pictures of print are, once light and focus are allowed for."""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from zotak_pi.vision.images import Picture

Marks: TypeAlias = NDArray[np.float32]
"""How much darker or lighter each pixel is than its surroundings, and how much redder."""
Misfit: TypeAlias = NDArray[np.float32]
"""For each pixel, the squared error that is left when one set of marks is fitted to another."""

_LIGHT_AND_RED = np.array([[0.3, 0.6, 0.1], [-0.2, -0.8, 1]], np.float32)
SURROUNDINGS_PX, GLARE_PX = 13, 21
"""The distances over which the paper's shade and the contrast may change."""
FAINTEST = 0.1
"""Glare may wash print out to this share of its contrast, and no further."""


def marks_of(picture: Picture) -> Marks:
    levels = np.sqrt(picture.astype(np.float32) + 4)
    surroundings = smooth(levels, SURROUNDINGS_PX)
    contrast = soften(levels, 0.6) / surroundings - 1
    return np.asarray(cv2.transform(contrast, _LIGHT_AND_RED), np.float32)


def outlines_of(picture: Picture) -> Marks:
    """Finer marks without colour, in which the shapes of letters count most."""
    levels = np.sqrt(cv2.transform(picture.astype(np.float32), _LIGHT_AND_RED[:1]) + 4)
    contrast = soften(levels, 0.8) / smooth(levels, 9) - 1
    return np.dstack([contrast, np.zeros_like(contrast)])


def soften(marks: Marks, blur_px: float) -> Marks:
    return np.asarray(cv2.GaussianBlur(marks, (0, 0), blur_px), np.float32) if blur_px else marks


def energy(marks: Marks) -> Misfit:
    return _dot(marks, marks)


def misfit(learnt: Marks, seen: Marks) -> Misfit:
    """The two must lie over each other. Their contrast may differ, and change across the card."""
    shared, own = _dot(learnt, seen), energy(learnt)
    overall = max(float(shared.sum() / (own.sum() + 1e-9)), 1e-3)
    # Where there is little print to judge by, the contrast is taken to be that of the whole.
    prior = 0.1 * float(own.mean()) + 1e-9
    gain = (smooth(shared, GLARE_PX) + prior * overall) / (smooth(own, GLARE_PX) + prior)
    gain = np.maximum(gain, FAINTEST * overall)
    return np.asarray(energy(seen) - 2 * gain * shared + gain * gain * own, np.float32)


def _dot(first: Marks, second: Marks) -> Misfit:
    product = first * second
    return product[..., 0] + product[..., 1]


def smooth(values: NDArray[np.float32], width_px: int) -> NDArray[np.float32]:
    window = (width_px, width_px)
    return np.asarray(cv2.blur(cv2.blur(values, window), window), np.float32)
