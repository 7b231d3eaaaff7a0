"""A card's straightened face, made ready to be compared with another."""

from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from zotak_pi.vision.geometry import Crop
from zotak_pi.vision.images import Picture
from zotak_pi.vision.templates.alignment import Overlay, moved
from zotak_pi.vision.templates.likeness import Marks, marks_of, outlines_of, soften

FACE = Crop(0, 0, 1, 1, 160, 224)
"""A face as it is learnt and stored."""
THUMBNAIL_PX = (20, 28)
_EDGE_PX = 5
"""The outline is never exact, so this much of each edge is ignored."""
_MARGIN_PX = 18
"""A loose outline may let the table show this far in."""
_INDICES = (np.s_[:64, :36], np.s_[:-65:-1, :-37:-1])
"""Both are the right way up."""


class Face:
    def __init__(self, picture: Picture) -> None:
        self.picture = picture

    @cached_property
    def marks(self) -> Marks:
        """At half size."""
        half = cv2.resize(self._card, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return _without_edges(marks_of(half), 3, 3)

    @cached_property
    def thumbnail(self) -> NDArray[np.float32]:
        """Of unit length, so that the product of two is their correlation."""
        small = cv2.resize(self.marks, THUMBNAIL_PX, interpolation=cv2.INTER_AREA)
        values = soften(np.asarray(small, np.float32), 0.6).ravel()
        return np.asarray(values / (np.linalg.norm(values) + 1e-9), np.float32)

    def indices(self, over: Overlay | None = None) -> Iterator[Marks]:
        """The two corners in full detail, moved if need be to lie over another face's."""
        places = None if over is None else cv2.resize(over * 2 + 0.5, None, fx=2, fy=2)
        for corner in _INDICES:
            picture = self._card[corner]
            if places is not None:
                picture = moved(self._card, np.asarray(places[corner], np.float32))
            yield _without_edges(outlines_of(picture), _EDGE_PX + 1, 3)

    def both_ways_up(self) -> list["Face"]:
        """They share their memory, and keep only what a comparison needs."""
        ways = []
        for turn in (np.s_[:, :], np.s_[::-1, ::-1]):
            ways.append(face := Face(self._card[turn]))
            face._card, face.marks = face.picture, self.marks[turn]
        return ways

    @cached_property
    def _card(self) -> Picture:
        """With any table that shows at the edges painted over."""
        picture, edge = self.picture.copy(), _EDGE_PX
        ring = picture[_MARGIN_PX:-_MARGIN_PX:2, [_MARGIN_PX - 4, 4 - _MARGIN_PX]]
        stock = np.median(ring.reshape(-1, 3), axis=0)
        grey = cv2.transform(picture, np.full((1, 3), 1 / 3))
        is_unlike = cv2.bitwise_not(
            cv2.inRange(grey, stock.mean() * 0.5 - 10, stock.mean() * 1.6 + 30)
        )
        is_unlike[_MARGIN_PX:-_MARGIN_PX, _MARGIN_PX:-_MARGIN_PX] = 0
        # Print never reaches the card's edge, so only what is joined to the edge is table.
        framed = np.pad(is_unlike, 1, constant_values=255)
        cv2.floodFill(framed, None, (0, 0), (1,))
        is_table = cv2.dilate((framed[1:-1, 1:-1] == 1).astype(np.uint8), np.ones((5, 5), np.uint8))
        picture[is_table > 0] = stock
        inner = picture[edge:-edge, edge:-edge]
        return cv2.copyMakeBorder(inner, edge, edge, edge, edge, cv2.BORDER_REPLICATE)


def _without_edges(marks: Marks, before_px: int, after_px: int) -> Marks:
    marks[:before_px] = marks[-after_px:] = marks[:, :before_px] = marks[:, -after_px:] = 0
    return marks
