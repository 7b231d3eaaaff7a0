"""Reads the one card in a picture, or says why it will not."""

from dataclasses import dataclass, field, replace
from itertools import product

import cv2
import numpy as np

from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import Sight
from zotak_pi.vision import views
from zotak_pi.vision.outlines import Outline, OutlineFinder
from zotak_pi.vision.verdict import Trust, Verdict, unsure, weigh
from zotak_pi.vision.views import Photo, Picture, Quad
from zotak_pi.vision.witnesses import Witnesses

TOO_MANY = "more than one card is in the picture"
SMALLEST_CARD_PX = 80
DARKEST_PAPER = 28
CELLS_OF_A_CARD = 3
"""A box is not empty if this many of the finder's cells show part of a card."""
OVERLAP_SUSPECTED = 0.5
"""Above this chance of a second card, the top one is not read."""
OVERLAP_CERTAIN = 0.7
"""Above this the box is reported to hold several, which stops the hand."""
NEARLY_SQUARE = 0.82
"""A card whose width is over this share of its height may have been framed sideways."""


@dataclass(frozen=True)
class Reading:
    sight: Sight
    reason: str
    quads: tuple[Quad, ...] = ()
    card: Card | None = field(default=None, repr=False)
    confidence: float = 0


class Recogniser:
    """Each thread needs its own."""

    def __init__(self) -> None:
        # Networks this small gain nothing from more threads, and the other cores have work.
        cv2.setNumThreads(1)
        self._outlines = OutlineFinder()
        self._witnesses = Witnesses()
        self._trust = Trust.shipped()

    def read(self, picture: Picture, *, search: bool = True) -> Reading:
        """With `search`, a picture that seems empty is searched in parts for a tiny card.

        A picture of a box needs no search, since its card is large.
        """
        photo = Photo(picture)
        findings = self._outlines.find(photo, [photo.square])
        outlines = findings.outlines
        if not outlines and search:
            outlines = self._outlines.find(photo, _tiles(photo)).outlines
        if not outlines and findings.card_cells >= CELLS_OF_A_CARD:
            return Reading(Sight.UNIDENTIFIED, "a card shows, but not its whole outline")
        if not outlines:
            return Reading(Sight.EMPTY, "no card is in the picture")
        if len(outlines) > 1:
            return Reading(Sight.SEVERAL, TOO_MANY, tuple(outline.quad for outline in outlines))
        reading = self._read_one(photo, outlines[0])
        turned = None if reading.card else self._turned(photo, outlines[0])
        if turned and (second_try := self._read_one(photo, turned)).card:
            return second_try
        return reading

    def _read_one(self, photo: Photo, outline: Outline) -> Reading:
        if outline.overlapped > OVERLAP_CERTAIN:
            return Reading(Sight.SEVERAL, TOO_MANY, (outline.quad,))
        verdict = self._judge(photo, outline)
        sight = Sight.CARD if verdict.card else Sight.UNIDENTIFIED
        return Reading(sight, verdict.reason, (outline.quad,), verdict.card, verdict.confidence)

    def _turned(self, photo: Photo, outline: Outline) -> Outline | None:
        """The outline after a quarter turn, where perspective hides which side is the long one."""
        width, height = views.sides_px(outline.quad)
        if width < NEARLY_SQUARE * height:
            return None
        return self._outlines.frame(photo, replace(outline, quad=np.roll(outline.quad, 1, axis=0)))

    def _judge(self, photo: Photo, outline: Outline) -> Verdict:
        if outline.overlapped > OVERLAP_SUSPECTED:
            return unsure("another card may lie under this one")
        if max(views.sides_px(outline.quad)) < SMALLEST_CARD_PX:
            return unsure(f"the card is too small: it needs {SMALLEST_CARD_PX} pixels of height")
        face = photo.cut(views.BODY, outline.quad)
        if views.paper_colour(face).max() < DARKEST_PAPER:
            return unsure("the card is too dark")
        return weigh(self._witnesses.hear(photo, outline.quad, face), self._trust)


def _tiles(photo: Photo) -> list[Quad]:
    """Overlapping squares, each under half as wide as the picture."""
    size = np.array([photo.width_px, photo.height_px])
    side = size.max() * 0.45
    if side < SMALLEST_CARD_PX * 4:
        return []
    places = product((0.22, 0.5, 0.78), repeat=2)
    return [views.square_around(size * place, side) for place in places]
