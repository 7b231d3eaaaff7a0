"""Asks each part of a card what the card is."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from zotak_pi.vision import views
from zotak_pi.vision.answers import BODIES, INDEX_RANKS, INKS, SHAPES
from zotak_pi.vision.network import WEIGHTS, Belief, Network, beliefs, likeliest
from zotak_pi.vision.views import Photo, Picture, Quad


@dataclass(frozen=True)
class Index:
    rank: Belief
    suit: Belief
    ink: Belief


@dataclass(frozen=True)
class Testimony:
    indices: tuple[Index, Index]
    body: Belief
    """How many pips the card has, or what kind of picture."""
    pips: Belief
    in_colour: bool
    paper_level: float = 255

    def answers(self) -> dict[str, tuple[str, float]]:
        """Each witness's likeliest answer, with its probability."""
        heard = {"body": self.body, "pips": self.pips}
        for number, index in enumerate(self.indices, start=1):
            heard |= {f"{part}_{number}": belief for part, belief in vars(index).items()}
        return {name: (best := likeliest(each), each[best]) for name, each in heard.items()}


class Witnesses:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._index = Network("index", weights, outputs=len(INDEX_RANKS + SHAPES + INKS))
        self._body = Network("body", weights, outputs=len(BODIES + SHAPES))

    def hear(self, photo: Photo, quad: Quad) -> Testimony:
        face = photo.cut(views.BODY, quad)
        paper = views.paper_colour(face)
        body, pips = beliefs(self._body(views.whiten(face, paper)), BODIES, SHAPES)
        indices = (self._corner(photo, quad), self._corner(photo, views.half_turn(quad)))
        return Testimony(indices, body, pips, _is_in_colour(face), paper.max())

    def _corner(self, photo: Photo, quad: Quad) -> Index:
        scores = self._index(views.whiten(photo.cut(views.INDEX, quad)))
        return Index(*beliefs(scores, INDEX_RANKS, SHAPES, INKS))


def _is_in_colour(face: Picture) -> bool:
    blue, green, red = cv2.split(face)
    return bool(np.any(blue != green) or np.any(red != green))
