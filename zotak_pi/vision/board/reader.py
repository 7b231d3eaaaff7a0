"""Counts the face-up cards in one picture of a board, and then names those that it can."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import MOST_BOARD_CARDS, Board
from zotak_pi.vision import views
from zotak_pi.vision.answers import CELL_PX, NOTHING
from zotak_pi.vision.board.rows import row_among
from zotak_pi.vision.finder import Finder, Guess
from zotak_pi.vision.framer import Outline
from zotak_pi.vision.recogniser import Reading, Recogniser
from zotak_pi.vision.views import UNIT_SQUARE, Cutout, Photo, Picture, Quad

FIRST_LOOK_PIXELS, MOST_PIXELS = 384 * 144, 800 * 600
"""How large the whole picture is shown to the finder at first, and at most."""
BEST_PX, GOOD_PX = 70, (48, 100)
"""The finder is shown the picture again if its cards were not about this long."""
SAME_PLACE = 0.3
"""Two outlines whose middles are within this share of a card's sides are of one card."""
PRESENT = 0.5
MOST_OVERLAP = 0.5
"""Cards on a board overlap only slightly, so an outline that is covered by more straddles two."""


@dataclass(frozen=True)
class BoardReading:
    cards: Board
    quads: tuple[Quad, ...]

    def __str__(self) -> str:
        return " ".join(str(card or "?") for card in self.cards) or "empty"


class BoardReader:
    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._finder = Finder("board", recogniser.weights, most_guesses=16)

    def read(self, picture: Picture) -> BoardReading:
        photo = Photo(picture)
        readings = (self.name(photo, quad) for quad in self.find(photo, search=True))
        faces: list[Reading] = []
        for reading in sorted(filter(shows_a_face, readings), key=lambda each: not each.card):
            if reading.card or not is_crowded_out(reading.quads[0], [f.quads[0] for f in faces]):
                faces.append(reading)
        quads = [face.quads[0] for face in faces]
        row = _tightest(row_among(quads, photo.middle), quads)
        cards = without_twins([faces[at].card for at in row])
        return BoardReading(cards, tuple(quads[at] for at in row))

    def find(self, photo: Photo, *, search: bool = False) -> list[Quad]:
        """Every card that lies face up. With `search`, even where they are tiny."""
        scale = (FIRST_LOOK_PIXELS / (photo.width_px * photo.height_px)) ** 0.5
        guesses = self._look(photo, scale)
        if search and not any(guess.presence > PRESENT for guess in guesses):
            guesses = self._look(photo, scale := scale * 2.2)
        if plain := [guess.quad for guess in guesses if guess.presence > PRESENT]:
            length_px = median(views.sides_px(quad)[1] for quad in plain)
            if not GOOD_PX[0] < length_px * scale < GOOD_PX[1]:
                guesses = self._look(photo, BEST_PX / length_px)
        outlines: list[Outline] = []
        for guess in guesses:
            outline = self._recogniser.framer.frame(photo, guess)
            if outline and not any(
                each.holds_middle_of(outline.quad, SAME_PLACE) for each in outlines
            ):
                outlines.append(outline)
        return [each.quad for each in outlines if _is_face_up(each) and _is_inside(each, photo)]

    def name(self, photo: Photo, quad: Quad) -> Reading:
        return self._recogniser.read_card(photo, quad)

    def _look(self, photo: Photo, scale: float) -> list[Guess]:
        size = np.array([photo.width_px, photo.height_px])
        scale = min(scale, (MOST_PIXELS / size.prod()) ** 0.5)
        shown = np.ceil(size * scale / CELL_PX).clip(2, 100).astype(int) * CELL_PX
        window = ((UNIT_SQUARE - 0.5) * shown / scale + photo.middle).astype(np.float32)
        return self._finder.look(photo, Cutout(0, 0, 1, 1, *shown.tolist()), window).guesses


def without_twins(cards: Sequence[Card | None]) -> Board:
    """A deck has one of each card, so a name that comes twice is wrong at least once."""
    return tuple(card if cards.count(card) == 1 else None for card in cards)


def shows_a_face(reading: Reading) -> bool:
    """A printed place has a card's outline too, but neither an index nor anything in its middle."""
    if reading.card or not (study := reading.study):
        return True
    has_index = any(index.rank[NOTHING] < 0.3 for index in study.testimony.indices)
    return study.testimony.body[NOTHING] < (0.5 if has_index else 0.15)


def is_crowded_out(quad: Quad, others: Sequence[Quad]) -> bool:
    covered = sum(cv2.intersectConvexConvex(quad, other)[0] for other in others)
    return covered > MOST_OVERLAP * cv2.contourArea(quad)


def _is_face_up(outline: Outline) -> bool:
    return outline.presence > PRESENT and (outline.face_down + outline.guess.flag) / 2 < 0.5


def _is_inside(outline: Outline, photo: Photo) -> bool:
    """A card that is much cut off belongs to what lies beyond the picture."""
    core = views.project(UNIT_SQUARE * 0.5 + 0.25, UNIT_SQUARE, outline.quad)
    return bool(np.all((core > 0) & (core < (photo.width_px, photo.height_px))))


def _tightest(row: list[int], quads: list[Quad]) -> list[int]:
    """Of a row that is too long, the five that lie closest together."""
    runs = (row[at : at + MOST_BOARD_CARDS] for at in range(len(row) - MOST_BOARD_CARDS + 1))
    return min(
        runs, key=lambda run: np.hypot(*(quads[run[-1]] - quads[run[0]]).mean(axis=0)), default=row
    )
