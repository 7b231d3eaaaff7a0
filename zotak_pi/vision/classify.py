"""Names a card from its two indices and its body, and only if little doubt is left."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field, TypeAdapter, ValidationError

from zotak_pi.errors import ZotakError
from zotak_pi.files import read_text
from zotak_pi.game.cards import RANKS, SUITS, Card
from zotak_pi.vision import geometry, images, networks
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
from zotak_pi.vision.templates.matching import Match

MARGINS = (0.025, -0.02)
"""How much wider than its outline a card is cut when heard again, as shares of its sides."""


ROWS, COLUMNS = (*RANKS, FOREIGN), (*SUITS, FOREIGN)

Objections: TypeAlias = NDArray[Any]
"""A row for each rank and a column for each suit, or a single one where it makes no difference.

Each entry is the log odds by which a witness prefers its favourite answer to that card.
"""

SILENCE = 0.02
"""A witness that may see no mark lends this share of that belief to every answer alike."""
PICTURE_FOR_PIPS = 0.2
"""How well a picture fits a poker card, beside how well it fits a joker."""
INKS_OF = {
    "c": {"black": 1, "green": 1, "blue": 1, OTHER_INK: 0.2},
    "d": {"red": 1, "blue": 1, "green": 0.2, OTHER_INK: 0.5},
    "h": {"red": 1, OTHER_INK: 0.2},
    "s": {"black": 1, "green": 0.2, "blue": 0.2, OTHER_INK: 0.5},
}
"""How well each colour fits each suit. Four-colour decks differ, but all keep hearts red."""


MOST_DOUBT = 1 / 50
"""The chance of another card, or of none, that a named card may leave."""
MOST_DOUBT_UNCOUNTED = 1 / 100
"""The same where no count of pips checks the rank: on a court, or around a picture."""
COUNTED = 0.8
"""The body's belief in a count of pips, above which it checks the rank."""
MOST_DOUBT_ACE = 1 / 1000
"""The same for an ace, whose one pip makers redraw so freely that it can pass for another suit."""
NO_DOUBT = 1 / 2000
VETO = log(100)
"""A witness that prefers another answer by these log odds refuses the card on its own."""
NUMBERS = slice(ROWS.index("J"))
RARITY = np.log([5 if suit == FOREIGN else 1 for suit in COLUMNS])
"""Foreign suits are rarer on a poker table than in training."""
LEAD_ALONE, LEAD_IF_BACKED = 2, 1
"""How far a learnt face must lead its closest rival. Less will do if the networks favour it too."""
MISFIT_ALONE, INDEX_MISFIT_ALONE = 0.08, 0.15
"""How loosely a learnt face may fit when the networks do not favour it."""
BOWED_ACE_FIT = 0.035
"""An ace has so little print that, once it may be bent, another design's nearly fits."""

Share = Annotated[float, Field(ge=0, le=10)]


@dataclass(frozen=True)
class Index:
    rank: Probabilities
    suit: Probabilities
    ink: Probabilities


@dataclass(frozen=True)
class Predictions:
    indices: tuple[Index, Index]
    body: Probabilities
    """How many pips the card has, or what kind of picture."""
    pips: Probabilities
    in_colour: bool

    def answers(self) -> dict[str, tuple[str, float]]:
        """Each witness's likeliest answer, with its probability."""
        heard = {"body": self.body, "pips": self.pips}
        for number, index in enumerate(self.indices, start=1):
            heard |= {f"{part}_{number}": belief for part, belief in vars(index).items()}
        return {name: (best := likeliest(each), each[best]) for name, each in heard.items()}


