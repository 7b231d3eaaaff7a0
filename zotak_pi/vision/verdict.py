"""Names a card only when witnesses that fail in different ways agree on it."""

from dataclasses import dataclass
from math import sqrt

from zotak_pi.game.cards import SUITS, Card
from zotak_pi.vision.answers import COURT, NOTHING, PICTURE
from zotak_pi.vision.network import Belief, likeliest
from zotak_pi.vision.witnesses import Testimony

INKS_OF = {"s": ("black",), "h": ("red",), "d": ("red", "blue"), "c": ("black", "green", "blue")}

# The least probability that a witness must give to the card. The fewer the witnesses that can
# speak to something, the surer each must be.
NUMBER, COURT_LETTER, SUIT, INDEX_ALONE = 0.7, 0.9, 0.9, 0.985
BODY_AGREES, PIPS_AGREE, PIPS_OBJECT, INK_AGREES = 0.8, 0.5, 0.7, 0.5
MOST_SHARED_DOUBT = 0.001
"""Blur turns a spade into a club for the corners and the pips alike. Unless the corners are sure
alone, the odds of a suit that both find possible must be below this."""


@dataclass(frozen=True)
class Verdict:
    card: Card | None
    confidence: float
    """The weakest witness's probability for the card; zero when there is no card."""
    reason: str


def weigh(testimony: Testimony) -> Verdict:
    first, second = testimony.indices
    ranks, suits = _together(first.rank, second.rank), _together(first.suit, second.suit)
    rank, suit = likeliest(ranks), likeliest(suits)
    if NOTHING in (rank, suit):
        return unsure("no index of a poker card shows in both corners")
    card = Card(rank, suit)

    # A picture in place of pips says nothing for the rank, but nothing against it either.
    body = testimony.body[COURT if card.is_court else rank]
    has_picture = body < BODY_AGREES
    body += testimony.body[PICTURE] * has_picture
    # Not every court or maker's ace shows a plain pip.
    pips = testimony.pips
    shows_a_pip = pips[suit] >= PIPS_AGREE or max(pips[each] for each in SUITS) >= PIPS_OBJECT
    has_pips = shows_a_pip or not (has_picture or card.is_court or rank == "A")
    shared_doubt = sum(suits[each] * pips[each] for each in SUITS if each != suit)
    is_backed = has_pips and shared_doubt < MOST_SHARED_DOUBT * suits[suit] * pips[suit]
    rank_bar = INDEX_ALONE if has_picture else COURT_LETTER if card.is_court else NUMBER
    checks = [
        (ranks[rank], rank_bar, "the corners leave the rank in doubt"),
        (body, BODY_AGREES, "the middle of the card does not bear out its rank"),
    ]
    if has_pips:
        checks.append((pips[suit], PIPS_AGREE, "the pips do not bear out the suit"))
    checks.append((suits[suit], SUIT if is_backed else INDEX_ALONE, "the suit is in doubt"))
    if testimony.in_colour:
        ink = sum(index.ink[colour] for index in testimony.indices for colour in INKS_OF[suit]) / 2
        checks.append((ink, INK_AGREES, "the ink's colour does not fit the suit"))
    for probability, bar, objection in checks:
        if probability < bar:
            return unsure(objection)
    agreed = "both corners agree, around a picture" if has_picture else "corners and body agree"
    return Verdict(card, min(probability for probability, _, _ in checks), agreed)


def unsure(reason: str) -> Verdict:
    return Verdict(None, 0, reason)


def _together(first: Belief, second: Belief) -> Belief:
    """Two corners print one glyph and share its mistakes, so they count as a single witness."""
    return {answer: sqrt(first[answer] * second[answer]) for answer in first}
