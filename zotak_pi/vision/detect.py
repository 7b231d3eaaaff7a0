"""Finds the cards in any photograph: where each one is, and whether another is under it."""

from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
from numpy.typing import NDArray

from zotak_pi.vision import geometry, images, networks
from zotak_pi.vision.decisions import Regression
from zotak_pi.vision.geometry import UNIT_SQUARE, Crop, Quad
from zotak_pi.vision.images import Photo
from zotak_pi.vision.networks import (
    CELL_PX,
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
"""A cell proposes a card if its log odds are above this."""
MOST_REFINEMENTS = 4
SETTLED = 0.025
"""Refining stops once no corner moves by more than this share of the card's side."""
NEARLY_SQUARE = 0.82
"""A card whose width is over this share of its height may have been outlined sideways."""
CLEAR_LOG_ODDS = 4
"""If the overlap network is this sure either way, more views would be a waste of time."""
OUTPUTS_A_CELL = 10
"""For each cell, the finder gives the log odds that a card's middle is there, and six numbers for
that card's rectangle. It then gives the log odds that the card is on top of another, that it is
face down, and that any part of a card is in the cell."""
FRAMER_OUTPUTS = 8 + len(CONTENTS)
"""The framer gives each corner's error, across and down, and then what the outline contains."""


@dataclass(frozen=True)
class Detection:
    """The finder's rough rectangle around a card, with three probabilities."""

    quad: Quad
    is_a_card: float
    is_overlapped: float
    is_face_down: float


class Finder:
    """Finds roughly where each card is, in a box or on the board."""

    def __init__(self, weights: Path) -> None:
        self._network = Network("finder", weights, networks.SCENE, outputs=OUTPUTS_A_CELL)

    def detect(self, photo: Photo, crop: Crop, window: Quad, most: int) -> list[Detection]:
        """Return the cards in this window of the photo, the likeliest first."""
        grid = np.array([crop.width_px, crop.height_px]) // CELL_PX
        cells = np.dstack(np.meshgrid(*(np.arange(count) + 0.5 for count in grid))).reshape(-1, 2)
        outputs = self._outputs(photo, crop, window)
        scores, proposals = outputs[:, 0].copy(), outputs[:, 1:-1].copy()
        proposals[:, :2] += cells
        found: list[Detection] = []
        while scores.max() > LEAST_SCORE and len(found) < most:
            # Several cells propose the same card, so their proposals are averaged.
            best = proposals[scores.argmax()]
            voters = np.hypot(*(proposals[:, :2] - best[:2]).T) < 0.4 * np.exp(best[2] + 1)
            voters &= scores > LEAST_SCORE
            votes = np.exp(scores[voters].clip(max=4))
            mean = np.average(proposals[voters], axis=0, weights=votes)
            is_a_card = probability(scores.max())
            scores[voters] = -np.inf
            size, angle = np.exp(mean[2:4] + 1), np.arctan2(mean[5], mean[4]) / 2
            quad = geometry.project(geometry.box(mean[:2], size, angle) / grid, UNIT_SQUARE, window)
            found.append(Detection(quad, is_a_card, *map(probability, mean[6:])))
        return found

    def part_features(self, photo: Photo) -> dict[str, float]:
        """Return the finder's log odds that part of a card shows in its likeliest cell.

        Eight turns and mirrorings are averaged, so the way the camera is mounted does not matter.
        """
        squares = (photo.square, geometry.flipped(photo.square))
        views = (np.roll(square, turns, axis=0) for square in squares for turns in range(4))
        grids = (self._outputs(photo, networks.SCENE, view)[:, -1] for view in views)
        return {"finder": fmean(cells.max() for cells in grids)}

    def _outputs(self, photo: Photo, crop: Crop, window: Quad) -> NDArray[np.float32]:
        outputs = self._network(images.standardise(photo.cut(crop, window)))
        return outputs.reshape(OUTPUTS_A_CELL, -1).T


@dataclass(frozen=True)
class Outline:
    """A card's exact corners, with the framer's two probabilities and the finder's detection."""

    quad: Quad
    is_a_card: float
    is_face_down: float
    detection: Detection

    @property
    def features(self) -> dict[str, float]:
        """Each of the two networks' log odds that this is a card."""
        return {"finder": log_odds(self.detection.is_a_card), "framer": log_odds(self.is_a_card)}

    @property
    def log_odds(self) -> float:
        return sum(self.features.values())

    def contains_middle_of(self, quad: Quad, reach: float = 0.5) -> bool:
        """`reach` is the largest distance from this card's middle, as a share of its sides."""
        middle = geometry.project(quad.mean(axis=0, keepdims=True), self.quad, UNIT_SQUARE)
        return bool(np.abs(middle - 0.5).max() < reach)

    def is_inside(self, photo: Photo) -> bool:
        """Whether the card's middle is in the picture. The edge may cut the rest of it off."""
        middle = self.quad.mean(axis=0)
        return bool(np.all((middle > 0) & (middle < (photo.width_px, photo.height_px))))


class Framer:
    """Moves a rough rectangle's corners onto the card's own."""

    def __init__(self, weights: Path) -> None:
        self._network = Network("framer", weights, networks.SURROUNDINGS, outputs=FRAMER_OUTPUTS)

    def refine(self, photo: Photo, detection: Detection) -> Outline | None:
        """Return the card's outline, or None if there is no card there after all."""
        quad = detection.quad
        for _ in range(MOST_REFINEMENTS):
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
        return Outline(quad, is_a_card, contents[FACE_DOWN] / is_a_card, detection)

    def turned(self, photo: Photo, outline: Outline) -> Outline | None:
        """Return a nearly square outline after a quarter turn, and None for any other.

        Seen at a slant, a card's short side can look like its long one.
        """
        width, height = geometry.sides_px(outline.quad)
        if width < NEARLY_SQUARE * height:
            return None
        return self.refine(photo, replace(outline.detection, quad=np.roll(outline.quad, 1, axis=0)))


class Detector:
    """The three networks that outline cards, and look for a second card under one."""

    def __init__(self, weights: Path) -> None:
        self.finder, self.framer = Finder(weights), Framer(weights)
        self._overlap = Network("overlap", weights, networks.NEIGHBOURHOOD, outputs=1)

    def outlines(self, photo: Photo, squares: list[Quad]) -> list[Outline]:
        """Return what may be cards in these squares of the photo, the likeliest first."""
        outlines: list[Outline] = []
        for square in squares:
            for detection in self.finder.detect(photo, networks.SCENE, square, most=4):
                if not _is_already_found(detection.quad, outlines):
                    outline = self.framer.refine(photo, detection)
                    if outline and not _is_already_found(outline.quad, outlines):
                        outlines.append(outline)
        return sorted(outlines, key=lambda outline: -outline.log_odds)

    def cards(self, photo: Photo, squares: list[Quad], is_a_card: Regression) -> list[Outline]:
        """Return those outlines that are cards, and not print, paper, fingers or chips."""
        cards = [
            each for each in self.outlines(photo, squares) if is_a_card.says_yes(each.features)
        ]
        return cards[:1] + [each for each in cards[1:] if _is_in_same_box(photo, each, cards[0])]

    def overlap_features(self, photo: Photo, outline: Outline) -> dict[str, float]:
        """Return two networks' log odds that a second card is under this one."""
        return {
            "overlap": self.overlap_log_odds(photo, outline.quad),
            "finder": log_odds(outline.detection.is_overlapped),
        }

    def overlap_log_odds(self, photo: Photo, quad: Quad) -> float:
        """Return the overlap network's log odds that a second card is under this one.

        A small shift of the outline changes the answer. If that is not clear, it is therefore
        averaged with the answers for a mirrored, a wider and a tighter view.
        """
        mirrored = geometry.flipped(quad)
        odds = [self._overlap(neighbourhood(photo, quad))[0]]
        if abs(odds[0]) < CLEAR_LOG_ODDS:
            wider = geometry.grown(quad, networks.WIDER)
            views = (mirrored, wider, geometry.grown(mirrored, networks.TIGHTER))
            odds += [self._overlap(neighbourhood(photo, view))[0] for view in views]
        return fmean(odds)


def neighbourhood(photo: Photo, quad: Quad) -> NDArray[np.float32]:
    """Return the overlap network's input. Outside the picture it is -2, where black is -1.

    Otherwise a pale table that the picture's edge cuts off would look like a second card.
    """
    cut, inside = (each(networks.NEIGHBOURHOOD, quad) for each in (photo.cut, photo.covers))
    return np.asarray(images.whiten(cv2.copyTo(cut, inside)) - (1 - inside[..., None]))


def _is_in_same_box(photo: Photo, other: Outline, best: Outline) -> bool:
    """Whether a second card is in the same box. If so, about a card's area of it shows."""
    share = photo.area_of(other.quad) / cv2.contourArea(best.quad)
    return 1 / 4 < share < 4 and other.is_inside(photo)


def _is_already_found(quad: Quad, outlines: list[Outline]) -> bool:
    return any(outline.contains_middle_of(quad) for outline in outlines)
