"""Decides whether an outline on the board is a face-up card, even if it cannot be identified."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

import cv2

from zotak_pi.game.cards import Card
from zotak_pi.vision.board.rows import are_same_size, size_difference
from zotak_pi.vision.decisions import Regression
from zotak_pi.vision.detect import Outline
from zotak_pi.vision.geometry import Quad
from zotak_pi.vision.images import Photo
from zotak_pi.vision.networks import NOTHING, log_odds
from zotak_pi.vision.recogniser import Recogniser

SCORE_SPREAD = 2.5
"""The scores of two clear views of one card differ by less than this."""
MOST_OVERLAP = 0.65
"""An outline that shares more than this with other cards is a false detection of those cards."""
AGREED_OVERLAP = 0.8
"""The finder and the framer agree if this share of each one's outline lies in the other's."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """An outline in one picture that may be a card, with the classifiers' answers."""

    quad: Quad
    features: Mapping[str, float] = field(repr=False)
    """Each network's log odds that it is a card's face, and not a chip, a sleeve or print."""
    face: Regression = field(repr=False)
    card: Card | None = field(repr=False)
    reason: str
    best_guess: Card | None = field(default=None, repr=False)
    """The card that it probably is, even if that is too uncertain to report."""

    @classmethod
    def read(cls, recogniser: Recogniser, photo: Photo, outline: Outline) -> "Candidate":
        reading = recogniser.read_card(photo, outline.quad)
        result = reading.classification
        # A card that is too small or too dark to be identified still needs a score.
        predicted = (
            result.predictions if result else recogniser.classifiers.predict(photo, outline.quad)
        )
        marks = [-log_odds(index.rank[NOTHING]) for index in predicted.indices]
        features = {
            **outline.features,
            "body": -log_odds(predicted.body[NOTHING]),
            "clearer index": max(marks),
            "other index": min(marks),
        }
        refined, detected = outline.quad, outline.detection.quad
        # Where no edge shows between two cards, the framer may slip onto the neighbour.
        is_agreed = min(_overlap(refined, detected), _overlap(detected, refined)) > AGREED_OVERLAP
        quad = refined if reading.card or is_agreed else detected
        best_guess = reading.card or (result.favourite if result else None)
        face = recogniser.decisions.face
        return cls(quad, features, face, reading.card, reading.reason, best_guess)

    @property
    def score(self) -> float:
        """The log odds that it is a card's face, if no other card lies beside it."""
        return self.face.log_odds(self.features)

    def is_a_card(self, others: Sequence["Candidate"]) -> bool:
        return bool(self.card) or self.face.says_yes(self.features_among(others))

    def features_among(self, others: Sequence["Candidate"]) -> dict[str, float]:
        """Return its features, and how it compares with the other outlines.

        Its peers are the outlines of about its size.
        """
        peers = [each for each in others if are_same_size(self.quad, each.quad)]
        differences = [size_difference(self.quad, each.quad) for each in peers]
        return {
            **self.features,
            "has peers": bool(peers),
            "median finder of peers": median([each.features["finder"] for each in peers] or [0]),
            "size difference from peers": median(differences or [0]),
            "share in other outlines": min(self._share_in(others), 1),
        }

    def is_as_clear_as(self, other: "Candidate") -> bool:
        return self.score > other.score - SCORE_SPREAD

    def contradicts(self, other: "Candidate") -> bool:
        """Whether this read suggests a different card from the other's.

        Withdrawing an identification is safer than making one, so a poorer view is enough.
        """
        is_clear = self.score > other.score - 1.5 * SCORE_SPREAD
        return is_clear and self.best_guess not in (None, other.card)

    def fits_beside(self, others: Sequence["Candidate"]) -> bool:
        """Whether a card could lie here as well as the others."""
        covers = [_overlap(other.quad, self.quad) for other in others]
        return max([self._share_in(others), *covers]) <= MOST_OVERLAP

    @property
    def priority(self) -> tuple[bool, float]:
        """If two overlap, an identified one is kept first, and then the one that scores higher."""
        return bool(self.card), self.score

    def _share_in(self, others: Sequence["Candidate"]) -> float:
        return sum(_overlap(self.quad, other.quad) for other in others)


def _overlap(quad: Quad, other: Quad) -> float:
    """The share of the first quad that lies in the other."""
    return float(cv2.intersectConvexConvex(quad, other)[0] / cv2.contourArea(quad))
