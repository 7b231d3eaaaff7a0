"""Counts the face-up cards in one picture of a board, and identifies those that it can."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median

import numpy as np

from zotak_pi.game.inputs import MOST_BOARD_CARDS, Board
from zotak_pi.vision import geometry
from zotak_pi.vision.board.candidates import Candidate
from zotak_pi.vision.board.rows import board_among, size_difference
from zotak_pi.vision.detect import Detection, Outline
from zotak_pi.vision.geometry import UNIT_SQUARE, Crop, Quad
from zotak_pi.vision.images import Photo, Picture
from zotak_pi.vision.networks import CELL_PX, log_odds
from zotak_pi.vision.recogniser import Recogniser

FIRST_PASS_PIXELS, MOST_PIXELS = 304 * 112, 800 * 600
"""The size to which a picture is scaled for the finder: on the first pass, and at most."""
CLOSER_LOOK = 2.6
"""To search for tiny cards, the picture is enlarged by this much more."""
SURE_LOG_ODDS = 8
"""Above these log odds, the finder is sure of a card. The closer look is taken only if the first
pass is not sure, and is used only if it is sure itself, since tiny marks can look like cards."""
CARD_LENGTH_PX = (48, 84)
"""The finder works best on cards of this length. If they are not, it runs again at a new scale."""
SAME_PLACE = 0.3
"""Two outlines whose middles are within this share of a card's sides are of one card."""
MOST_SIZE_DIFFERENCE = 0.15
"""An outline that differs in size from the clearest one by more than this is tried again."""
LEAST_LOG_ODDS = 4
"""An outline is classified only if its log odds of being a card are above this."""


@dataclass(frozen=True)
class BoardReading:
    cards: Board
    """None is a card that is not identified. There may be more than five cards."""
    quads: tuple[Quad, ...]
    reasons: tuple[str | None, ...]
    """For each card, why it is not identified, or None."""

    @classmethod
    def of(cls, board: Sequence[Candidate]) -> "BoardReading":
        """Make the reading of these cards. If two are read as one card, neither is identified."""
        names = [each.card for each in board]
        cards = tuple(card if names.count(card) == 1 else None for card in names)
        reasons = tuple(
            None if card else f"two cards read as {each.card}" if each.card else each.reason
            for card, each in zip(cards, board, strict=True)
        )
        return cls(cards, tuple(each.quad for each in board), reasons)

    @property
    def warning(self) -> str | None:
        """What is wrong with the board as a whole, if anything is."""
        if len(self.cards) > MOST_BOARD_CARDS:
            return f"{len(self.cards)} cards lie face up, but a board has only five"
        return None

    def __str__(self) -> str:
        return " ".join(str(card or "?") for card in self.cards) or "empty"


class BoardReader:
    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._finder, self._framer = recogniser.detector.finder, recogniser.detector.framer

    def read(self, picture: Picture, *, in_region: bool = False) -> BoardReading:
        """Read the longest row of cards in the picture.

        With `in_region`, the picture is the board's region, and every card in it counts.
        """
        photo = Photo(picture)
        outlines = self.find_outlines(photo, search=True)
        found = [self.classify(photo, outline) for outline in outlines]
        cards: list[Candidate] = []
        for candidate in sorted(found, key=lambda each: each.priority, reverse=True):
            others = [other for other in found if other is not candidate]
            if candidate.is_a_card(others) and candidate.fits_beside(cards):
                cards.append(candidate)
        board = board_among([card.quad for card in cards], photo.middle, in_region=in_region)
        return BoardReading.of([cards[index] for index in board])

    def find_outlines(self, photo: Photo, *, search: bool = False) -> list[Outline]:
        """Return the outlines that may be face-up cards. With `search`, tiny ones are found too."""
        scale = (FIRST_PASS_PIXELS / (photo.width_px * photo.height_px)) ** 0.5
        detections = self._detect(photo, scale)
        if search and _top_log_odds(detections) < SURE_LOG_ODDS:
            closer = self._detect(photo, scale * CLOSER_LOOK)
            if _top_log_odds(closer) >= SURE_LOG_ODDS:
                detections, scale = closer, scale * CLOSER_LOOK
        if confident := _confident(detections):
            length_px = median(geometry.sides_px(each.quad)[1] for each in confident)
            if not CARD_LENGTH_PX[0] < length_px * scale < CARD_LENGTH_PX[1]:
                detections = self._detect(photo, fmean(CARD_LENGTH_PX) / length_px)
        outlines: list[Outline] = []
        for outline in self._refine(photo, detections):
            if not any(each.contains_middle_of(outline.quad, SAME_PLACE) for each in outlines):
                outlines.append(outline)
        return [each for each in outlines if _may_be_face_up(each) and each.is_inside(photo)]

    def classify(self, photo: Photo, outline: Outline) -> Candidate:
        """Classify an outline. One that is nearly square is also tried after a quarter turn."""
        first = Candidate.read(self._recogniser, photo, outline)
        turned = None if first.card else self._framer.turned(photo, outline)
        second = Candidate.read(self._recogniser, photo, turned) if turned else first
        return second if second.score > first.score else first

    def _refine(self, photo: Photo, detections: list[Detection]) -> list[Outline]:
        """Return the outline of each detection that has one."""
        outlines = list(filter(None, (self._framer.refine(photo, each) for each in detections)))
        best = max(filter(_may_be_face_up, outlines), key=lambda each: each.log_odds, default=None)
        return [self._at_size_of(best.quad, photo, each) for each in outlines] if best else []

    def _at_size_of(self, card: Quad, photo: Photo, outline: Outline) -> Outline:
        """Return an outline of this card's size if the framer finds one here, or else the old one.

        The framer may outline two cards that touch as one, or only the lit part of a card. Since a
        deck's cards are all one size, it then does better if it starts again from that size.
        """
        if size_difference(outline.quad, card) < MOST_SIZE_DIFFERENCE:
            return outline
        rough = outline.detection.quad
        margins = (np.divide(geometry.sides_px(card), geometry.sides_px(rough)) - 1) / 2
        resized = replace(outline.detection, quad=geometry.grown(rough, margins))
        again = self._framer.refine(photo, resized)
        has_size = again and size_difference(again.quad, card) < MOST_SIZE_DIFFERENCE
        return again if again and has_size else outline

    def _detect(self, photo: Photo, scale: float) -> list[Detection]:
        size = np.array([photo.width_px, photo.height_px])
        scale = min(scale, (MOST_PIXELS / size.prod()) ** 0.5)
        shown = np.ceil(size * scale / CELL_PX).clip(2, 100).astype(int) * CELL_PX
        window = ((UNIT_SQUARE - 0.5) * shown / scale + photo.middle).astype(np.float32)
        return self._finder.detect(photo, Crop(0, 0, 1, 1, *shown.tolist()), window, most=16)


def _confident(detections: list[Detection]) -> list[Detection]:
    """Return the detections that are probably cards, with at least half the top log odds."""
    least = max(_top_log_odds(detections) / 2, 0)
    return [each for each in detections if log_odds(each.is_a_card) > least]


def _top_log_odds(detections: list[Detection]) -> float:
    return max((log_odds(each.is_a_card) for each in detections), default=-np.inf)


def _may_be_face_up(outline: Outline) -> bool:
    is_face_up = (outline.is_face_down + outline.detection.is_face_down) / 2 < 0.5
    return is_face_up and outline.log_odds > LEAST_LOG_ODDS
