"""The straightened cut-outs that the networks look at. Training cuts them with the same code."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Picture: TypeAlias = NDArray[Any]
"""Rows of 8-bit blue, green and red."""

Quad: TypeAlias = NDArray[np.float32]
"""Four corners in pixels, clockwise. A card's first corner is one that carries an index."""

UNIT_SQUARE: Quad = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
BEYOND_THE_PICTURE = (96, 96, 96)


@dataclass(frozen=True)
class Cutout:
    """A window on a quad, in fractions of its sides, and the size it is shown at."""

    left: float
    top: float
    right: float
    bottom: float
    width_px: int
    height_px: int

    def corners(self, quad: Quad) -> Quad:
        size = (self.right - self.left, self.bottom - self.top)
        return project(UNIT_SQUARE * size + (self.left, self.top), UNIT_SQUARE, quad)


SCENE = Cutout(0, 0, 1, 1, 128, 128)
SURROUNDINGS = Cutout(-0.3, -0.22, 1.3, 1.22, 96, 112)
NEIGHBOURHOOD = Cutout(-0.26, -0.19, 1.26, 1.19, 112, 144)
BODY = Cutout(0.04, 0.02, 0.96, 0.98, 96, 128)
INDEX = Cutout(-0.035, -0.025, 0.365, 0.455, 64, 96)


def project(points: NDArray[Any], source: Quad, target: Quad) -> Quad:
    """Move points by the perspective that takes one quad onto another."""
    matrix = cv2.getPerspectiveTransform(source, target)
    moved = cv2.perspectiveTransform(points.astype(np.float32)[None], matrix)
    return np.asarray(moved[0], np.float32)


def grown(quad: Quad, margin: float | tuple[float, float]) -> Quad:
    """With a margin all round, as a share of each side."""
    return project(UNIT_SQUARE + (UNIT_SQUARE * 2 - 1) * margin, UNIT_SQUARE, quad)


def half_turn(quad: Quad) -> Quad:
    return quad[[2, 3, 0, 1]]


def sides_px(quad: Quad) -> tuple[float, float]:
    """The quad's mean width and mean height."""
    top, right, bottom, left = np.hypot(*(quad[[1, 2, 3, 0]] - quad).T)
    return float(top + bottom) / 2, float(left + right) / 2


def box(centre: NDArray[Any], size: NDArray[Any], down: float) -> Quad:
    """A rectangle whose top-to-bottom direction lies at this angle, in radians."""
    axes = np.array([[np.sin(down), -np.cos(down)], [np.cos(down), np.sin(down)]])
    return np.asarray(((UNIT_SQUARE - 0.5) * size) @ axes + centre, np.float32)


def square_around(centre: NDArray[Any], side_px: float) -> Quad:
    return np.asarray((UNIT_SQUARE - 0.5) * side_px + centre, np.float32)


class Photo:
    """A picture that can be cut at any scale without aliasing."""

    def __init__(self, picture: Picture) -> None:
        self._halvings = [picture]
        self.height_px, self.width_px = picture.shape[:2]

    @property
    def middle(self) -> NDArray[Any]:
        return np.array([self.width_px / 2, self.height_px / 2])

    @property
    def square(self) -> Quad:
        """The smallest square that holds the whole picture."""
        return square_around(self.middle, max(self.width_px, self.height_px))

    def cut(self, cutout: Cutout, quad: Quad) -> Picture:
        window = cutout.corners(quad)
        size = (cutout.width_px, cutout.height_px)
        shrink = sides_px(window)[1] / cutout.height_px
        picture = self._halved(int(np.log2(max(shrink * 1.2, 1))))
        scale = (picture.shape[1] / self.width_px, picture.shape[0] / self.height_px)
        # Quads run along pixel edges, but OpenCV counts from pixel centres.
        matrix = cv2.getPerspectiveTransform(
            (window * scale - 0.5).astype(np.float32),
            (UNIT_SQUARE * size - 0.5).astype(np.float32),
        )
        return cv2.warpPerspective(picture, matrix, size, borderValue=BEYOND_THE_PICTURE)

    def _halved(self, times: int) -> Picture:
        while len(self._halvings) <= times and min(self._halvings[-1].shape[:2]) >= 2:
            last = self._halvings[-1]
            height, width = last.shape[0] // 2, last.shape[1] // 2
            # An exact halving takes OpenCV's fast path.
            even = last[: height * 2, : width * 2]
            self._halvings.append(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))
        return self._halvings[min(times, len(self._halvings) - 1)]


def paper_colour(cut: Picture) -> NDArray[np.float32]:
    """The colour of the brighter pixels in the middle of a cut-out."""
    height, width = cut.shape[:2]
    middle = cut[height // 8 : -height // 8 : 3, width // 6 : -width // 6 : 3].reshape(-1, 3)
    dimmer = len(middle) * 7 // 10
    # NumPy's sums along so short an axis are slow, and its products are not.
    middle = middle.astype(np.float32)
    brighter = middle[np.argpartition(middle @ np.ones(3, np.float32), dimmer)[dimmer:]]
    return np.asarray(cv2.mean(brighter[None])[:3], np.float32)


def whiten(cut: Picture) -> NDArray[np.float32]:
    """Scale a cut-out so that paper is 0 and black is -1, whatever the light's colour."""
    gain = 1 / np.maximum(paper_colour(cut), 16)
    matrix = np.column_stack([np.diag(gain), np.full(3, -1)])
    return np.minimum(cv2.transform(cut.astype(np.float32), matrix), 1, dtype=np.float32)


def standardise(cut: Picture) -> NDArray[np.float32]:
    """Scale a cut-out that may hold no paper at all to a common brightness and contrast."""
    mean, spread = cv2.meanStdDev(cut)
    gain = 1 / (spread.mean() + 8)
    matrix = np.column_stack([np.eye(3) * gain, -mean * gain])
    return np.asarray(cv2.transform(cut.astype(np.float32), matrix), np.float32)
