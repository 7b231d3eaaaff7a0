"""Learns a deck at a closed table, as a supervisor lays its cards in a box."""

import base64
import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from zotak_pi.console.setup import SetupDesk
from zotak_pi.devices.rfid.decks import check_deck_name
from zotak_pi.errors import ZotakError
from zotak_pi.game.cards import Card
from zotak_pi.game.places import Place
from zotak_pi.vision.picture_files import jpeg
from zotak_pi.vision.templates.lesson import Lesson, Sample, Solution
from zotak_pi.vision.templates.storage import editing_learnt
from zotak_pi.vision.templates.template import FACE, Face

MOST_QUESTIONS = 3
"""Each answer may settle others, so only a few are asked at a time."""


@dataclass(frozen=True)
class Question:
    specimen: int
    picture: str
    reason: str
    guess: str | None


@dataclass(frozen=True)
class Progress:
    known: list[str]
    doubts: int
    questions: list[Question]
    is_whole: bool


class LessonDesk:
    """There is one lesson at a time. It lasts until it is saved or begun again."""

    def __init__(self, desk: SetupDesk, state: Path) -> None:
        self._desk, self._state = desk, state
        self._lesson, self._solution = Lesson(), Solution()
        self._one_at_a_time = threading.Lock()

    def begin(self) -> None:
        with self._one_at_a_time:
            self._lesson, self._solution = Lesson(), Solution()

    def watch(self, supervisor: str, box: Place) -> Progress:
        """Look into the box once more."""
        study = self._desk.read(self._desk.picture(supervisor, box)).study
        with self._one_at_a_time:
            count = len(self._lesson.specimens)
            self._lesson.glimpse(Sample(f"card {count + 1}", study) if study else None)
            if len(self._lesson.specimens) > count:
                self._solution = self._lesson.solve()
            return self._progress()

    def answer(self, specimen: int, card: Card | None) -> None:
        with self._one_at_a_time:
            if specimen >= len(self._lesson.specimens):
                raise ZotakError("that card is not part of this lesson: look at the page again")
            self._lesson.specimens[specimen].answer(card)
            self._solution = self._lesson.solve()

    def save(self, supervisor: str, name: str) -> None:
        check_deck_name(name)
        with self._one_at_a_time:
            if not self._progress().is_whole:
                raise ZotakError("the deck is not whole yet: lay the cards that the grid lacks")
            faces = self._solution.faces
            self._desk.while_closed(supervisor, partial(self._keep, supervisor, name, faces))
            self._lesson, self._solution = Lesson(), Solution()

    def _keep(self, supervisor: str, name: str, faces: dict[Card, Face]) -> None:
        try:
            with editing_learnt(self._state) as decks:
                decks.add(name, faces)
        except OSError as error:
            raise ZotakError(
                f"the deck cannot be saved ({error.strerror}): check the disk"
            ) from None
        self._desk.note(supervisor, f"learnt deck {name}")

    def _progress(self) -> Progress:
        solution = self._solution
        solution.check_design()
        questions = [
            Question(
                self._lesson.specimens.index(doubt.specimen),
                base64.b64encode(jpeg(doubt.specimen.face.picture, FACE.height_px)).decode(),
                doubt.reason,
                str(doubt.guess) if doubt.guess else None,
            )
            for doubt in solution.doubts[:MOST_QUESTIONS]
        ]
        is_whole = not (solution.missing or solution.doubts)
        return Progress(list(map(str, solution.known)), len(solution.doubts), questions, is_whole)
