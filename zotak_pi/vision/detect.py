"""Finds the cards in any photograph: where each lies, and whether another lies under it."""

from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
from numpy.typing import NDArray

from zotak_pi.vision import geometry, images, networks
from zotak_pi.vision.geometry import UNIT_SQUARE, Crop, Quad
from zotak_pi.vision.images import Photo
from zotak_pi.vision.networks import (
    CELL_PX,
    CELLS_OF_A_CARD,
    CONTENTS,
    CORNER_UNIT,
    FACE_DOWN,
    NOTHING,
    Network,
    log_odds,
    probability,
    softmaxes,
)
from zotak_pi.vision.templates.comparison import outlines_of, soften

LEAST_SCORE = -1.5
"""The log odds above which a cell's box is a detection."""
MOST_FRAMINGS = 4
SETTLED = 0.025
"""Framing stops once no corner moves by more than this share of the card's side."""
NEARLY_SQUARE = 0.82
"""A card whose width is over this share of its height may have been framed sideways."""
WIDE_VIEW = 2.2
"""How much the finder sees when it looks around a card, in card lengths."""
PART_THRESHOLD = -0.8
"""A box is not empty above these log odds that part of a card shows."""

ALONE_BY_NETWORK, ALONE_BY_FINDER = -3, -1.5
"""If the log odds of an overlap are below both of these, the card is taken to lie alone."""
MARGINS = (0.03, -0.03)
"""Otherwise the overlap network also judges crops that are wider and tighter by these shares."""
OVERLAP_WEIGHTS = (0.6, 0.25, 0.45, -0.5)
"""For the overlap network, the finder and its closer views; and a bias."""
SURE_STRIP = 3
"""The finder often misses a narrow strip, so above these log odds it is ignored."""
BEYOND_OUTLINE = (8 / 63, 8 / 88)
"""Part of a card that shows 8 mm beyond the outline is another card's."""
FINDER_SLACK = 0.7
"""That card may not touch this one, so the finder's log odds of an overlap must be this near 0."""

PRINT = Crop(0.02, 0.02, 0.98, 0.98, 70, 100)
REACH_PX, CENTRED_PX, OFF_CENTRE_PX = 15, 4, 7.5
"""How far the print may be slid to fit itself upside down. A pixel is 0.85 mm."""
OFF_CENTRE_ODDS = 1


@dataclass(frozen=True)
class Detection:
    quad: Quad
    presence: float
    flag: float
    """The probability that the card is overlapped in a box, or face down on a board."""


@dataclass(frozen=True)
class FinderOutput:
    guesses: list[Detection]
    """The most likely comes first."""
    cells: NDArray[np.float32]
    """Each cell's middle, in the photo."""
    parts: NDArray[np.float32]
    """For each cell, the log odds that it shows part of a card, outlined or not."""

    @property
    def part_odds(self) -> float:
        return float(np.sort(self.parts)[-CELLS_OF_A_CARD])

    def part_odds_outside(self, quad: Quad) -> float:
        is_outside = np.abs(geometry.project(self.cells, quad, UNIT_SQUARE) - 0.5).max(axis=1) > 0.5
        return float(self.parts[is_outside].max(initial=-99))


class Finder:
    def __init__(self, name: str, weights: Path, most_guesses: int) -> None:
        self._network, self._most_guesses = Network(name, weights, outputs=9), most_guesses

    def look(self, photo: Photo, crop: Crop, window: Quad) -> FinderOutput:
        grid = np.array([crop.width_px, crop.height_px]) // CELL_PX
        cells = np.dstack(np.meshgrid(*(np.arange(count) + 0.5 for count in grid))).reshape(-1, 2)
        # Each cell gives a score for a card's middle, a box, the flag, and a score for any part.
        answers = self._network(images.standardise(photo.cut(crop, window))).reshape(9, -1).T
        scores, boxes = answers[:, 0].copy(), answers[:, 1:-1].copy()
        boxes[:, :2] += cells
        guesses: list[Detection] = []
        while scores.max() > LEAST_SCORE and len(guesses) < self._most_guesses:
            # Every cell on a card votes for its box.
            best = boxes[scores.argmax()]
            voters = np.hypot(*(boxes[:, :2] - best[:2]).T) < 0.4 * np.exp(best[2] + 1)
            voters &= scores > LEAST_SCORE
            mean = np.average(boxes[voters], axis=0, weights=np.exp(scores[voters].clip(max=4)))
            presence, scores[voters] = probability(scores.max()), -np.inf
            box = geometry.box(mean[:2], np.exp(mean[2:4] + 1), np.arctan2(mean[5], mean[4]) / 2)
            quad = geometry.project(box / grid, UNIT_SQUARE, window)
            guesses.append(Detection(quad, presence, probability(mean[-1])))
        return FinderOutput(
            guesses, geometry.project(cells / grid, UNIT_SQUARE, window), answers[:, -1]
        )


@dataclass(frozen=True)
class Outline:
    quad: Quad
    is_a_card: float
    """The framer's own probability, which the guess's adds to."""
    face_down: float
    guess: Detection

    @property
    def presence(self) -> float:
        return self.guess.presence * self.is_a_card

    @property
    def odds(self) -> float:
        """The finder's and the framer's log odds of a card, together."""
        return log_odds(self.guess.presence) + log_odds(self.is_a_card)

    def holds_middle_of(self, quad: Quad, reach: float = 0.5) -> bool:
        """`reach` is how far from this card's middle, in shares of its sides."""
        middle = geometry.project(quad.mean(axis=0, keepdims=True), self.quad, UNIT_SQUARE)
        return bool(np.abs(middle - 0.5).max() < reach)