class Classifiers:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._index = Network("index", weights, outputs=len(INDEX_RANKS + SHAPES + INKS))
        self._body = Network("body", weights, outputs=len(BODIES + SHAPES))

    def hear(self, photo: Photo, quad: Quad) -> Predictions:
        return next(self.hearings(photo, quad, photo.cut(networks.BODY, quad)))

    def hearings(self, photo: Photo, quad: Quad, face: Picture) -> Iterator[Predictions]:
        """One hearing, and then the mean of three, since a mark's place can sway a witness."""
        yield _testimony(first := self._scores(photo, quad, face), face)
        quads = (geometry.grown(quad, margin) for margin in MARGINS)
        more = (self._scores(photo, each, photo.cut(networks.BODY, each)) for each in quads)
        yield _testimony([np.mean(each, axis=0) for each in zip(first, *more, strict=True)], face)

    def _scores(self, photo: Photo, quad: Quad, face: Picture) -> list[NDArray[Any]]:
        corners = (photo.cut(networks.INDEX, each) for each in (quad, geometry.half_turn(quad)))
        return [self._body(images.whiten(face)), *(self._index(images.whiten(c)) for c in corners)]


def _testimony(scores: list[NDArray[Any]], face: Picture) -> Predictions:
    first, second = (Index(*softmaxes(each, INDEX_RANKS, SHAPES, INKS)) for each in scores[1:])
    body, pips = softmaxes(scores[0], BODIES, SHAPES)
    return Predictions((first, second), body, pips, _is_in_colour(face))


def _is_in_colour(face: Picture) -> bool:
    blue, green, red = cv2.split(face)
    return bool(np.any(blue != green) or np.any(red != green))


@dataclass(frozen=True)
class Opinions:
    ranks: tuple[Objections, Objections]
    """Each corner's."""
    suits: tuple[Objections, Objections]
    body: Objections
    pips: Objections
    ink: Objections

    @classmethod
    def of(cls, predictions: Predictions) -> "Opinions":
        first, second = predictions.indices
        return cls(
            ranks=(_mark(first.rank, ROWS)[:, None], _mark(second.rank, ROWS)[:, None]),
            suits=(_mark(first.suit, COLUMNS)[None], _mark(second.suit, COLUMNS)[None]),
            body=_body(predictions.body)[:, None],
            pips=_mark(predictions.pips, COLUMNS)[None],
            ink=_ink(predictions.indices)[None] * predictions.in_colour,
        )


def _mark(belief: Probabilities, answers: tuple[str, ...]) -> Objections:
    return _against([belief[answer] + SILENCE * belief[NOTHING] for answer in answers])


def _body(body: Probabilities) -> Objections:
    fits = [body.get(rank, body[COURT]) + PICTURE_FOR_PIPS * body[PICTURE] for rank in RANKS]
    # Jokers, backs and other languages' courts all have a foreign index, or none.
    return _against([*fits, body[COURT] + body[PICTURE] + body[NOTHING]])


def _ink(indices: tuple[Index, Index]) -> Objections:
    fits = [
        sum(
            index.ink[colour] * fit * (1 - index.rank[NOTHING])
            for index in indices
            for colour, fit in INKS_OF[suit].items()
        )
        for suit in SUITS
    ]
    return _against([*fits, max(fits)])


def _against(support: list[float]) -> Objections:
    logs = np.log(np.add(support, 1e-9))
    return np.asarray(logs.max() - logs)


@dataclass(frozen=True)
class Trust:
    """What each witness's objections count for. `python -m models.calibrate` fits them."""

    rank: Share
    suit: Share
    kind: Share
    """The body's word on whether it shows pips or a figure, which it seldom gets wrong."""
    count: Share
    pips: Share
    ink: Share
    second_corner: Share
    """Both corners print one glyph and share its mistakes, so the weaker adds only this share."""
    second_shape: Share
    """Blur turns a spade into a club for corners and pips alike, so the same holds for them."""

    @classmethod
    def of(cls, weights: Path = WEIGHTS) -> "Trust":
        path = weights / "trust.json"
        try:
            return TypeAdapter(cls).validate_json(read_text(path))
        except ValidationError:
            raise ZotakError(f"{path} is damaged: copy the shipped one, or calibrate") from None


@dataclass(frozen=True, repr=False)
class Verdict:
    card: Card | None
    confidence: float
    """The calibrated probability of the card; zero when there is no card."""
    reason: str

    @property
    def is_beyond_doubt(self) -> bool:
        return 1 - self.confidence <= NO_DOUBT


