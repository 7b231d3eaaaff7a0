"""Names a card from its two indices and its body. It names none unless the classifiers agree."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from zotak_pi.game.cards import RANKS, SUITS, Card
from zotak_pi.vision import geometry, images, networks
from zotak_pi.vision.decisions import Pooling
from zotak_pi.vision.geometry import Quad
from zotak_pi.vision.images import Photo, Picture
from zotak_pi.vision.networks import (
    BODIES,
    COURT,
    FOREIGN,
    INDEX_RANKS,
    INKS,
    NOTHING,
    OTHER_INK,
    PICTURE,
    SHAPES,
    WEIGHTS,
    Network,
    Probabilities,
    likeliest,
    softmaxes,
)

ROWS, COLUMNS = (*RANKS, FOREIGN), (*SUITS, FOREIGN)

Grid: TypeAlias = NDArray[Any]
"""A row for each rank and a column for each suit. An axis has length 1 if the values do not
depend on it."""

INKS_OF = {
    "c": {"black": 1, "green": 1, "blue": 1, OTHER_INK: 0.2},
    "d": {"red": 1, "blue": 1, "green": 0.2, OTHER_INK: 0.5},
    "h": {"red": 1, OTHER_INK: 0.2},
    "s": {"black": 1, "green": 0.2, "blue": 0.2, OTHER_INK: 0.5},
}
"""How well each colour fits each suit. Four-colour decks differ, but all keep hearts red."""
VETO = log(100)
"""A classifier that prefers another answer by these log odds refuses the card on its own."""


@dataclass(frozen=True)
class Index:
    rank: Probabilities
    suit: Probabilities
    ink: Probabilities


@dataclass(frozen=True)
class Predictions:
    indices: tuple[Index, Index]
    body: Probabilities
    """The probability of each number of pips, and of a court card, another picture or nothing."""
    pips: Probabilities
    in_colour: bool

    @property
    def shows_an_index(self) -> bool:
        """Whether a corner shows both a rank and a suit. A joker's has no suit."""
        return any(NOTHING not in map(likeliest, (each.rank, each.suit)) for each in self.indices)

    def answers(self) -> dict[str, tuple[str, float]]:
        """Each classifier's likeliest answer, with its probability."""
        parts = {"body": self.body, "pips": self.pips}
        for number, index in enumerate(self.indices, start=1):
            parts |= {
                f"{part}_{number}": probabilities for part, probabilities in vars(index).items()
            }
        return {name: (best := likeliest(each), each[best]) for name, each in parts.items()}


class Classifiers:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._index = Network("index", weights, networks.INDEX, len(INDEX_RANKS + SHAPES + INKS))
        self._body = Network("body", weights, networks.BODY, len(BODIES + SHAPES))

    def predict(self, photo: Photo, quad: Quad) -> Predictions:
        return next(self.attempts(photo, quad, photo.cut(networks.BODY, quad)))

    def attempts(self, photo: Photo, quad: Quad, body: Picture) -> Iterator[Predictions]:
        """Yield predictions from the outline's own crops. If asked again, yield better ones.

        Small shifts change the logits, so the second attempt also averages in a wider crop and a
        tighter one.
        """
        yield _predictions(first := self._logits(photo, quad, body), body)
        quads = (geometry.grown(quad, margin) for margin in (networks.WIDER, networks.TIGHTER))
        more = (self._logits(photo, each, photo.cut(networks.BODY, each)) for each in quads)
        yield _predictions([np.mean(each, axis=0) for each in zip(first, *more, strict=True)], body)

    def _logits(self, photo: Photo, quad: Quad, body: Picture) -> list[NDArray[Any]]:
        corners = (photo.cut(networks.INDEX, each) for each in (quad, geometry.half_turn(quad)))
        return [self._body(images.whiten(body)), *(self._index(images.whiten(c)) for c in corners)]


def _predictions(logits: list[NDArray[Any]], body: Picture) -> Predictions:
    first, second = (Index(*softmaxes(each, INDEX_RANKS, SHAPES, INKS)) for each in logits[1:])
    count, pips = softmaxes(logits[0], BODIES, SHAPES)
    return Predictions((first, second), count, pips, _is_in_colour(body))


def _is_in_colour(crop: Picture) -> bool:
    blue, green, red = (each.tobytes() for each in cv2.split(crop))
    return not blue == green == red


@dataclass(frozen=True)
class Penalties:
    """For each card, the log odds by which each classifier prefers its own best answer."""

    ranks: tuple[Grid, Grid]
    """One grid for each corner."""
    suits: tuple[Grid, Grid]
    body: Grid
    pips: Grid
    ink: Grid

    @classmethod
    def of(cls, predictions: Predictions) -> "Penalties":
        first, second = predictions.indices
        return cls(
            ranks=(
                _mark_penalties(first.rank, ROWS)[:, None],
                _mark_penalties(second.rank, ROWS)[:, None],
            ),
            suits=(
                _mark_penalties(first.suit, COLUMNS)[None],
                _mark_penalties(second.suit, COLUMNS)[None],
            ),
            body=_body_penalties(predictions.body)[:, None],
            pips=_mark_penalties(predictions.pips, COLUMNS)[None],
            ink=_ink_penalties(predictions.indices)[None] * predictions.in_colour,
        )


