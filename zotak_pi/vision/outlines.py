"""Finds the cards in a box, and whether another lies under them."""

from dataclasses import dataclass
from pathlib import Path

from zotak_pi.vision import views
from zotak_pi.vision.finder import Finder
from zotak_pi.vision.framer import Framer, Outline
from zotak_pi.vision.network import Network, log_odds, probability
from zotak_pi.vision.views import Photo, Quad

PLAIN = 4
"""Beyond these log odds of a second card, for or against, one look is enough."""
CLOSE_TRUST, WIDE_TRUST, OVERLAP_BIAS = 0.7, 1.05, 1.2
"""The overlap network sees a narrow strip of a second card, and the finder one that sticks far out.
These pool their log odds, much as a logistic fit to generated pairs does."""


@dataclass(frozen=True)
class Survey:
    outlines: list[Outline]
    """The plainest card comes first."""
    card_cells: int
    """How many of the finder's cells show some part of a card, outlined or not."""


class OutlineFinder:
    def __init__(self, framer: Framer, weights: Path) -> None:
        self._finder = Finder("finder", weights, most_guesses=4)
        self._overlap = Network("overlap", weights, outputs=1)
        self._framer = framer

    def find(self, photo: Photo, squares: list[Quad]) -> Survey:
        """The cards in these squares of the photo."""
        outlines: list[Outline] = []
        card_cells = 0
        for square in squares:
            sighting = self._finder.look(photo, views.SCENE, square)
            card_cells += sighting.card_cells
            for guess in sighting.guesses:
                if not _is_known(guess.quad, outlines):
                    outline = self._framer.frame(photo, guess)
                    if outline and not _is_known(outline.quad, outlines):
                        outlines.append(outline)
        outlines.sort(key=lambda outline: -outline.presence)
        company = [each for each in outlines[1:] if _is_company(each, outlines[0])]
        return Survey(outlines[:1] + company, card_cells)

    def chance_of_overlap(self, photo: Photo, outline: Outline) -> float:
        """That another card lies partly under or over this one."""
        close = self._ask_overlap(photo, outline.quad)
        if abs(close) < PLAIN:
            close = (close + self._ask_overlap(photo, views.half_turn(outline.quad))) / 2
        wide = log_odds(outline.guess.flag)
        return probability(CLOSE_TRUST * close + WIDE_TRUST * wide + OVERLAP_BIAS)

    def _ask_overlap(self, photo: Photo, quad: Quad) -> float:
        return float(self._overlap(views.whiten(photo.cut(views.NEIGHBOURHOOD, quad)))[0])


def _is_company(other: Outline, plainest: Outline) -> bool:
    """Whether a second outline is a card too. Cards on one table look about the same size."""
    size = views.sides_px(other.quad)[1] / views.sides_px(plainest.quad)[1]
    return other.presence > 0.3 and 0.5 < size < 2


def _is_known(quad: Quad, outlines: list[Outline]) -> bool:
    return any(outline.holds_middle_of(quad) for outline in outlines)
