"""Holds a period's hands against what a fair deck, rightly read, would give."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from math import exp, lgamma, log
from typing import TypeAlias

from zotak_pi.audit.hands import HandSummary
from zotak_pi.game.cards import DECK, RANKS, SUITS, Card
from zotak_pi.game.paytable import PAIRS_OF_BURNS, SQUARE_NAMES, SQUARES, Condition

FALSE_ALARMS = 0.001
"""At most this share of a fair table's reports is flagged, half by the tests of each deck."""
FEWEST_HANDS = 80
"""With fewer, not even a rank that never shows can be flagged."""
SUIT_NAMES = dict(zip(SUITS, ("clubs", "diamonds", "hearts", "spades"), strict=True))

Pairs: TypeAlias = Counter[tuple[Card, ...]]
"""How often each pair of burns came."""


def _shows(cards: set[Card]) -> Condition:
    return lambda second, third: second in cards or third in cards


TESTS: list[tuple[str, str, Condition]] = [
    *(("rank", rank, _shows({card for card in DECK if card.rank == rank})) for rank in RANKS),
    *(
        ("suit", SUIT_NAMES[suit], _shows({card for card in DECK if card.suit == suit}))
        for suit in SUITS
    ),
    *(("square", square.id, square.wins_on) for square in SQUARES),
    *(("card", str(card), _shows({card})) for card in DECK),
]


@dataclass(frozen=True)
class Frequency:
    kind: str
    name: str
    label: str
    seen: int
    """In how many resolved hands it showed, or won."""
    expected: float
    p_value: float
    flagged: bool


@dataclass(frozen=True)
class Statistics:
    hands: int
    outcomes: dict[str, int]
    holds: dict[str, int]
    unsure_reads: int
    entered: int
    corrected: int
    frequencies: list[Frequency]
    flagged: bool
    is_judged: bool
    verdict: str


def summarise(
    hands: Iterable[HandSummary], deck_of: Callable[[str], str | None] = lambda _: None
) -> Statistics:
    """`deck_of` names the deck that a hand was dealt from, if that is known."""
    counts: Counter[str] = Counter()
    outcomes, holds = Counter(dict.fromkeys(("resolved", "returned", "void"), 0)), Counter[str]()
    by_deck: dict[str, Pairs] = defaultdict(Counter)
    for hand in (hand for hand in hands if hand.outcome):
        # Closing the table returns the wagers on a hand that nobody played.
        if hand.outcome == "returned" and not hand.was_played and hand.revision == 1:
            continue
        outcomes[hand.outcome or ""] += 1
        holds.update(hand.holds)
        counts["unsure"] += hand.unsure_reads
        counts["corrected"] += hand.revision != 1
        counts["entered"] += hand.was_entered
        counts["dealt"] += hand.was_played
        if hand.burns:
            # Where the decks are not known, they are taken to be two that are dealt in turn.
            deck = deck_of(hand.hand)
            name = f"deck {deck}" if deck else f"{'odd' if counts['dealt'] % 2 else 'even'} hands"
            by_deck[name][tuple(map(Card.parse, hand.burns))] += 1
    pairs: Pairs = sum(by_deck.values(), Counter())
    frequencies = [_frequency(*test, pairs, FALSE_ALARMS / 2 / len(TESTS)) for test in TESTS]
    suspects = [f"{each.kind} {each.label}" for each in frequencies if each.flagged]
    in_decks = [each for each in _in_each_deck(by_deck) if each.flagged]
    suspects += [f"card {each.label}" for each in in_decks if f"card {each.name}" not in suspects]
    return Statistics(
        hands=outcomes.total(),
        outcomes=dict(outcomes),
        holds=dict(holds.most_common()),
        unsure_reads=counts["unsure"],
        entered=counts["entered"],
        corrected=counts["corrected"],
        frequencies=frequencies + in_decks,
        flagged=bool(suspects),
        is_judged=pairs.total() >= FEWEST_HANDS,
        verdict=_verdict(suspects, pairs.total(), knows_decks="odd hands" not in by_deck),
    )


def _in_each_deck(by_deck: dict[str, Pairs]) -> Iterator[Frequency]:
    """A card that one deck lacks hides among the other decks' hands."""
    for deck, pairs in by_deck.items():
        least_p_value = FALSE_ALARMS / 2 / len(DECK) / len(by_deck)
        for card in DECK:
            found = _frequency("card in a deck", str(card), _shows({card}), pairs, least_p_value)
            yield replace(found, label=f"{card} in {deck}")


def _verdict(suspects: list[str], resolved: int, *, knows_decks: bool) -> str:
    if suspects:
        return f"Not what a fair deck gives: {'; '.join(suspects)}. Check the decks and the reader."
    if resolved < FEWEST_HANDS:
        return f"Too few resolved hands to judge: it takes at least {FEWEST_HANDS}."
    proviso = " A card that one of two decks lacks shows only if they were dealt strictly in turn."
    return "Nothing here is unlikely for a fair deck, rightly read." + proviso * (not knows_decks)


def binomial_p_value(seen: int, trials: int, chance: float) -> float:
    """Twice the exact probability of the tail in which `seen` lies.

    >>> round(binomial_p_value(1, 10, 0.5), 4)
    0.0215
    """
    tail = range(seen + 1) if seen <= trials * chance else range(seen, trials + 1)
    total = 0.0
    for hits in sorted(tail, key=lambda hits: abs(hits - seen)):
        ways = lgamma(trials + 1) - lgamma(hits + 1) - lgamma(trials - hits + 1)
        total += (term := exp(ways + hits * log(chance) + (trials - hits) * log(1 - chance)))
        if term <= total * 1e-12:
            break
    return min(2 * total, 1)


def _frequency(
    kind: str, name: str, happens: Condition, pairs: Pairs, least_p_value: float
) -> Frequency:
    chance = sum(happens(*burns) for burns in PAIRS_OF_BURNS) / len(PAIRS_OF_BURNS)
    seen = sum(count for burns, count in pairs.items() if happens(*burns))
    p_value = binomial_p_value(seen, pairs.total(), chance)
    label, expected = SQUARE_NAMES.get(name, name), pairs.total() * chance
    return Frequency(kind, name, label, seen, expected, p_value, p_value < least_p_value)
