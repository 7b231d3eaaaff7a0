"""Turns a camera's frames of one box into observations. Only a card that lies still counts."""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from zotak_pi.game.inputs import EMPTY, SEVERAL, UNIDENTIFIED, Observation, Sight
from zotak_pi.vision import views
from zotak_pi.vision.pictures import jpeg
from zotak_pi.vision.recogniser import Reading, Recogniser
from zotak_pi.vision.region import Region
from zotak_pi.vision.views import Photo, Picture, Quad, View

AGREEING_READS = 4
CARD_SECONDS = 0.12
UNIDENTIFIED_SECONDS = 0.7
SEVERAL_SECONDS = 1.2
EMPTY_SECONDS = 0.3
HIDDEN_SECONDS = 2.0
"""How long a box that shows no card, yet does not look as it did when empty, may hide one."""
STILL = 0.012
"""How far a still card's outline may wander, as a share of its length."""
SIZE_TOLERANCE = 0.1
"""A card held above the window looks smaller than one that lies on it."""
CHANGED_LEVELS = 9
SECOND_LOOK_SECONDS = 2.0
EVIDENCE = View(-0.06, -0.05, 1.06, 1.05, 240, 330)


@dataclass(frozen=True)
class Sighting:
    observation: Observation
    reading: Reading = field(repr=False)
    picture: bytes | None = field(default=None, repr=False)


@dataclass
class _Spell:
    """A run of frames in which the cards stayed where they were, or stayed away."""

    since: float
    quads: tuple[Quad, ...]
    agreed: Observation = EMPTY
    agreed_since: float = 0
    agreeing: int = 0
    is_reported: bool = False


class BoxWatcher:
    def __init__(self, recogniser: Recogniser, region: Region, *, mirror: bool = False) -> None:
        self._recogniser, self._region, self._mirror = recogniser, region, mirror
        self._reported: Observation | None = None
        self._spell: _Spell | None = None
        self._last_read: NDArray[Any] | None = None
        self._last_read_at = 0.0
        self._when_empty: NDArray[Any] | None = None
        self._is_settled = False

    def watch(self, frame: Picture, seconds: float) -> Sighting | None:
        """Take one frame. Returns what the box now holds, if that is news."""
        thumbnail = _thumbnail(self._region.crop(frame))
        unchanged = self._last_read is not None and not _differ(thumbnail, self._last_read)
        if unchanged and self._is_settled and seconds - self._last_read_at < SECOND_LOOK_SECONDS:
            return None
        self._last_read, self._last_read_at = thumbnail, seconds

        picture = self._region.crop(frame, mirror=self._mirror)
        reading = self._recogniser.read(picture, search=False)
        if is_adrift := not self._lies_in_box(reading, frame):
            reason = "the card is not the calibrated size, so it may not be lying in the box"
            reading = Reading(Sight.UNIDENTIFIED, reason, reading.quads)
        spell = self._follow(reading, seconds)
        if is_adrift and seconds - spell.since < HIDDEN_SECONDS:
            self._is_settled = False
            return None
        observation = self._conclude(spell, thumbnail, seconds)
        self._is_settled = observation is not None
        if observation is None:
            return None
        spell.is_reported = True
        if observation == EMPTY:
            self._when_empty = thumbnail
        if observation == self._reported:
            return None
        self._reported = observation
        if not observation.identity:
            is_wavering = reading.sight is not observation.sight
            doubt = Reading(observation.sight, "the frames do not agree", reading.quads)
            return Sighting(observation, doubt if is_wavering else reading)
        card = Photo(picture).cut(EVIDENCE, reading.quads[0])
        return Sighting(observation, reading, jpeg(card, EVIDENCE.height_px))

    def _lies_in_box(self, reading: Reading, frame: Picture) -> bool:
        if not self._region.card_size or not reading.quads or reading.sight is Sight.SEVERAL:
            return True
        size = views.sides_px(reading.quads[0])[1] / frame.shape[0]
        return bool(abs(size / self._region.card_size - 1) <= SIZE_TOLERANCE)

    def _follow(self, reading: Reading, seconds: float) -> _Spell:
        spell = self._spell
        # The outline of a heap of cards is too rough to judge closely.
        tolerance = STILL if reading.sight is Sight.CARD else STILL * 4
        if not spell or not _same_places(spell.quads, reading.quads, tolerance):
            spell = self._spell = _Spell(seconds, reading.quads, agreed_since=seconds)
        seen = Observation.of(reading.card) if reading.card else Observation(reading.sight)
        if seen != spell.agreed:
            spell.agreed, spell.agreed_since, spell.agreeing = seen, seconds, 0
        spell.agreeing += 1
        return spell

    def _conclude(
        self, spell: _Spell, thumbnail: NDArray[Any], seconds: float
    ) -> Observation | None:
        if spell.agreed == EMPTY:
            needed = EMPTY_SECONDS if self._looks_empty(thumbnail) else HIDDEN_SECONDS
        elif spell.agreed == SEVERAL:
            needed = SEVERAL_SECONDS
        else:
            needed = UNIDENTIFIED_SECONDS if spell.agreed == UNIDENTIFIED else CARD_SECONDS
        if spell.agreeing >= AGREEING_READS and seconds - spell.agreed_since >= needed:
            return spell.agreed
        # Reads that keep changing their mind still show that something lies there.
        has_wavered = spell.quads and seconds - spell.since > SEVERAL_SECONDS * 1.5
        return UNIDENTIFIED if has_wavered and not spell.is_reported else None

    def _looks_empty(self, thumbnail: NDArray[Any]) -> bool:
        if self._when_empty is None:
            return self._reported is None
        gain = (self._when_empty.mean() + 1) / (thumbnail.mean() + 1)
        change = np.abs(thumbnail * gain - self._when_empty)
        return bool(0.6 < gain < 1.6 and (change.max(axis=2) > 14).mean() < 0.12)


def _thumbnail(picture: Picture) -> NDArray[Any]:
    # Sampling first is far cheaper than averaging every pixel, and averages enough of them.
    sampled = cv2.resize(picture, (192, 192), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(sampled, (48, 48), interpolation=cv2.INTER_AREA)


def _differ(first: NDArray[Any], second: NDArray[Any]) -> bool:
    return bool(np.count_nonzero(cv2.absdiff(first, second) > CHANGED_LEVELS) > 4)


def _same_places(before: tuple[Quad, ...], now: tuple[Quad, ...], tolerance: float) -> bool:
    return len(before) == len(now) and all(
        any(
            np.hypot(*(turned - old).T).mean() < tolerance * views.sides_px(old)[1]
            for old in before
            for turned in (quad, views.half_turn(quad))
        )
        for quad in now
    )
