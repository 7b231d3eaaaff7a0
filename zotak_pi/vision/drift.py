"""Keeps watch for a camera that has been knocked or has blurred."""

from zotak_pi.vision.box.seated import drift_of
from zotak_pi.vision.framing import Framing
from zotak_pi.vision.images import Picture, differ
from zotak_pi.vision.landmarks import Drift
from zotak_pi.vision.recogniser import Recogniser

STILL_LOOKS = 3
"""They are a second apart, so a passing arm is not taken for a change."""


class DriftCheck:
    def __init__(self, recogniser: Recogniser, framing: Framing) -> None:
        self._recogniser, self._framing = recogniser, framing
        self._thumbnail: Picture | None = None
        self._due_at, self._looks = 0.0, 0
        self.found: Drift | None = None
        self.when_empty: Picture | None = None
        """The thumbnail in which the drift was found."""
        self.is_box_empty = False
        """Whether the general finder has just seen that the box holds no card."""

    def look(self, frame: Picture, seconds: float, *, holds_a_card: bool) -> None:
        """A card's edges may pass for landmarks, so no drift is cleared while one shows."""
        self.is_box_empty = False
        if seconds < self._due_at or not (landmarks := self._framing.landmarks):
            return
        self._due_at = seconds + 1
        before, self._thumbnail = self._thumbnail, self._framing.thumbnail_of(frame)
        is_still = before is not None and not differ(before, self._thumbnail)
        drift = landmarks.drift_in(frame)
        self._looks = self._looks + 1 if drift and is_still else 0
        if is_still and not (drift or holds_a_card):
            self.found = None
        elif self._looks == STILL_LOOKS and drift_of(self._recogniser, self._framing, frame):
            self.found, self.when_empty, self.is_box_empty = drift, self._thumbnail, True
