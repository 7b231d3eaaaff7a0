"""Judges whether an outline on the board is a face-up card. It needs no name to count."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

import cv2
import numpy as np

from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import FLOP_CARDS
from zotak_pi.vision.classify import Predictions
from zotak_pi.vision.detect import Outline
from zotak_pi.vision.geometry import Quad, sides_px
from zotak_pi.vision.networks import NOTHING, log_odds
from zotak_pi.vision.recogniser import Reading

PLAIN, PLAIN_ALONE = 11, 17
"""The log odds of a face that an outline needs to count without a name: in company, and alone."""
PLAIN_THIRD = 8
"""Two cards never lie on a board by themselves, so a third is to be expected."""
LEAST_OF_COMPANY, LEAST_IF_ALIKE, SAME_SIZE = 0.6, 0.48, 0.15
"""A deck's cards are about equally plain, so one needs this share of its neighbours' odds too.
Less will do if it has their size, to within the last share."""
SAME_ODDS = 5
"""Two clear views of one card differ by less."""
PRINT_TRUST = 0.35
"""What the corners and the body count for in those odds. A strange design may leave them silent."""
MOST_OVERLAP = 0.65
"""Cards on a board overlap only slightly, so an outline that shares more is of others."""
FRAMED_ALIKE = 0.8
"""The share of the finder's box and the framer's outline that each must have in the other."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """What one picture shows in one outline."""

    quad: Quad
    plainness: float
    """The log odds that it is a card's face, and not a chip, a sleeve or the table's print."""
    card: Card | None = field(repr=False)
    reason: str
    favourite: Card | None = field(default=None, repr=False)
    """The card that it is more likely than not, even if that is too unsure for a name."""

    @classmethod
    def of(cls, outline: Outline, predictions: Predictions, reading: Reading) -> "Candidate":
        blanks = [
            predictions.body[NOTHING],
            *(index.rank[NOTHING] for index in predictions.indices),
        ]
        plainness = outline.odds - PRINT_TRUST * sum(map(log_odds, blanks))
        framed, rough = outline.quad, outline.guess.quad
        # Where no edge shows between cards, the framer may stray onto a neighbour.
        is_framed = min(_covered(framed, rough), _covered(rough, framed)) > FRAMED_ALIKE
        quad = framed if reading.card or is_framed else rough
        favourite = reading.card or (reading.study.favourite if reading.study else None)
        return cls(quad, plainness, reading.card, reading.reason, favourite)

    def is_a_face(self, others: Sequence["Candidate"]) -> bool:
        company = [other.plainness for other in others if other.plainness > PLAIN]
        if self.card or not company:
            return bool(self.card) or self.plainness > PLAIN_ALONE
        if len(company) == FLOP_CARDS - 1:
            return self.plainness > PLAIN_THIRD
        is_alike = any(
            np.allclose(sides_px(self.quad), sides_px(o.quad), SAME_SIZE) for o in others
        )
        share = LEAST_IF_ALIKE if is_alike else LEAST_OF_COMPANY
        return self.plainness > max(PLAIN, share * median(company))

    def is_as_plain_as(self, other: "Candidate") -> bool:
        return self.plainness > other.plainness - SAME_ODDS

    def contradicts(self, other: "Candidate") -> bool:
        is_clear = self.plainness > other.plainness - 1.5 * SAME_ODDS
        return is_clear and self.favourite not in (None, other.card)

    def has_room(self, others: Sequence["Candidate"]) -> bool:
        own = sum(_covered(self.quad, other.quad) for other in others)
        return max([own, *(_covered(other.quad, self.quad) for other in others)]) <= MOST_OVERLAP


def _covered(quad: Quad, by: Quad) -> float:
    return float(cv2.intersectConvexConvex(quad, by)[0] / cv2.contourArea(quad))