class Framer:
    def __init__(self, weights: Path) -> None:
        self._network = Network("framer", weights, outputs=8 + len(CONTENTS))

    def frame(self, photo: Photo, guess: Detection) -> Outline | None:
        """None if the guess holds no card."""
        quad = guess.quad
        for _ in range(MOST_FRAMINGS):
            scores = self._network(images.standardise(photo.cut(networks.SURROUNDINGS, quad)))
            (contents,) = softmaxes(scores[8:], CONTENTS)
            if contents[NOTHING] > 0.9:
                return None
            errors = np.clip(scores[:8].reshape(4, 2) * CORNER_UNIT, -0.24, 0.24)
            quad = geometry.project(UNIT_SQUARE + errors, UNIT_SQUARE, quad)
            if np.abs(errors).max() < SETTLED:
                break
        if (is_a_card := 1 - contents[NOTHING]) < 0.5:
            return None
        return Outline(quad, is_a_card, contents[FACE_DOWN] / is_a_card, guess)

    def turned(self, photo: Photo, outline: Outline) -> Outline | None:
        """The outline after a quarter turn, where perspective hides which side is the long one."""
        width, height = geometry.sides_px(outline.quad)
        if width < NEARLY_SQUARE * height:
            return None
        return self.frame(photo, replace(outline.guess, quad=np.roll(outline.quad, 1, axis=0)))


class OutlineFinder:
    def __init__(self, framer: Framer, weights: Path) -> None:
        self._finder = Finder("finder", weights, most_guesses=4)
        self._framer = framer

    def find(self, photo: Photo, squares: list[Quad]) -> list[Outline]:
        """The cards in these squares of the photo, the most likely first."""
        outlines: list[Outline] = []
        for square in squares:
            for guess in self._finder.look(photo, networks.SCENE, square).guesses:
                if not _is_known(guess.quad, outlines):
                    outline = self._framer.frame(photo, guess)
                    if outline and not _is_known(outline.quad, outlines):
                        outlines.append(outline)
        outlines.sort(key=lambda outline: -outline.presence)
        others = [each for each in outlines[1:] if _is_another_card(each, outlines[0])]
        return outlines[:1] + others

    def sees_part_of_a_card(self, photo: Photo) -> bool:
        """The answer is the same however the camera is turned or mirrored."""
        squares = (photo.square, photo.square[[1, 0, 3, 2]])
        views = (each for square in squares for each in self._four_ways(photo, square))
        return fmean(each.part_odds for each in views) > PART_THRESHOLD

    def look_around(self, photo: Photo, quad: Quad) -> list[FinderOutput]:
        around = geometry.square_around(quad.mean(axis=0), WIDE_VIEW * geometry.sides_px(quad)[1])
        return self._four_ways(photo, around)

    def _four_ways(self, photo: Photo, square: Quad) -> list[FinderOutput]:
        """The finder errs differently at each quarter turn."""
        squares = (np.roll(square, turns, axis=0) for turns in range(4))
        return [self._finder.look(photo, networks.SCENE, each) for each in squares]


def _is_another_card(other: Outline, best: Outline) -> bool:
    """Whether a second outline is a card too. Cards on one table look about the same size."""
    size = geometry.sides_px(other.quad)[1] / geometry.sides_px(best.quad)[1]
    return other.presence > 0.3 and 0.5 < size < 2


def _is_known(quad: Quad, outlines: list[Outline]) -> bool:
    return any(outline.holds_middle_of(quad) for outline in outlines)


class OverlapJudge:
    def __init__(self, finder: OutlineFinder, weights: Path) -> None:
        self._finder, self._network = finder, Network("overlap", weights, outputs=1)

    def chance(self, photo: Photo, outline: Outline) -> float:
        """That a second card lies under this one, by the strongest of several signs."""
        quad, flag = outline.quad, log_odds(outline.guess.flag)
        strip = self._strip(photo, quad)
        if strip < ALONE_BY_NETWORK and flag < ALONE_BY_FINDER:
            return probability(np.dot(OVERLAP_WEIGHTS, (strip, flag, flag, 1)))
        strip = fmean(
            [strip, *(self._strip(photo, geometry.grown(quad, each)) for each in MARGINS)]
        )
        views = self._finder.look_around(photo, quad)
        guesses = [guess for each in views for guess in each.guesses[:1]] or [outline.guess]
        flags = fmean(log_odds(guess.flag) for guess in guesses)
        beyond = fmean(
            each.part_odds_outside(geometry.grown(quad, BEYOND_OUTLINE)) for each in views
        )
        signs = (
            np.dot(OVERLAP_WEIGHTS, (strip, flag, flags, 1)),
            strip - SURE_STRIP,
            min(beyond, flags + FINDER_SLACK),
            OFF_CENTRE_ODDS if is_off_centre(photo, quad) else -np.inf,
        )
        return probability(max(signs))

    def _strip(self, photo: Photo, quad: Quad) -> float:
        return float(self._network(images.whiten(photo.cut(networks.NEIGHBOURHOOD, quad)))[0])


def is_off_centre(photo: Photo, quad: Quad) -> bool:
    """Where no edge shows, two cards are outlined as one, whose print is then off its middle."""
    marks = soften(outlines_of(photo.cut(PRINT, quad)), 0.8)[..., 0]
    upside_down = marks[::-1, ::-1][REACH_PX:-REACH_PX, REACH_PX:-REACH_PX]
    fits = cv2.matchTemplate(marks, upside_down, cv2.TM_CCOEFF_NORMED)
    slides = np.hypot(*np.indices(fits.shape) - REACH_PX)
    slid, unslid = fits[slides > OFF_CENTRE_PX].max(), fits[slides <= CENTRED_PX].max()
    return bool(slid >= fits.max() and slid > max(0.6, unslid + 0.3))
