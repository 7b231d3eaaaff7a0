"""Measures how unlike two pictures of print are, once light, focus and slant are allowed for."""

from functools import cache
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from zotak_pi.vision.views import Picture

Marks: TypeAlias = NDArray[np.float32]
"""How much darker or lighter each pixel is than its surroundings, and how much redder."""
Overlay: TypeAlias = NDArray[np.float32]
"""For each pixel of one picture, the column and row of the same point in another."""
Misfit: TypeAlias = NDArray[np.float32]
"""For each pixel, the squared error that is left when one set of marks is fitted to another."""

_LIGHT_AND_RED = np.array([[0.3, 0.6, 0.1], [-0.2, -0.8, 1]], np.float32)
SURROUNDINGS_PX, BEND_PX, GLARE_PX = 13, 17, 21
"""The distances over which the paper's shade, the card's bend and the contrast may change."""
FAINTEST = 0.1
"""Glare may wash print out to this share of its contrast, and no further."""


def marks_of(picture: Picture) -> Marks:
    levels = np.sqrt(picture.astype(np.float32) + 4)
    surroundings = _smooth(levels, SURROUNDINGS_PX)
    contrast = soften(levels, 0.6) / surroundings - 1
    return np.asarray(cv2.transform(contrast, _LIGHT_AND_RED), np.float32)


def outlines_of(picture: Picture) -> Marks:
    """Finer marks without colour, in which the shapes of letters count most."""
    levels = np.sqrt(cv2.transform(picture.astype(np.float32), _LIGHT_AND_RED[:1]) + 4)
    contrast = soften(levels, 0.8) / _smooth(levels, 9) - 1
    return np.dstack([contrast, np.zeros_like(contrast)])


def soften(marks: Marks, blur_px: float) -> Marks:
    return np.asarray(cv2.GaussianBlur(marks, (0, 0), blur_px), np.float32) if blur_px else marks


def energy(marks: Marks) -> Misfit:
    return _dot(marks, marks)


def overlay(learnt: Marks, seen: Marks) -> Overlay:
    """How to lay the learnt marks over those seen: by a perspective, and then a slight bend."""
    slant = _slant(learnt, seen)
    bent = bend(moved(learnt, _through(slant, _grid(*seen.shape[:2]))), seen)
    return _through(slant, bent)


def moved(picture: NDArray[Any], by: Overlay) -> NDArray[Any]:
    return cv2.remap(picture, by[..., 0], by[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def misfit(learnt: Marks, seen: Marks) -> Misfit:
    """The two must lie over each other. Their contrast may differ, and change across the card."""
    shared, own = _dot(learnt, seen), energy(learnt)
    overall = max(float(shared.sum() / (own.sum() + 1e-9)), 1e-3)
    # Where there is little print to judge by, the contrast is taken to be that of the whole.
    prior = 0.1 * float(own.mean()) + 1e-9
    gain = (_smooth(shared, GLARE_PX) + prior * overall) / (_smooth(own, GLARE_PX) + prior)
    gain = np.maximum(gain, FAINTEST * overall)
    return np.asarray(energy(seen) - 2 * gain * shared + gain * gain * own, np.float32)


def _slant(learnt: Marks, seen: Marks) -> NDArray[np.float32]:
    """Found first on small, soft pictures, since the outlines may differ by many pixels."""
    halves = cv2.pyrDown(seen[..., 0]), cv2.pyrDown(learnt[..., 0])
    quarters = cv2.pyrDown(halves[0]), cv2.pyrDown(halves[1])
    rough = _aligned(*quarters, np.eye(2, 3, dtype=np.float32), cv2.MOTION_AFFINE)
    close = _aligned(*halves, _doubled(np.vstack([rough, (0, 0, 1)])), cv2.MOTION_HOMOGRAPHY)
    return _doubled(close)


def _aligned(seen: Picture, learnt: Picture, start: NDArray[Any], motion: int) -> NDArray[Any]:
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 2e-3)
    everywhere = np.ones(learnt.shape, np.uint8)
    try:
        return cv2.findTransformECC(seen, learnt, start.copy(), motion, until, everywhere, 1)[1]
    except cv2.error:
        return start  # The two have nothing in common, and are compared as they lie.


def _doubled(slant: NDArray[Any]) -> NDArray[np.float32]:
    return np.asarray(np.diag([2, 2, 1]) @ slant @ np.diag([0.5, 0.5, 1]), np.float32)


def _through(slant: NDArray[Any], places: Overlay) -> Overlay:
    return np.asarray(cv2.perspectiveTransform(places, slant), np.float32)


def bend(learnt: Marks, seen: Marks) -> Overlay:
    """One step of Lucas and Kanade's method, over windows too wide to reshape a pip."""
    before, after = soften(learnt[..., 0], 1.2), soften(seen[..., 0], 1.2)
    gain = (_smooth(before * after, BEND_PX) + 1e-6) / (_smooth(before * before, BEND_PX) + 1e-6)
    before = before * np.clip(gain, 0.2, 5)
    across, down = (cv2.Sobel(before, -1, x, 1 - x, scale=1 / 8) for x in (1, 0))
    error = after - before
    xx, xy, yy, ex, ey = (
        _smooth(each, BEND_PX)
        for each in (across * across, across * down, down * down, across * error, down * error)
    )
    stiffness = 0.05 * float(xx.mean() + yy.mean()) + 1e-9
    xx, yy = xx + stiffness, yy + stiffness
    determinant = xx * yy - xy * xy
    shifts = np.dstack([yy * ex - xy * ey, xx * ey - xy * ex]) / determinant[..., None]
    return np.asarray(_grid(*before.shape) + shifts, np.float32)


def _dot(first: Marks, second: Marks) -> Misfit:
    product = first * second
    return product[..., 0] + product[..., 1]


def _smooth(values: NDArray[np.float32], width_px: int) -> NDArray[np.float32]:
    window = (width_px, width_px)
    return np.asarray(cv2.blur(cv2.blur(values, window), window), np.float32)


@cache
def _grid(height: int, width: int) -> Overlay:
    rows, columns = np.indices((height, width), np.float32)
    return np.dstack([columns, rows])
