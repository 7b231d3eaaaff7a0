"""Lays one picture of a card's print over another, whatever its slant or bow."""

from functools import cache
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from zotak_pi.vision.images import Picture
from zotak_pi.vision.templates.likeness import Marks, smooth, soften

Overlay: TypeAlias = NDArray[np.float32]
"""For each pixel of one picture, the column and row of the same point in another."""

BEND_PX = 17
"""The distance over which a card's bend may change."""
BOW_BLURS_PX = (3, 3, 2, 2, 1.2, 1.2)
"""A bow is found in this many steps, from soft pictures to sharp ones."""


def overlay(learnt: Marks, seen: Marks) -> Overlay:
    """How to lay the learnt marks over those seen: by a perspective, and then a slight bend."""
    slant = _slant(learnt, seen)
    bent = bend(moved(learnt, _through(slant, _grid(*seen.shape[:2]))), seen)
    return _through(slant, bent)


def bowed_overlays(learnt: Marks, seen: Marks) -> list[Overlay]:
    """Overlays for a deep bow. Each is one smooth curve, so it cannot move a pip by itself.

    Glare can mislead the search for a slant, so one of them starts without it.
    """
    grid = _grid(*seen.shape[:2])
    return [_bowed(learnt, seen, start) for start in (_through(_slant(learnt, seen), grid), grid)]


def moved(picture: NDArray[Any], by: Overlay) -> NDArray[Any]:
    return cv2.remap(picture, by[..., 0], by[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def bend(learnt: Marks, seen: Marks) -> Overlay:
    """One step of Lucas and Kanade's method, over windows too wide to reshape a pip."""
    across, down, error = _slopes(learnt, seen, 1.2)
    xx, xy, yy, ex, ey = (
        smooth(each, BEND_PX)
        for each in (across * across, across * down, down * down, across * error, down * error)
    )
    stiffness = 0.05 * float(xx.mean() + yy.mean()) + 1e-9
    xx, yy = xx + stiffness, yy + stiffness
    determinant = xx * yy - xy * xy
    shifts = np.dstack([yy * ex - xy * ey, xx * ey - xy * ex]) / determinant[..., None]
    return np.asarray(_grid(*error.shape) + shifts, np.float32)


def _bowed(learnt: Marks, seen: Marks, places: Overlay) -> Overlay:
    """The same method, for a shift that is quadratic across the whole card."""
    x, y = (_grid(*seen.shape[:2]) / seen.shape[1::-1] * 2 - 1).reshape(-1, 2).T
    terms = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    for blur_px in BOW_BLURS_PX:
        across, down, error = _slopes(moved(learnt, places), seen, blur_px)
        effects = np.hstack([terms * across.reshape(-1, 1), terms * down.reshape(-1, 1)])
        normal = effects.T @ effects
        normal += np.eye(len(normal)) * (1e-3 * normal.diagonal().mean() + 1e-12)
        amounts = np.linalg.solve(normal, effects.T @ error.ravel()).reshape(2, -1)
        places = (places + (terms @ amounts.T).reshape(places.shape)).astype(np.float32)
    return places


def _slopes(learnt: Marks, seen: Marks, blur_px: float) -> tuple[Picture, Picture, Picture]:
    """The learnt marks' slopes across and down, and their error, at the contrast of those seen."""
    before, after = soften(learnt[..., 0], blur_px), soften(seen[..., 0], blur_px)
    gain = (smooth(before * after, BEND_PX) + 1e-6) / (smooth(before * before, BEND_PX) + 1e-6)
    before = before * np.clip(gain, 0.2, 5)
    across, down = (cv2.Sobel(before, -1, x, 1 - x, scale=1 / 8) for x in (1, 0))
    return across, down, after - before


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


@cache
def _grid(height: int, width: int) -> Overlay:
    rows, columns = np.indices((height, width), np.float32)
    return np.dstack([columns, rows])
