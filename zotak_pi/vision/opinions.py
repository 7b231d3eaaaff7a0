"""Turns what each witness says into how strongly it objects to each card."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from zotak_pi.game.cards import RANKS, SUITS
from zotak_pi.vision.answers import COURT, FOREIGN, NOTHING, OTHER_INK, PICTURE
from zotak_pi.vision.network import Belief
from zotak_pi.vision.witnesses import Index, Testimony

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


@dataclass(frozen=True)
class Opinions:
    ranks: tuple[Objections, Objections]
    """Each corner's."""
    suits: tuple[Objections, Objections]
    body: Objections
    pips: Objections
    ink: Objections

    @classmethod
    def of(cls, testimony: Testimony) -> "Opinions":
        first, second = testimony.indices
        return cls(
            ranks=(_mark(first.rank, ROWS)[:, None], _mark(second.rank, ROWS)[:, None]),
            suits=(_mark(first.suit, COLUMNS)[None], _mark(second.suit, COLUMNS)[None]),
            body=_body(testimony.body)[:, None],
            pips=_mark(testimony.pips, COLUMNS)[None],
            ink=_ink(testimony.indices)[None] * testimony.in_colour,
        )


def _mark(belief: Belief, answers: tuple[str, ...]) -> Objections:
    return _against([belief[answer] + SILENCE * belief[NOTHING] for answer in answers])


def _body(body: Belief) -> Objections:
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
