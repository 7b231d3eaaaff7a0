"""Weighs all the witnesses together, and names a card only if little doubt is left."""

from dataclasses import dataclass
from math import log
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from zotak_pi.errors import ZotakError
from zotak_pi.files import read_text
from zotak_pi.game.cards import Card
from zotak_pi.vision.album import Match
from zotak_pi.vision.answers import FOREIGN, NOTHING
from zotak_pi.vision.network import WEIGHTS, likeliest
from zotak_pi.vision.opinions import COLUMNS, ROWS, Objections, Opinions
from zotak_pi.vision.witnesses import Testimony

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


def weigh(testimony: Testimony, trust: Trust) -> Verdict:
    opinions = Opinions.of(testimony)
    chances = chances_of(pooled(opinions, trust))
    row, column = np.unravel_index(chances.argmax(), chances.shape)
    rank, suit = ROWS[row], COLUMNS[column]
    # Pips alone must not name a card: a mirrored one has them too.
    is_indexed = any(
        NOTHING not in (likeliest(index.rank), likeliest(index.suit)) for index in testimony.indices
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

    bar = MOST_DOUBT if testimony.body.get(rank, 0) > COUNTED else MOST_DOUBT_UNCOUNTED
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
