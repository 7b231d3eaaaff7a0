"""Asks each part of a card what the card is."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from zotak_pi.vision import views
from zotak_pi.vision.answers import BODIES, INDEX_RANKS, INKS, SHAPES
from zotak_pi.vision.network import WEIGHTS, Belief, Network, beliefs, likeliest
from zotak_pi.vision.views import Photo, Picture, Quad

MARGINS = (0.025, -0.02)
"""How much wider than its outline a card is cut when heard again, as shares of its sides."""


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
        return next(self.hearings(photo, quad, photo.cut(views.BODY, quad)))

    def hearings(self, photo: Photo, quad: Quad, face: Picture) -> Iterator[Testimony]:
        """One hearing, and then the mean of three, since a mark's place can sway a witness."""
        yield _testimony(first := self._scores(photo, quad, face), face)
        quads = (views.grown(quad, margin) for margin in MARGINS)
        more = (self._scores(photo, each, photo.cut(views.BODY, each)) for each in quads)
        yield _testimony([np.mean(each, axis=0) for each in zip(first, *more, strict=True)], face)

    def _scores(self, photo: Photo, quad: Quad, face: Picture) -> list[NDArray[Any]]:
        corners = (photo.cut(views.INDEX, each) for each in (quad, views.half_turn(quad)))
        return [self._body(views.whiten(face)), *(self._index(views.whiten(c)) for c in corners)]


def _testimony(scores: list[NDArray[Any]], face: Picture) -> Testimony:
    first, second = (Index(*beliefs(each, INDEX_RANKS, SHAPES, INKS)) for each in scores[1:])
    body, pips = beliefs(scores[0], BODIES, SHAPES)
    return Testimony((first, second), body, pips, _is_in_colour(face))


def _is_in_colour(face: Picture) -> bool:
    blue, green, red = cv2.split(face)
    return bool(np.any(blue != green) or np.any(red != green))