NO_INDEX = Verdict(None, 0, "no index of a poker card shows in the corners")


def weigh(predictions: Predictions, trust: Trust) -> Verdict:
    opinions = Opinions.of(predictions)
    chances = chances_of(pooled(opinions, trust))
    row, column = np.unravel_index(chances.argmax(), chances.shape)
    rank, suit = ROWS[row], COLUMNS[column]
    # Pips alone must not name a card: a mirrored one has them too.
    is_indexed = any(
        NOTHING not in (likeliest(index.rank), likeliest(index.suit))
        for index in predictions.indices
    )
    if not is_indexed or FOREIGN in (rank, suit):
        return NO_INDEX

    vetoes = {
        "the middle of the card does not bear out its rank": opinions.body,
        "the pips do not bear out the suit": opinions.pips,
        "the ink's colour does not fit the suit": opinions.ink,
        "the corners do not bear out the rank": np.maximum(*opinions.ranks),
        "the corners do not bear out the suit": np.maximum(*opinions.suits),
    }
    for reason, objections in vetoes.items():
        if np.broadcast_to(objections, chances.shape)[row, column] > VETO:
            return unsure(reason)

    bar = MOST_DOUBT if predictions.body.get(rank, 0) > COUNTED else MOST_DOUBT_UNCOUNTED
    if 1 - chances[row, column] > (MOST_DOUBT_ACE if rank == "A" else bar):
        is_the_rank = chances[row].sum() < chances[:, column].sum()
        return unsure(f"the {'rank' if is_the_rank else 'suit'} is in doubt")
    return Verdict(Card(rank, suit), float(chances[row, column]), "corners and body agree")


def weigh_with_face(general: Verdict, match: Match[Card], chance: float) -> Verdict:
    """`chance` is the networks' probability for the card whose learnt face fits best.

    They may not know the design at all, so they veto only by naming another card outright.
    """
    if not _is_of_the_design(match):
        return unsure("it is not like any card of a learnt deck")
    if general.card not in (None, match.name):
        return unsure("the corners and the learnt face name different cards")
    if not general.card:
        is_backed = chance > 0.5
        if match.lead < (LEAD_IF_BACKED if is_backed else LEAD_ALONE):
            return unsure("two learnt faces fit it almost equally")
        if not is_backed and (
            match.misfit > MISFIT_ALONE or match.index_misfit > INDEX_MISFIT_ALONE
        ):
            return unsure("only the learnt face speaks for it, and that fits too loosely")
    confidence = general.confidence or 1 - match.misfit
    return Verdict(match.name, confidence, "it matches the learnt face")


def _is_of_the_design(match: Match[Card]) -> bool:
    if match.name.rank == "A" and match.is_bowed:
        return match.is_close and min(match.misfit, match.index_misfit) < BOWED_ACE_FIT
    return match.is_close or match.is_fair


def unsure(reason: str) -> Verdict:
    return Verdict(None, 0, reason)


def pooled(opinions: Opinions, trust: Trust) -> Objections:
    rank = trust.rank * _shared(*opinions.ranks, trust.second_corner)
    suit = trust.suit * _shared(*opinions.suits, trust.second_corner)
    shape = _shared(suit, trust.pips * opinions.pips, trust.second_shape)
    kind = opinions.body.copy()
    kind[..., NUMBERS, :] = kind[..., NUMBERS, :].min(axis=-2, keepdims=True)
    middle, ink = trust.kind * kind + trust.count * (opinions.body - kind), trust.ink * opinions.ink
    return np.asarray(rank + middle + shape + ink + RARITY)


def chances_of(objections: Objections) -> Objections:
    """The probability of each rank and suit."""
    odds = np.exp(objections.min(axis=(-2, -1), keepdims=True) - objections)
    return np.asarray(odds / odds.sum(axis=(-2, -1), keepdims=True))


def _shared(first: Objections, second: Objections, share: float) -> Objections:
    """Pool two witnesses that tend to make the same mistakes."""
    return np.asarray(np.maximum(first, second) + share * np.minimum(first, second))
