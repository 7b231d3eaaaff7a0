"""Holds a period's hands against what a fair deck, rightly read, would give."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import exp, lgamma, log

from zotak_pi.audit.hands import HandSummary
from zotak_pi.game.cards import DECK, RANKS, SUITS, Card
from zotak_pi.game.paytable import PAIRS_OF_BURNS, SQUARES, Condition

FALSE_ALARMS = 0.001
"""At most this share of a fair table's reports is flagged, over all the tests together."""
FEWEST_HANDS = 80
"""With fewer, not even a rank that never shows can be flagged."""
SUIT_NAMES = dict(zip(SUITS, ("clubs", "diamonds", "hearts", "spades"), strict=True))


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
    verdict: str


def summarise(hands: Iterable[HandSummary]) -> Statistics:
    counts: Counter[str] = Counter()
    outcomes, holds = Counter(dict.fromkeys(("resolved", "returned", "void"), 0)), Counter[str]()
    pairs: Counter[tuple[Card, ...]] = Counter()
    for hand in hands:
        if not hand.outcome:
            continue
        outcomes[hand.outcome] += 1
        holds.update(hand.holds)
        counts["unsure"] += hand.unsure_reads
        counts["corrected"] += hand.revision != 1
        counts["entered"] += bool(hand.revision == 1 and hand.burns and hand.supervisor)
        if hand.burns:
            pairs[tuple(map(Card.parse, hand.burns))] += 1
    frequencies = [_frequency(*test, pairs) for test in TESTS]
    suspects = [f"{each.kind} {each.name}" for each in frequencies if each.flagged]
    if suspects:
        verdict = (
            f"Not what a fair deck gives: {', '.join(suspects)}. Check the decks and the reader."
        )
    elif pairs.total() < FEWEST_HANDS:
        verdict = f"Too few resolved hands to judge: it takes at least {FEWEST_HANDS}."
    else:
        verdict = "Nothing here is unlikely for a fair deck, rightly read."
    return Statistics(
        hands=outcomes.total(),
        outcomes=dict(outcomes),
        holds=dict(holds.most_common()),
        unsure_reads=counts["unsure"],
        entered=counts["entered"],
        corrected=counts["corrected"],
        frequencies=frequencies,
        flagged=bool(suspects),
        verdict=verdict,
    )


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
    kind: str, name: str, happens: Condition, pairs: Counter[tuple[Card, ...]]
) -> Frequency:
    chance = sum(happens(*burns) for burns in PAIRS_OF_BURNS) / len(PAIRS_OF_BURNS)
    seen = sum(count for burns, count in pairs.items() if happens(*burns))
    p_value = binomial_p_value(seen, pairs.total(), chance)
    flagged = p_value < FALSE_ALARMS / len(TESTS)
    return Frequency(kind, name, seen, pairs.total() * chance, p_value, flagged)
