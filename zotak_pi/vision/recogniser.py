"""Reads the one card in a picture, or gives the reason why it names none."""

from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import Sight
from zotak_pi.vision import geometry, images, networks
from zotak_pi.vision.classification import Classification
from zotak_pi.vision.classify import NO_INDEX, Classifiers, decide
from zotak_pi.vision.decisions import Decisions
from zotak_pi.vision.detect import Detector, Outline
from zotak_pi.vision.geometry import Quad
from zotak_pi.vision.images import Photo, Picture
from zotak_pi.vision.networks import WEIGHTS
from zotak_pi.vision.templates.matching import TemplateSet

TOO_MANY = "more than one card is in the picture"
SMALLEST_CARD_PX = 80
DARKEST_PAPER = 28


@dataclass(frozen=True)
class Reading:
    sight: Sight
    reason: str
    quads: tuple[Quad, ...] = ()
    card: Card | None = field(default=None, repr=False)
    confidence: float = 0
    is_askew: bool = field(default=False, kw_only=True)
    """There is one card in a calibrated box, and it is out of place."""
    classification: Classification | None = field(default=None, repr=False)
    """None unless there is one card, and it is large and bright enough to classify."""
    is_unfamiliar: bool = field(default=False, repr=False)
    """The networks named the card, decks are learnt, and it fits none of their templates."""

    @property
    def shows_a_face(self) -> bool:
        """Whether one card is outlined, and it is neither a back nor blank."""
        return bool(self.card or (self.classification and self.classification.shows_a_corner_mark))


class Recogniser:
    def __init__(
        self,
        learnt: TemplateSet[Card] | None = None,
        weights: Path = WEIGHTS,
        decisions: Decisions | None = None,
    ) -> None:
        # Pictures this small gain nothing from more threads, and the other cores have work.
        cv2.setNumThreads(1)
        threadpool_limits(1)
        self.decisions = decisions or Decisions.of(weights)
        self.detector, self.classifiers = Detector(weights), Classifiers(weights)
        self.learnt = learnt
        """Templates that may name a card which the networks cannot, or veto a clear mistake."""

    def read(self, picture: Picture, *, search: bool = True) -> Reading:
        """Find the card in a picture, and name it.

        With `search`, a picture that seems empty is searched in parts for a tiny card. A picture of
        a box needs no search, since its card is large.
        """
        photo, detector, decisions = Photo(picture), self.detector, self.decisions
        cards = detector.cards(photo, [photo.square], decisions.card)
        if not cards and search:
            cards = detector.cards(photo, _tiles(photo), decisions.card)
        if not cards and decisions.part.says_yes(detector.finder.part_features(photo)):
            return Reading(Sight.UNIDENTIFIED, "something shows, but not a card's whole outline")
        if not cards:
            return Reading(Sight.EMPTY, "no card is in the picture")
        if len(cards) > 1:
            return Reading(Sight.SEVERAL, TOO_MANY, tuple(each.quad for each in cards))
        return self._read_either_way(photo, cards[0])

    def _read_either_way(self, photo: Photo, outline: Outline) -> Reading:
        """Read a card. If it is not named, and may have been outlined sideways, turn it."""
        first = self._read_one(photo, outline)
        is_unnamed = first.sight is Sight.UNIDENTIFIED
        if not (is_unnamed and (turned := self.detector.framer.turned(photo, outline))):
            return first
        second = self._read_one(photo, turned)
        # The finder goes by where the indices are, so it may outline a mirrored card sideways.
        width, height = geometry.sides_px(outline.quad)
        is_better = second.card or (second.sight is first.sight and width > height)
        return second if is_better else first

    def _read_one(self, photo: Photo, outline: Outline) -> Reading:
        if self.decisions.overlap.says_yes(self.detector.overlap_features(photo, outline)):
            return Reading(Sight.SEVERAL, TOO_MANY, (outline.quad,))
        return self.read_card(photo, outline.quad)

    def is_on_another_card(self, photo: Photo, quad: Quad) -> bool:
        """Whether a second card is under one whose outline is known."""
        odds = self.detector.overlap_log_odds(photo, quad)
        return self.decisions.overlap.says_yes({"overlap": odds})

    def read_card(self, photo: Photo, quad: Quad) -> Reading:
        """Name a card whose outline is known."""
        if max(geometry.sides_px(quad)) < SMALLEST_CARD_PX:
            reason = f"the card is too small: it needs {SMALLEST_CARD_PX} pixels of height"
            return Reading(Sight.UNIDENTIFIED, reason, (quad,))
        body = photo.cut(networks.BODY, quad)
        if images.paper_colour(body).max() < DARKEST_PAPER:
            return Reading(Sight.UNIDENTIFIED, "the card is too dark", (quad,))
        for predictions in self.classifiers.attempts(photo, quad, body):
            decision = decide(predictions, self.decisions.pooling)
            if decision.is_certain or decision is NO_INDEX:
                break
        found = Classification(photo, quad, body, predictions, self.decisions.pooling, decision)
        if learnt := self.learnt:
            found = found.compared_with(learnt)
        decision = found.decision
        sight = Sight.CARD if decision.card else Sight.UNIDENTIFIED
        return Reading(
            sight,
            decision.reason,
            (quad,),
            decision.card,
            decision.confidence,
            classification=found,
            is_unfamiliar=found.is_unfamiliar,
        )


def _tiles(photo: Photo) -> list[Quad]:
    """Overlapping squares, each under half as wide as the picture."""
    size = np.array([photo.width_px, photo.height_px])
    side = size.max() * 0.45
    if side < SMALLEST_CARD_PX * 4:
        return []
    places = product((0.22, 0.5, 0.78), repeat=2)
    return [geometry.square_around(size * place, side) for place in places]
