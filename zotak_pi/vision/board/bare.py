"""Remembers how the table looks with no card on it, so that a sweep can be told from a sleeve."""

from collections import deque

import cv2
import numpy as np

from zotak_pi.vision.framing import THUMBNAIL_PX
from zotak_pi.vision.geometry import Quad
from zotak_pi.vision.images import Photo, Picture, differ

MOST_LOOKS = 4
"""Chips and shadows come and go, so more than one look is kept."""
NOISE_LEVELS, SHADE = 3, 0.13
"""By how much a pixel may change and still look the same: in levels, and as a share of its own."""
LEAST_IN_SIGHT = 0.5
_BLACK = np.float32(4)


class BareTable:
    def __init__(self) -> None:
        self._looks: deque[Picture] = deque(maxlen=MOST_LOOKS)

    @property
    def is_known(self) -> bool:
        return bool(self._looks)

    def learn(self, thumbnail: Picture) -> None:
        if all(differ(thumbnail, look) for look in self._looks):
            self._looks.append(thumbnail)

    def shows_in(self, thumbnail: Picture, taken: Picture) -> Picture:
        """A mask of the pixels that look bare. The light is judged outside the `taken` mask."""
        free = ~taken if taken.mean() < 0.9 else np.ones_like(taken)
        masks = (alike(thumbnail, look, _gain(thumbnail, look, free)) for look in self._looks)
        mask = max(masks, key=lambda each: each[free].sum(), default=nowhere())
        # Under an arm that covers most of the table, what looks bare does so by chance.
        return mask if mask[free].mean() > LEAST_IN_SIGHT else nowhere()


def nowhere() -> Picture:
    return np.zeros(THUMBNAIL_PX[::-1], bool)


def place_of(quad: Quad, photo: Photo) -> Picture:
    """A mask of a card's place in the thumbnail."""
    outline = quad * np.divide(THUMBNAIL_PX, (photo.width_px, photo.height_px)) - 0.5
    inner = outline + (outline.mean(axis=0) - outline) * 0.2
    mask = cv2.fillConvexPoly(nowhere().astype(np.uint8), inner.round().astype(np.int32), (1,))
    return np.asarray(mask, bool)


def alike(thumbnail: Picture, before: Picture, gain: Picture | float = 1) -> Picture:
    """A mask of the pixels that look as they did, if the light has changed by `gain`."""
    expected = (before + _BLACK) * gain
    change = np.abs(thumbnail + _BLACK - expected)
    return np.asarray((change < NOISE_LEVELS + SHADE * expected).all(axis=2))


def _gain(thumbnail: Picture, before: Picture, free: Picture) -> Picture:
    return np.asarray(np.median((thumbnail[free] + _BLACK) / (before[free] + _BLACK), axis=0))
