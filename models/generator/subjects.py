"""What is printed on a face, which is also the truth that each witness should report."""

from dataclasses import dataclass
from random import Random

from zotak_pi.game.cards import RANKS, SUITS, Card
from zotak_pi.vision.answers import COURT, INKS, NOTHING, PICTURE


@dataclass(frozen=True)
class Subject:
    rank: str = NOTHING
    suit: str = NOTHING
    ink: str = "black"
    body: str = NOTHING
    shape: str = NOTHING
    body_ink: str = "black"
    figure: str = ""
    is_back: bool = False


BACK = Subject(is_back=True)
JOKER = Subject(body=PICTURE)


def true_card(card: Card, *, four_colour: bool = False) -> Subject:
    ink = "red" if card.is_red else "black"
    if four_colour:
        ink = {"d": "blue", "c": "green"}.get(card.suit, ink)
    body = COURT if card.is_court else card.rank
    return Subject(card.rank, card.suit, ink, body, card.suit, ink)


def mismatched(rng: Random) -> Subject:
    """A face whose index, body and ink have nothing to do with one another.

    No witness can then learn to copy another, so their agreement on a real card means something.
    """
    if rng.random() < 0.06:
        return BACK
    body = rng.choices([*RANKS[:10], COURT, PICTURE, NOTHING], [2, *[1] * 9, 4, 1, 0.4])[0]
    has_pips = body not in (PICTURE, NOTHING) and (body != COURT or rng.random() < 0.85)
    rank = rng.choices([*RANKS, NOTHING], [*[1] * 13, 2.5])[0]
    ink, body_ink = rng.choices(INKS, [5, 5, 1, 1], k=2)
    return Subject(
        rank=rank,
        suit=rng.choice(SUITS) if rng.random() < 0.95 else NOTHING,
        ink=ink,
        body=body,
        shape=rng.choice(SUITS) if has_pips else NOTHING,
        body_ink=body_ink,
    )
