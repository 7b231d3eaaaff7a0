"""A subject says what is printed on a card, and so what each classifier should answer."""

from dataclasses import dataclass, replace
from random import Random

from zotak_pi.game.cards import RANKS, SUITS, Card
from zotak_pi.vision.networks import COURT, FOREIGN, INKS, NOTHING, PICTURE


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
    is_giant: bool = False
    has_one_index: bool = False
    is_ornate: bool = False
    """Whether it is drawn as an engraved ace or, if it is a back, as an engraved back."""


BACK = Subject(is_back=True)
ORNATE_BACK = Subject(is_back=True, is_ornate=True)
JOKER = Subject(rank=FOREIGN, body=PICTURE)


def true_card(card: Card, *, four_colour: bool = False) -> Subject:
    ink = "red" if card.is_red else "black"
    if four_colour:
        ink = {"d": "blue", "c": "green"}.get(card.suit, ink)
    body = COURT if card.is_court else card.rank
    return Subject(card.rank, card.suit, ink, body, card.suit, ink)


def mismatched(rng: Random) -> Subject:
    """A face whose index, body and ink have nothing to do with one another.

    No classifier can then learn to copy another, so their answers on a real card are independent.
    """
    if rng.random() < 0.05:
        return BACK
    ink, body_ink = rng.choices(INKS, [5, 5, 1.2, 1.2, 0.8], k=2)
    if rng.random() < 0.02:
        return Subject(rng.choice(RANKS), ink=ink, is_giant=True)
    body = rng.choices([*RANKS[:10], COURT, PICTURE, NOTHING], [2.2, *[1] * 9, 4.5, 1, 0.3])[0]
    has_pips = body not in (PICTURE, NOTHING) and (body != COURT or rng.random() < 0.85)
    # Only its index tells one court card from another, so J, Q and K are drawn more often.
    rank = rng.choices([*RANKS, FOREIGN, NOTHING], [*[1] * 10, 1.3, 2, 1.3, 2.4, 0.2])[0]
    no_suit = 2 if rank == FOREIGN else 0.08
    return Subject(
        rank=rank,
        suit=rng.choices([*SUITS, FOREIGN, NOTHING], [1, 1, 1, 1, 0.35, no_suit])[0],
        ink=ink,
        body=body,
        shape=rng.choices([*SUITS, FOREIGN], [1, 1, 1, 1, 0.35])[0] if has_pips else NOTHING,
        body_ink=body_ink,
        has_one_index=rng.random() < (0.1 if body == "A" else 0.01),
    )


def mismatched_face(rng: Random) -> Subject:
    """As `mismatched`, but always with indices and a body: never a back, or giant marks."""
    while (subject := mismatched(rng)).is_back or subject.is_giant:
        pass
    return subject


def ornate_ace(rng: Random) -> Subject:
    """An engraved ace, whose index and ink have nothing to do with its body.

    Half are not spades, so that the body network must read the pip's outline and cannot
    take ornament to mean spades. Artwork with no pip in it is a picture, which names no suit.
    """
    (shape,) = rng.choices(["s", "c", "d", "h", NOTHING], [48, 12, 11, 12, 17])
    body = PICTURE if shape == NOTHING else "A"
    return replace(mismatched_face(rng), body=body, shape=shape, is_ornate=True)
