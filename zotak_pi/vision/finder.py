"""Guesses roughly where cards lie, from one look at a whole scene."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from zotak_pi.vision import views
from zotak_pi.vision.answers import CELL_PX, CELLS_OF_A_CARD
from zotak_pi.vision.network import Network, probability
from zotak_pi.vision.views import UNIT_SQUARE, Cutout, Photo, Quad

WORTH_A_LOOK = -1.5
"""The score, as log odds, above which a cell's box is a guess."""


@dataclass(frozen=True)
class Guess:
    quad: Quad
    presence: float
    flag: float
    """The probability that the card is overlapped in a box, or face down on a board."""


@dataclass(frozen=True)
class Sighting:
    guesses: list[Guess]
    """The plainest comes first."""
    cells: NDArray[np.float32]
    """Each cell's middle, in the photo."""
    parts: NDArray[np.float32]
    """For each cell, the log odds that it shows part of a card, outlined or not."""

    @property
    def part_odds(self) -> float:
        return float(np.sort(self.parts)[-CELLS_OF_A_CARD])

    def part_odds_outside(self, quad: Quad) -> float:
        is_outside = np.abs(views.project(self.cells, quad, UNIT_SQUARE) - 0.5).max(axis=1) > 0.5
        return float(self.parts[is_outside].max(initial=-99))


class Finder:
    def __init__(self, name: str, weights: Path, most_guesses: int) -> None:
        self._network, self._most_guesses = Network(name, weights, outputs=9), most_guesses

    def look(self, photo: Photo, cutout: Cutout, window: Quad) -> Sighting:
        grid = np.array([cutout.width_px, cutout.height_px]) // CELL_PX
        cells = np.dstack(np.meshgrid(*(np.arange(count) + 0.5 for count in grid))).reshape(-1, 2)
        # Each cell gives a score for a card's middle, a box, the flag, and a score for any part.
        answers = self._network(views.standardise(photo.cut(cutout, window))).reshape(9, -1).T
        scores, boxes = answers[:, 0].copy(), answers[:, 1:-1].copy()
        boxes[:, :2] += cells
        guesses: list[Guess] = []
        while scores.max() > WORTH_A_LOOK and len(guesses) < self._most_guesses:
            # Every cell on a card votes for its box.
            best = boxes[scores.argmax()]
            voters = np.hypot(*(boxes[:, :2] - best[:2]).T) < 0.4 * np.exp(best[2] + 1)
            voters &= scores > WORTH_A_LOOK
            mean = np.average(boxes[voters], axis=0, weights=np.exp(scores[voters].clip(max=4)))
            presence, scores[voters] = probability(scores.max()), -np.inf
            box = views.box(mean[:2], np.exp(mean[2:4] + 1), np.arctan2(mean[5], mean[4]) / 2)
            quad = views.project(box / grid, UNIT_SQUARE, window)
            guesses.append(Guess(quad, presence, probability(mean[-1])))
        return Sighting(guesses, views.project(cells / grid, UNIT_SQUARE, window), answers[:, -1])
