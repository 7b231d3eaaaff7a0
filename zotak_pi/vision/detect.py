"""Finds the cards in any photograph: where each lies, and whether another lies under it."""

from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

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

LEAST_SCORE = -1.5
"""The log odds above which a cell's box is a detection."""
MOST_FRAMINGS = 4
SETTLED = 0.025
"""Framing stops once no corner moves by more than this share of the card's side."""
NEARLY_SQUARE = 0.82
"""A card whose width is over this share of its height may have been framed sideways."""
OUTPUTS_A_CELL = 10
"""The log odds of a card's middle, its box (six), and the log odds that the card is overlapped,
that it is face down, and that any part of a card shows."""


@dataclass(frozen=True)
class Detection:
    quad: Quad
    presence: float
    overlapped: float
    face_down: float


class Finder:
    """Says roughly where each card lies, in a box or on the board."""

    def __init__(self, weights: Path) -> None:
        self._network = Network("finder", weights, outputs=OUTPUTS_A_CELL)

    def detect(self, photo: Photo, crop: Crop, window: Quad, most: int) -> list[Detection]:
        """The most likely comes first."""
        grid = np.array([crop.width_px, crop.height_px]) // CELL_PX
        cells = np.dstack(np.meshgrid(*(np.arange(count) + 0.5 for count in grid))).reshape(-1, 2)
        answers = self._answers(photo, crop, window)
        scores, boxes = answers[:, 0].copy(), answers[:, 1:-1].copy()
        boxes[:, :2] += cells
        found: list[Detection] = []
        while scores.max() > LEAST_SCORE and len(found) < most:
            # Every cell on a card votes for its box.
            best = boxes[scores.argmax()]
            voters = np.hypot(*(boxes[:, :2] - best[:2]).T) < 0.4 * np.exp(best[2] + 1)
            voters &= scores > LEAST_SCORE
            mean = np.average(boxes[voters], axis=0, weights=np.exp(scores[voters].clip(max=4)))
            presence, scores[voters] = probability(scores.max()), -np.inf
            box = geometry.box(mean[:2], np.exp(mean[2:4] + 1), np.arctan2(mean[5], mean[4]) / 2)
            quad = geometry.project(box / grid, UNIT_SQUARE, window)
            found.append(Detection(quad, presence, *map(probability, mean[6:])))
        return found

    def part_features(self, photo: Photo) -> dict[str, float]:
        """Signs that part of a card shows. They are alike however the camera is mounted."""
        squares = (photo.square, geometry.flipped(photo.square))
        views = (np.roll(square, turns, axis=0) for square in squares for turns in range(4))
        parts = (self._answers(photo, networks.SCENE, view)[:, -1] for view in views)
        return {"finder": fmean(np.sort(each)[-CELLS_OF_A_CARD] for each in parts)}

    def _answers(self, photo: Photo, crop: Crop, window: Quad) -> NDArray[np.float32]:
        answers = self._network(images.standardise(photo.cut(crop, window)))
        return answers.reshape(OUTPUTS_A_CELL, -1).T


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


class Detector:
    """The three networks that outline cards, and look for a second one under each."""

    def __init__(self, weights: Path) -> None:
        self.finder, self.framer = Finder(weights), Framer(weights)
        self._overlap = Network("overlap", weights, outputs=1)

    def outlines(self, photo: Photo, squares: list[Quad]) -> list[Outline]:
        """The cards in these squares of the photo, the most likely first."""
        outlines: list[Outline] = []
        for square in squares:
            for guess in self.finder.detect(photo, networks.SCENE, square, most=4):
                if not _is_known(guess.quad, outlines):
                    outline = self.framer.frame(photo, guess)
                    if outline and not _is_known(outline.quad, outlines):
                        outlines.append(outline)
        outlines.sort(key=lambda outline: -outline.presence)
        others = [each for each in outlines[1:] if _is_another_card(each, outlines[0])]
        return outlines[:1] + others

    def overlap_features(self, photo: Photo, outline: Outline) -> dict[str, float]:
        """Two networks' log odds that a second card lies under this one."""
        (around,) = self._overlap(images.whiten(photo.cut(networks.NEIGHBOURHOOD, outline.quad)))
        return {"overlap": float(around), "finder": log_odds(outline.guess.overlapped)}


def _is_another_card(other: Outline, best: Outline) -> bool:
    """Whether a second outline is a card too. Cards on one table look about the same size."""
    size = geometry.sides_px(other.quad)[1] / geometry.sides_px(best.quad)[1]
    return other.presence > 0.3 and 0.5 < size < 2


def _is_known(quad: Quad, outlines: list[Outline]) -> bool:
    return any(outline.holds_middle_of(quad) for outline in outlines)
