"""Checks a finder's guess, and tightens it around its card."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from zotak_pi.vision import views
from zotak_pi.vision.answers import CONTENTS, CORNER_UNIT, FACE_DOWN, NOTHING
from zotak_pi.vision.finder import Guess
from zotak_pi.vision.network import Network, beliefs, log_odds
from zotak_pi.vision.views import UNIT_SQUARE, Photo, Quad

MOST_FRAMINGS = 4
SETTLED = 0.025
"""Framing stops once no corner moves by more than this share of the card's side."""
NEARLY_SQUARE = 0.82
"""A card whose width is over this share of its height may have been framed sideways."""


@dataclass(frozen=True)
class Outline:
    quad: Quad
    is_a_card: float
    """The framer's own probability, which the guess's adds to."""
    face_down: float
    guess: Guess

    @property
    def presence(self) -> float:
        return self.guess.presence * self.is_a_card

    @property
    def odds(self) -> float:
        """The finder's and the framer's log odds of a card, together."""
        return log_odds(self.guess.presence) + log_odds(self.is_a_card)

    def holds_middle_of(self, quad: Quad, reach: float = 0.5) -> bool:
        """`reach` is how far from this card's middle, in shares of its sides."""
        middle = views.project(quad.mean(axis=0, keepdims=True), self.quad, UNIT_SQUARE)
        return bool(np.abs(middle - 0.5).max() < reach)


class Framer:
    def __init__(self, weights: Path) -> None:
        self._network = Network("framer", weights, outputs=8 + len(CONTENTS))

    def frame(self, photo: Photo, guess: Guess) -> Outline | None:
        """None if the guess holds no card."""
        quad = guess.quad
        for _ in range(MOST_FRAMINGS):
            scores = self._network(views.standardise(photo.cut(views.SURROUNDINGS, quad)))
            (contents,) = beliefs(scores[8:], CONTENTS)
            if contents[NOTHING] > 0.9:
                return None
            errors = np.clip(scores[:8].reshape(4, 2) * CORNER_UNIT, -0.24, 0.24)
            quad = views.project(UNIT_SQUARE + errors, UNIT_SQUARE, quad)
            if np.abs(errors).max() < SETTLED:
                break
        if (is_a_card := 1 - contents[NOTHING]) < 0.5:
            return None
        return Outline(quad, is_a_card, contents[FACE_DOWN] / is_a_card, guess)

    def turned(self, photo: Photo, outline: Outline) -> Outline | None:
        """The outline after a quarter turn, where perspective hides which side is the long one."""
        width, height = views.sides_px(outline.quad)
        if width < NEARLY_SQUARE * height:
            return None
        return self.frame(photo, replace(outline.guess, quad=np.roll(outline.quad, 1, axis=0)))
