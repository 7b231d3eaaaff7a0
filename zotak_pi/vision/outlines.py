"""Finds where the cards lie in a picture."""

from dataclasses import dataclass

import numpy as np

from zotak_pi.vision import views
from zotak_pi.vision.answers import CONTENTS, CORNER_UNIT, FINDER_CELLS, NOTHING, SEVERAL_CARDS
from zotak_pi.vision.network import Belief, Network, beliefs
from zotak_pi.vision.views import UNIT_SQUARE, Photo, Quad

WORTH_A_LOOK = -1.5
"""The finder's score, as log odds, above which the framer is asked."""
MOST_GUESSES = 4
MOST_FRAMINGS = 4
SETTLED = 0.025
"""A framing that moves no corner further than this share of a side is the last."""
PLAINLY_ALONE = 0.008
"""A framer this sure outranks the finder, whose coarse view can take crowded pips for a heap."""

_CELLS = np.dstack(np.meshgrid(*[np.arange(FINDER_CELLS) + 0.5] * 2)).reshape(-1, 2)


@dataclass(frozen=True)
class Outline:
    quad: Quad
    presence: float
    """The probability that it is a card at all."""
    overlapped: float
    """The probability that another card lies partly under or over this one."""


class OutlineFinder:
    """The finder guesses boxes from the whole scene; the framer checks and tightens each."""

    def __init__(self) -> None:
        self._finder = Network("finder")
        self._framer = Network("framer")

    def find(self, photo: Photo, squares: list[Quad]) -> list[Outline]:
        """The cards in these squares of the photo."""
        outlines: list[Outline] = []
        for guess in (guess for square in squares for guess in self._guesses(photo, square)):
            if not _is_known(guess.quad, outlines):
                outline = self._frame(photo, guess)
                if outline and not _is_known(outline.quad, outlines):
                    outlines.append(outline)
        outlines.sort(key=lambda outline: -outline.presence)
        return outlines[:1] + [each for each in outlines[1:] if _is_company(each, outlines[0])]

    def _overlap_from_closer(self, photo: Photo, quad: Quad) -> float:
        """Both networks' second opinions: the finder's from closer, the framer's upside down."""
        square = views.square_around(quad.mean(axis=0), views.sides_px(quad)[1] * 2.2)
        opinions = [guess.overlapped for guess in self._guesses(photo, square)[:1]]
        opinions.append(self._ask_framer(photo, views.half_turn(quad))[1][SEVERAL_CARDS])
        return float(np.mean(opinions))

    def _frame(self, photo: Photo, guess: Outline) -> Outline | None:
        quad = guess.quad
        contents: Belief = {}
        for _ in range(MOST_FRAMINGS):
            errors, contents = self._ask_framer(photo, quad)
            if contents[NOTHING] > 0.9:
                return None
            quad = views.project(UNIT_SQUARE + errors, UNIT_SQUARE, quad)
            if np.abs(errors).max() < SETTLED:
                break
        overlapped = (contents[SEVERAL_CARDS] + guess.overlapped) / 2
        if contents[SEVERAL_CARDS] < PLAINLY_ALONE:
            overlapped = contents[SEVERAL_CARDS]
        elif 0.1 < overlapped < 0.9:
            overlapped = (overlapped + self._overlap_from_closer(photo, quad)) / 2
        presence = guess.presence * (1 - contents[NOTHING])
        return Outline(quad, presence, overlapped) if contents[NOTHING] < 0.5 else None

    def _ask_framer(self, photo: Photo, quad: Quad) -> tuple[Quad, Belief]:
        scores = self._framer(views.standardise(photo.cut(views.SURROUNDINGS, quad)))
        errors = np.clip(scores[:8].reshape(4, 2) * CORNER_UNIT, -0.24, 0.24)
        return errors, beliefs(scores[8:], CONTENTS)[0]

    def _guesses(self, photo: Photo, square: Quad) -> list[Outline]:
        cells = self._finder(views.standardise(photo.cut(views.SCENE, square)))
        cells = cells.reshape(-1, len(_CELLS)).T
        scores, boxes = cells[:, 0].copy(), cells[:, 1:].copy()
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
    """Whether a second outline is a card too. Cards on one table are much of a size."""
    size = views.sides_px(other.quad)[1] / views.sides_px(plainest.quad)[1]
    return other.presence > 0.3 and 0.5 < size < 2


def _is_known(quad: Quad, outlines: list[Outline]) -> bool:
    centre = quad.mean(axis=0, keepdims=True)
    return any(
        np.abs(views.project(centre, outline.quad, UNIT_SQUARE) - 0.5).max() < 0.5
        for outline in outlines
    )
