"""Finds where the cards lie in a picture."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zotak_pi.vision import views
from zotak_pi.vision.answers import CONTENTS, CORNER_UNIT, FINDER_CELLS, NOTHING, SEVERAL_CARDS
from zotak_pi.vision.network import WEIGHTS, Belief, Network, beliefs
from zotak_pi.vision.views import UNIT_SQUARE, Photo, Quad

WORTH_A_LOOK = -1.5
"""The finder's score, as log odds, above which the framer is asked."""
MOST_GUESSES = 4
MOST_FRAMINGS = 4
SETTLED = 0.025
"""Framing stops once no corner moves by more than this share of the card's side."""
PLAINLY_ALONE = 0.01
"""A framer that gives a second card less than this at every look is not asked again."""
UNEASY = 0.2
"""The finder takes crowded pips for a heap, so it can veto only if the framer doubts this much."""
OVERLAP_WEIGHTS = (0.3, 0.45, 0.15, 0.45)
OVERLAP_BIAS = 0.4
"""With the weights, a logistic fit to generated scenes of four opinions on overlap: the finder's,
and the framer's first, last and upside-down looks."""

_CELLS = np.dstack(np.meshgrid(*[np.arange(FINDER_CELLS) + 0.5] * 2)).reshape(-1, 2)


@dataclass(frozen=True)
class Outline:
    quad: Quad
    presence: float
    """The probability that it is a card at all."""
    overlapped: float
    """The probability that another card lies partly under or over this one."""


@dataclass(frozen=True)
class Survey:
    outlines: list[Outline]
    """The plainest card comes first."""
    card_cells: int
    """How many of the finder's cells show some part of a card, outlined or not."""


class OutlineFinder:
    """The finder guesses boxes from the whole scene; the framer checks and tightens each."""

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._finder = Network("finder", weights)
        self._framer = Network("framer", weights)

    def find(self, photo: Photo, squares: list[Quad]) -> Survey:
        """The cards in these squares of the photo."""
        outlines: list[Outline] = []
        card_cells = 0
        for square in squares:
            cells = self._ask_finder(photo, square)
            card_cells += int(np.sum(cells[:, -1] > 0))
            for guess in _guesses(cells, square):
                if not _is_known(guess.quad, outlines):
                    outline = self.frame(photo, guess)
                    if outline and not _is_known(outline.quad, outlines):
                        outlines.append(outline)
        outlines.sort(key=lambda outline: -outline.presence)
        company = [each for each in outlines[1:] if _is_company(each, outlines[0])]
        return Survey(outlines[:1] + company, card_cells)

    def frame(self, photo: Photo, guess: Outline) -> Outline | None:
        """Tighten a guess around its card, if it holds one."""
        quad, looks = guess.quad, []
        for _ in range(MOST_FRAMINGS):
            errors, contents = self._ask_framer(photo, quad)
            if contents[NOTHING] > 0.9:
                return None
            looks.append(contents[SEVERAL_CARDS])
            quad = views.project(UNIT_SQUARE + errors, UNIT_SQUARE, quad)
            if np.abs(errors).max() < SETTLED:
                break
        if contents[NOTHING] > 0.5:
            return None
        upside_down = looks[-1]
        if max(looks) > PLAINLY_ALONE:
            upside_down = self._ask_framer(photo, views.half_turn(quad))[1][SEVERAL_CARDS]
        opinions = np.clip([guess.overlapped, looks[0], looks[-1], upside_down], 1e-7, 1 - 1e-7)
        overlap = np.log(opinions / (1 - opinions)) @ OVERLAP_WEIGHTS + OVERLAP_BIAS
        # Only the finder sees a card that lies mostly beyond the framer's view.
        overlapped = max(_probability(overlap), guess.overlapped if max(looks) > UNEASY else 0)
        return Outline(quad, guess.presence * (1 - contents[NOTHING]), overlapped)

    def _ask_framer(self, photo: Photo, quad: Quad) -> tuple[Quad, Belief]:
        scores = self._framer(views.standardise(photo.cut(views.SURROUNDINGS, quad)))
        errors = np.clip(scores[:8].reshape(4, 2) * CORNER_UNIT, -0.24, 0.24)
        return errors, beliefs(scores[8:], CONTENTS)[0]

    def _ask_finder(self, photo: Photo, square: Quad) -> NDArray[Any]:
        """A row for each cell: its score for a card's middle, a box, overlap, and any part."""
        cells = self._finder(views.standardise(photo.cut(views.SCENE, square)))
        return cells.reshape(-1, len(_CELLS)).T


def _guesses(cells: NDArray[Any], square: Quad) -> list[Outline]:
    scores, boxes = cells[:, 0].copy(), cells[:, 1:-1].copy()
    boxes[:, :2] += _CELLS
    guesses: list[Outline] = []
    while scores.max() > WORTH_A_LOOK and len(guesses) < MOST_GUESSES:
        # Every cell on a card votes for its box.
        best = boxes[scores.argmax()]
        voters = np.hypot(*(boxes[:, :2] - best[:2]).T) < 0.4 * np.exp(best[2] + 1)
        voters &= scores > WORTH_A_LOOK
        mean = np.average(boxes[voters], axis=0, weights=np.exp(scores[voters].clip(max=4)))
        presence, scores[voters] = _probability(scores.max()), -np.inf
        box = views.box(mean[:2], np.exp(mean[2:4] + 1), np.arctan2(mean[5], mean[4]) / 2)
        quad = views.project(box / FINDER_CELLS, UNIT_SQUARE, square)
        guesses.append(Outline(quad, presence, _probability(mean[-1])))
    return guesses


def _probability(log_odds: float) -> float:
    return float(1 / (1 + np.exp(-log_odds)))


def _is_company(other: Outline, plainest: Outline) -> bool:
    """Whether a second outline is a card too. Cards on one table look about the same size."""
    size = views.sides_px(other.quad)[1] / views.sides_px(plainest.quad)[1]
    return other.presence > 0.3 and 0.5 < size < 2


def _is_known(quad: Quad, outlines: list[Outline]) -> bool:
    centre = quad.mean(axis=0, keepdims=True)
    return any(
        np.abs(views.project(centre, outline.quad, UNIT_SQUARE) - 0.5).max() < 0.5
        for outline in outlines
    )
