"""Finds the cards in a box, or that it has none."""

from pathlib import Path
from statistics import fmean

import numpy as np

from zotak_pi.vision import views
from zotak_pi.vision.finder import Finder, Sighting
from zotak_pi.vision.framer import Framer, Outline
from zotak_pi.vision.views import Photo, Quad

WIDE_VIEW = 2.2
"""How much the finder sees when it looks around a card, in card lengths."""
MAY_SHOW = -0.8
"""A box is not empty above these log odds that part of a card shows."""


class OutlineFinder:
    def __init__(self, framer: Framer, weights: Path) -> None:
        self._finder = Finder("finder", weights, most_guesses=4)
        self._framer = framer

    def find(self, photo: Photo, squares: list[Quad]) -> list[Outline]:
        """The cards in these squares of the photo, the plainest first."""
        outlines: list[Outline] = []
        for square in squares:
            for guess in self._finder.look(photo, views.SCENE, square).guesses:
                if not _is_known(guess.quad, outlines):
                    outline = self._framer.frame(photo, guess)
                    if outline and not _is_known(outline.quad, outlines):
                        outlines.append(outline)
        outlines.sort(key=lambda outline: -outline.presence)
        company = [each for each in outlines[1:] if _is_company(each, outlines[0])]
        return outlines[:1] + company

    def sees_part_of_a_card(self, photo: Photo) -> bool:
        """The answer is the same however the camera is turned or mirrored."""
        squares = (photo.square, photo.square[[1, 0, 3, 2]])
        sightings = (each for square in squares for each in self._four_ways(photo, square))
        return fmean(each.part_odds for each in sightings) > MAY_SHOW

    def look_around(self, photo: Photo, quad: Quad) -> list[Sighting]:
        around = views.square_around(quad.mean(axis=0), WIDE_VIEW * views.sides_px(quad)[1])
        return self._four_ways(photo, around)

    def _four_ways(self, photo: Photo, square: Quad) -> list[Sighting]:
        """The finder errs differently at each quarter turn."""
        squares = (np.roll(square, turns, axis=0) for turns in range(4))
        return [self._finder.look(photo, views.SCENE, each) for each in squares]


def _is_company(other: Outline, plainest: Outline) -> bool:
    """Whether a second outline is a card too. Cards on one table look about the same size."""
    size = views.sides_px(other.quad)[1] / views.sides_px(plainest.quad)[1]
    return other.presence > 0.3 and 0.5 < size < 2


def _is_known(quad: Quad, outlines: list[Outline]) -> bool:
    return any(outline.holds_middle_of(quad) for outline in outlines)
