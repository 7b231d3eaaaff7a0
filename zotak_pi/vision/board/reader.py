"""Counts the face-up cards in one picture of a board, and names those that it can."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from zotak_pi.game.inputs import MOST_BOARD_CARDS, Board
from zotak_pi.vision import geometry
from zotak_pi.vision.board.candidates import Candidate
from zotak_pi.vision.board.rows import board_among
from zotak_pi.vision.detect import Detection, Outline
from zotak_pi.vision.geometry import UNIT_SQUARE, Crop, Quad
from zotak_pi.vision.images import Photo, Picture
from zotak_pi.vision.networks import CELL_PX, log_odds
from zotak_pi.vision.recogniser import Recogniser

FIRST_PASS_PIXELS, MOST_PIXELS = 304 * 112, 800 * 600
"""The size to which a picture is scaled for the finder: on the first pass, and at most."""
CARD_LENGTH_PX = (48, 84)
"""The finder works best on cards of this length. If they are not, it runs again at a new scale."""
SAME_PLACE = 0.3
"""Two outlines whose middles are within this share of a card's sides are of one card."""
LEAST_OUTLINE_ODDS = 4
"""An outline is classified only if its log odds of being a card are above this."""


@dataclass(frozen=True)
class BoardReading:
    cards: Board
    """None stands for a card that has no name. There may be more than five."""
    quads: tuple[Quad, ...]
    reasons: tuple[str | None, ...]
    """Why each card has no name."""

    @classmethod
    def of(cls, board: Sequence[Candidate]) -> "BoardReading":
        """A deck has one of each card, so a name that comes twice is given to neither."""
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
        """With `in_region`, the picture is the board's region, and every card in it counts.

        Otherwise only the longest row of cards does.
        """
        photo = Photo(picture)
        found = [self.examine(photo, outline) for outline in self.find(photo, search=True)]
        cards: list[Candidate] = []
        for each in sorted(found, key=lambda each: each.priority, reverse=True):
            others = [other for other in found if other is not each]
            if each.is_a_card(others) and each.has_room(cards):
                cards.append(each)
        board = board_among([card.quad for card in cards], photo.middle, in_region=in_region)
        return BoardReading.of([cards[at] for at in board])

    def find(self, photo: Photo, *, search: bool = False) -> list[Outline]:
        """The outlines that may be face-up cards. With `search`, tiny ones are found too."""
        scale = (FIRST_PASS_PIXELS / (photo.width_px * photo.height_px)) ** 0.5
        detections = self._detect(photo, scale)
        if search and not _confident(detections):
            detections = self._detect(photo, scale := scale * 2.6)
        if confident := _confident(detections):
            length_px = median(geometry.sides_px(each.quad)[1] for each in confident)
            if not CARD_LENGTH_PX[0] < length_px * scale < CARD_LENGTH_PX[1]:
                detections = self._detect(photo, fmean(CARD_LENGTH_PX) / length_px)
        outlines: list[Outline] = []
        for detection in detections:
            outline = self._framer.frame(photo, detection)
            if outline and not any(
                each.holds_middle_of(outline.quad, SAME_PLACE) for each in outlines
            ):
                outlines.append(outline)
        return [each for each in outlines if _may_be_face_up(each) and _is_inside(each, photo)]

    def examine(self, photo: Photo, outline: Outline) -> Candidate:
        """Classify an outline. One that is nearly square is also tried after a quarter turn."""
        first = Candidate.read(self._recogniser, photo, outline)
        turned = None if first.card else self._framer.turned(photo, outline)
        second = Candidate.read(self._recogniser, photo, turned) if turned else first
        return second if second.score > first.score else first

    def _detect(self, photo: Photo, scale: float) -> list[Detection]:
        size = np.array([photo.width_px, photo.height_px])
        scale = min(scale, (MOST_PIXELS / size.prod()) ** 0.5)
        shown = np.ceil(size * scale / CELL_PX).clip(2, 100).astype(int) * CELL_PX
        window = ((UNIT_SQUARE - 0.5) * shown / scale + photo.middle).astype(np.float32)
        return self._finder.detect(photo, Crop(0, 0, 1, 1, *shown.tolist()), window, most=16)


def _confident(detections: list[Detection]) -> list[Detection]:
    """The detections that are probably cards, and have at least half the best one's log odds."""
    least = max([0.0, *(log_odds(best.presence) / 2 for best in detections[:1])])
    return [each for each in detections if log_odds(each.presence) > least]


def _may_be_face_up(outline: Outline) -> bool:
    is_face_up = (outline.face_down + outline.guess.face_down) / 2 < 0.5
    return is_face_up and outline.odds > LEAST_OUTLINE_ODDS


def _is_inside(outline: Outline, photo: Photo) -> bool:
    """A card that the picture's edge cuts off counts if its outline's middle is in the picture."""
    middle = outline.quad.mean(axis=0)
    return bool(np.all((middle > 0) & (middle < (photo.width_px, photo.height_px))))
