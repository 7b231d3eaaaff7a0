"""Counts the face-up cards in one picture of a board, and then names those that it can."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from zotak_pi.game.inputs import MOST_BOARD_CARDS, Board
from zotak_pi.vision import geometry
from zotak_pi.vision.board.candidates import Candidate
from zotak_pi.vision.board.rows import row_among
from zotak_pi.vision.detect import Detection, Finder, Outline
from zotak_pi.vision.geometry import UNIT_SQUARE, Crop, Quad
from zotak_pi.vision.images import Photo, Picture
from zotak_pi.vision.networks import CELL_PX, log_odds
from zotak_pi.vision.recogniser import Recogniser

FIRST_LOOK_PIXELS, MOST_PIXELS = 304 * 112, 800 * 600
"""How large the whole picture is shown to the finder at first, and at most."""
BEST_PX, GOOD_PX = 66, (48, 84)
"""The finder is shown the picture again if its cards were not about this long."""
SAME_PLACE = 0.3
"""Two outlines whose middles are within this share of a card's sides are of one card."""
WORTH_NAMING = 4
"""An outline is looked at no further unless its log odds of being a card are above this."""


@dataclass(frozen=True)
class BoardReading:
    cards: Board
    quads: tuple[Quad, ...]
    reasons: tuple[str | None, ...]
    """Why each card has no name."""

    @classmethod
    def of(cls, row: Sequence[Candidate]) -> "BoardReading":
        """A deck has one of each card, so a name that comes twice is wrong at least once."""
        names = [each.card for each in row]
        cards = tuple(card if names.count(card) == 1 else None for card in names)
        reasons = tuple(
            None if card else f"two cards read as {each.card}" if each.card else each.reason
            for card, each in zip(cards, row, strict=True)
        )
        return cls(cards, tuple(each.quad for each in row), reasons)

    def __str__(self) -> str:
        return " ".join(str(card or "?") for card in self.cards) or "empty"


class BoardReader:
    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._finder = Finder("board", recogniser.weights, most_guesses=16)

    def read(self, picture: Picture) -> BoardReading:
        photo = Photo(picture)
        found = [self.examine(photo, outline) for outline in self.find(photo, search=True)]
        faces: list[Candidate] = []
        for each in sorted(found, key=lambda each: (not each.card, -each.plainness)):
            if each.is_a_face([other for other in found if other is not each]) and each.has_room(
                faces
            ):
                faces.append(each)
        quads = [face.quad for face in faces]
        row = _tightest(row_among(quads, photo.middle), quads)
        return BoardReading.of([faces[at] for at in row])

    def find(self, photo: Photo, *, search: bool = False) -> list[Outline]:
        """All that may be cards lying face up. With `search`, even where they are tiny."""
        scale = (FIRST_LOOK_PIXELS / (photo.width_px * photo.height_px)) ** 0.5
        guesses = self._look(photo, scale)
        if search and not _plainest(guesses):
            guesses = self._look(photo, scale := scale * 2.6)
        if plainest := _plainest(guesses):
            length_px = median(geometry.sides_px(guess.quad)[1] for guess in plainest)
            if not GOOD_PX[0] < length_px * scale < GOOD_PX[1]:
                guesses = self._look(photo, BEST_PX / length_px)
        outlines: list[Outline] = []
        for guess in guesses:
            outline = self._recogniser.framer.frame(photo, guess)
            if outline and not any(
                each.holds_middle_of(outline.quad, SAME_PLACE) for each in outlines
            ):
                outlines.append(outline)
        return [each for each in outlines if _may_be_a_face(each) and _is_inside(each, photo)]

    def examine(self, photo: Photo, outline: Outline) -> Candidate:
        first = self._examine(photo, outline)
        turned = None if first.card else self._recogniser.framer.turned(photo, outline)
        second = self._examine(photo, turned) if turned else first
        return second if second.plainness > first.plainness else first

    def _examine(self, photo: Photo, outline: Outline) -> Candidate:
        reading = self._recogniser.read_card(photo, outline.quad)
        # A card that is too small or too dark to be named is still counted.
        study, witnesses = reading.study, self._recogniser.witnesses
        predictions = study.predictions if study else witnesses.hear(photo, outline.quad)
        return Candidate.of(outline, predictions, reading)

    def _look(self, photo: Photo, scale: float) -> list[Detection]:
        size = np.array([photo.width_px, photo.height_px])
        scale = min(scale, (MOST_PIXELS / size.prod()) ** 0.5)
        shown = np.ceil(size * scale / CELL_PX).clip(2, 100).astype(int) * CELL_PX
        window = ((UNIT_SQUARE - 0.5) * shown / scale + photo.middle).astype(np.float32)
        return self._finder.look(photo, Crop(0, 0, 1, 1, *shown.tolist()), window).guesses


def _plainest(guesses: list[Detection]) -> list[Detection]:
    """The likely guesses, less any that are far less likely than the first."""
    least = max([0.0, *(log_odds(guess.presence) / 2 for guess in guesses[:1])])
    return [guess for guess in guesses if log_odds(guess.presence) > least]


def _may_be_a_face(outline: Outline) -> bool:
    return outline.odds > WORTH_NAMING and (outline.face_down + outline.guess.flag) / 2 < 0.5


def _is_inside(outline: Outline, photo: Photo) -> bool:
    """A card that is much cut off belongs to what lies beyond the picture."""
    core = geometry.grown(outline.quad, -0.25)
    return bool(np.all((core > 0) & (core < (photo.width_px, photo.height_px))))


def _tightest(row: list[int], quads: list[Quad]) -> list[int]:
    """Of a row that is too long, the five that lie closest together."""
    runs = (row[at : at + MOST_BOARD_CARDS] for at in range(len(row) - MOST_BOARD_CARDS + 1))
    return min(
        runs, key=lambda run: np.hypot(*(quads[run[-1]] - quads[run[0]]).mean(axis=0)), default=row
    )
