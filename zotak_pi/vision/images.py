"""Pictures in memory: cropping them, evening out their light, and comparing thumbnails."""

from collections.abc import Sequence
from math import log2
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from zotak_pi.vision.geometry import UNIT_SQUARE, Crop, Quad, sides_px, square_around

Picture: TypeAlias = NDArray[Any]
"""Rows of 8-bit blue, green and red."""

BEYOND_THE_PICTURE = (96, 96, 96)
CHANGED_LEVELS = 9
"""A pixel of a thumbnail has changed if it differs by more than this, out of 255."""
LOG_LEVELS = np.log1p(np.arange(256, dtype=np.float32) / 20)
"""The logarithm of each 8-bit level. A change of light multiplies every level, so it adds a
constant to these. The offset inside the logarithm damps the noise in dark pixels."""


class Photo:
    """A picture that can be cut at any scale without aliasing."""

    def __init__(self, picture: Picture, in_view: Picture | None = None) -> None:
        """`in_view` masks the part that `covers` counts as the picture. It is all, by default."""
        self.picture, self._halvings = picture, [picture]
        self._in_view = np.ones((1, 1), np.uint8) if in_view is None else in_view
        self.height_px, self.width_px = picture.shape[:2]

    @property
    def middle(self) -> NDArray[Any]:
        return np.array([self.width_px / 2, self.height_px / 2])

    @property
    def square(self) -> Quad:
        """The smallest square that contains the whole picture."""
        return square_around(self.middle, max(self.width_px, self.height_px))

    def cut(self, crop: Crop, quad: Quad) -> Picture:
        window = crop.corners(quad)
        size = (crop.width_px, crop.height_px)
        shrink = sides_px(window)[1] / crop.height_px
        picture = self._halved(int(log2(max(shrink * 1.2, 1))))
        scale = (picture.shape[1] / self.width_px, picture.shape[0] / self.height_px)
        # Quads run along pixel edges, but OpenCV counts from pixel centres.
        source = (window * scale - 0.5).astype(np.float32)
        matrix = cv2.getPerspectiveTransform(source, crop.pixel_corners)
        return cv2.warpPerspective(picture, matrix, size, borderValue=BEYOND_THE_PICTURE)

    def covers(self, crop: Crop, quad: Quad) -> Picture:
        """Return a mask of this crop that is 1 inside the picture, and 0 beyond it."""
        shares = crop.corners(quad) / (self.width_px, self.height_px)
        window = (shares * self._in_view.shape[::-1] - 0.5).astype(np.float32)
        matrix = cv2.getPerspectiveTransform(window, crop.pixel_corners)
        size = (crop.width_px, crop.height_px)
        mask = cv2.warpPerspective(self._in_view, matrix, size, flags=cv2.INTER_NEAREST)
        return np.minimum(mask, np.uint8(1))

    def area_of(self, quad: Quad) -> float:
        """How many of the picture's pixels are inside the quad."""
        edges = np.asarray(UNIT_SQUARE * (self.width_px, self.height_px), np.float32)
        return cv2.intersectConvexConvex(quad, edges)[0]

    def _halved(self, times: int) -> Picture:
        while len(self._halvings) <= times and min(self._halvings[-1].shape[:2]) >= 2:
            self._halvings.append(halved(self._halvings[-1]))
        return self._halvings[min(times, len(self._halvings) - 1)]


def size_in_words(picture: Picture) -> str:
    height, width = picture.shape[:2]
    return f"{width} x {height}"


def halved(picture: Picture) -> Picture:
    height, width = picture.shape[0] // 2, picture.shape[1] // 2
    # An exact halving takes OpenCV's fast path.
    even = picture[: height * 2, : width * 2]
    return cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)


def paper_colour(cut: Picture) -> NDArray[np.float32]:
    """The colour of the brighter pixels in the middle of a crop."""
    height, width = cut.shape[:2]
    middle = cut[height // 8 : -height // 8 : 3, width // 6 : -width // 6 : 3].reshape(-1, 3)
    dimmer = len(middle) * 7 // 10
    # A matrix product adds up the three colours far faster than NumPy's `sum` does.
    middle = middle.astype(np.float32)
    brighter = middle[np.argpartition(middle @ np.ones(3, np.float32), dimmer)[dimmer:]]
    return np.asarray(cv2.mean(brighter[None])[:3], np.float32)


def whiten(cut: Picture) -> NDArray[np.float32]:
    """Scale a crop so that paper is 0 and black is -1, whatever the light's colour."""
    gains = 1 / np.maximum(paper_colour(cut), 16)
    # Each colour is stored as its own plane, which is the layout that the networks take.
    planes = np.array(cv2.split(cut), np.float32)
    planes *= gains[:, None, None]
    planes -= 1
    return np.asarray(np.minimum(planes, 1, out=planes).transpose(1, 2, 0))


def standardise(cut: Picture) -> NDArray[np.float32]:
    """Scale a crop, which may contain no paper at all, to a standard brightness and contrast."""
    mean, spread = cv2.meanStdDev(cut)
    gain = 1 / (spread.mean() + 8)
    matrix = np.column_stack([np.eye(3) * gain, -mean * gain])
    return np.asarray(cv2.transform(cut.astype(np.float32), matrix), np.float32)


def mask_of(picture: Picture, quads: Sequence[Quad]) -> Picture:
    mask = np.zeros(picture.shape[:2], np.uint8)
    for quad in quads:
        cv2.fillConvexPoly(mask, quad.round().astype(np.int32), (255,))
    return mask


def differ(first: Picture, second: Picture) -> bool:
    """Whether two thumbnails differ by more than noise."""
    return bool(np.count_nonzero(cv2.absdiff(first, second) > CHANGED_LEVELS) > 4)


def gain_to_match(thumbnail: Picture, other: Picture) -> float:
    return float((other.mean() + 1) / (thumbnail.mean() + 1))


def is_same_scene(thumbnail: Picture, other: Picture) -> bool:
    """Whether two thumbnails differ only in brightness. It is strict, since one pip matters."""
    gain = gain_to_match(thumbnail, other)
    return 0.5 < gain < 2 and not differ(cv2.convertScaleAbs(thumbnail, alpha=gain), other)