def _mark_penalties(probabilities: Probabilities, answers: tuple[str, ...]) -> Grid:
    # Some of the probability of "no mark" is added to every answer, so a blank corner vetoes none.
    return _penalties_from(
        [probabilities[answer] + 0.02 * probabilities[NOTHING] for answer in answers]
    )


def _body_penalties(body: Probabilities) -> Grid:
    # Some decks print a picture in place of the pips, so a picture supports every rank a little.
    fits = [body.get(rank, body[COURT]) + 0.2 * body[PICTURE] for rank in RANKS]
    # Jokers, backs and other languages' courts all have a foreign index, or none.
    return _penalties_from([*fits, body[COURT] + body[PICTURE] + body[NOTHING]])


def _ink_penalties(indices: tuple[Index, Index]) -> Grid:
    fits = [
        sum(
            index.ink[colour] * fit * (1 - index.rank[NOTHING])
            for index in indices
            for colour, fit in INKS_OF[suit].items()
        )
        for suit in SUITS
    ]
    return _penalties_from([*fits, max(fits)])


def _penalties_from(support: list[float]) -> Grid:
    # For so few numbers, plain Python is quicker than NumPy.
    best = max(support) + 1e-9
    return np.array([log(best / (each + 1e-9)) for each in support])


@dataclass(frozen=True, repr=False)
class Decision:
    card: Card | None
    confidence: float
    """The calibrated probability of the card; zero when there is no card."""
    reason: str

    @property
    def is_certain(self) -> bool:
        """Whether a second attempt would be a waste of time."""
        return 1 - self.confidence <= 1 / 2000


NO_INDEX = Decision(None, 0, "no index of a poker card shows in the corners")


def decide(predictions: Predictions, pooling: Pooling) -> Decision:
    penalties = Penalties.of(predictions)
    chances = chances_of(pooled(penalties, pooling))
    row, column = divmod(int(chances.argmax()), len(COLUMNS))
    rank, suit = ROWS[row], COLUMNS[column]
    # Pips alone must not name a card: a mirrored one has them too.
    if not predictions.shows_an_index or FOREIGN in (rank, suit):
        return NO_INDEX

    ranks = [each[row, 0] for each in penalties.ranks]
    suits = [each[0, column] for each in penalties.suits]
    # If both corners reject the likeliest card, the reason blames the body, which chose that card.
    vetoes = {
        "the middle of the card does not match its rank": max(penalties.body[row, 0], min(ranks)),
        "the pips do not match the suit": max(penalties.pips[0, column], min(suits)),
        "the ink's colour does not fit the suit": penalties.ink[0, column],
        "the corners disagree about the rank": max(ranks),
        "the corners disagree about the suit": max(suits),
    }
    for reason, penalty in vetoes.items():
        if penalty > VETO:
            return unsure(reason)

    max_error = pooling.max_error_of_an_ace if rank == "A" else pooling.max_error
    if 1 - chances[row, column] > max_error:
        is_rank_less_sure = chances[row].sum() < chances[:, column].sum()
        return unsure(f"the {'rank' if is_rank_less_sure else 'suit'} is in doubt")
    return Decision(Card(rank, suit), float(chances[row, column]), "corners and body agree")


def unsure(reason: str) -> Decision:
    return Decision(None, 0, reason)


def pooled(penalties: Penalties, pooling: Pooling) -> Grid:
    """Add all the classifiers' penalties up, each with its fitted weight."""
    rank = pooling.rank * _pool_correlated(*penalties.ranks, pooling.second_corner)
    suit = pooling.suit * _pool_correlated(*penalties.suits, pooling.second_corner)
    shape = _pool_correlated(suit, pooling.pips * penalties.pips, pooling.second_shape)
    # The body's penalty has two parts: for the wrong kind of card, and for the wrong count of pips.
    kind = penalties.body.copy()
    numbers = np.s_[..., : ROWS.index("J"), :]
    kind[numbers] = kind[numbers].min(axis=-2, keepdims=True)
    body = pooling.kind * kind + pooling.count * (penalties.body - kind)
    total: Grid = rank + body + shape + pooling.ink * penalties.ink
    total[..., ROWS.index(FOREIGN), :] += pooling.foreign_rank
    total[..., COLUMNS.index(FOREIGN)] += pooling.foreign_suit
    return total


def chances_of(penalties: Grid) -> Grid:
    """The probability of each rank and suit."""
    odds = np.exp(penalties.min(axis=(-2, -1), keepdims=True) - penalties)
    return np.asarray(odds / odds.sum(axis=(-2, -1), keepdims=True))


def _pool_correlated(first: Grid, second: Grid, share: float) -> Grid:
    """Pool two classifiers that tend to make the same mistakes."""
    return np.asarray(np.maximum(first, second) + share * np.minimum(first, second))
