"""Reads the one card in a picture, or says why it will not."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import Sight
from zotak_pi.vision import views
from zotak_pi.vision.outlines import Outline, OutlineFinder
from zotak_pi.vision.verdict import Verdict, unsure, weigh
from zotak_pi.vision.views import Photo, Picture, Quad
from zotak_pi.vision.witnesses import Witnesses

SMALLEST_CARD_PX = 80
DARKEST_PAPER = 28
OVERLAP_SUSPECTED = 0.25
OVERLAP_CERTAIN = 0.8
"""Between the two, the card is not read, but nor is the hand held."""


@dataclass(frozen=True)
class Reading:
    sight: Sight
    reason: str
    quads: tuple[Quad, ...] = ()
    card: Card | None = None
    confidence: float = 0


class Recogniser:
    """Each thread needs its own."""

    def __init__(self) -> None:
        # Networks this small gain nothing from more threads, and the other cores have work.
        cv2.setNumThreads(1)
        self._outlines = OutlineFinder()
        self._witnesses = Witnesses()

    def read(self, picture: Picture, *, search: bool = True) -> Reading:
        """With `search`, look closer for a card that is tiny in the picture. A box needs none."""
        photo = Photo(picture)
        outlines = self._outlines.find(photo, [photo.square])
        if not outlines and search:
            outlines = self._outlines.find(photo, _tiles(photo))
        if not outlines:
            return Reading(Sight.EMPTY, "no card is in the picture")
        quads = tuple(outline.quad for outline in outlines)
        if len(outlines) > 1 or outlines[0].overlapped > OVERLAP_CERTAIN:
            return Reading(Sight.SEVERAL, "more than one card is in the picture", quads)
        verdict = self._judge(photo, outlines[0])
        sight = Sight.CARD if verdict.card else Sight.UNIDENTIFIED
        return Reading(sight, verdict.reason, quads, verdict.card, verdict.confidence)

    def _judge(self, photo: Photo, outline: Outline) -> Verdict:
        if outline.overlapped > OVERLAP_SUSPECTED:
            return unsure("another card may lie under this one")
        if max(views.sides_px(outline.quad)) < SMALLEST_CARD_PX:
            return unsure(f"the card is too small: it needs {SMALLEST_CARD_PX} pixels of height")
        face = photo.cut(views.BODY, outline.quad)
        if views.paper_colour(face).max() < DARKEST_PAPER:
            return unsure("the card is too dark")
        return weigh(self._witnesses.hear(photo, outline.quad, face))


def _tiles(photo: Photo) -> list[Quad]:
    """Overlapping squares, each under half as wide as the picture."""
    size = np.array([photo.width_px, photo.height_px])
    side = size.max() * 0.45
    if side < SMALLEST_CARD_PX * 4:
        return []
    places = product((0.22, 0.5, 0.78), repeat=2)
    return [views.square_around(size * place, side) for place in places]
