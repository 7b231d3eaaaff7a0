"""A lesson works out which card of a deck each picture shows, given that each card occurs once."""

import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from math import exp, log
from statistics import mean, median
from typing import Any

import lap
import numpy as np
from numpy.typing import NDArray

from zotak_pi.errors import ZotakError
from zotak_pi.game.cards import DECK, Card
from zotak_pi.game.inputs import Sight
from zotak_pi.vision.checks import check_card_picture
from zotak_pi.vision.classification import Classification
from zotak_pi.vision.recogniser import Reading
from zotak_pi.vision.templates.comparison import tangent_misfits
from zotak_pi.vision.templates.matching import SAME_DESIGN, Match, TemplateSet
from zotak_pi.vision.templates.template import Template

MOST_SAMPLES = 2000
UNLIKELY, VERY_UNLIKELY = log(100), log(1000)
"""Thresholds for the log odds against a card."""


class Flaw(StrEnum):
    """Something that makes a picture a poor template. A person may accept it."""

    SMALL = "the card is small in the picture: bring the camera closer"
    BLURRED = "the print is blurred: let the card lie still, or focus the lens"
    OTHER_DESIGN = "it seems to be of another design than the rest: check that it is of this deck"


class Sample:
    """One picture of a card, in a lesson."""

    def __init__(self, source: str, found: Classification, label: Card | None = None) -> None:
        """`source` names the picture for a person who is asked about it."""
        self.id, self.source, self.label = secrets.token_hex(8), source, label
        self.template, self.read = found.template, found.by_networks.card
        self.costs = dict(zip(DECK, -np.log(found.chances + 1e-30), strict=True))
        """For each card, minus the log of the networks' probability that this is it."""
        self.shows_an_index = found.predictions.shows_an_index
        flaws = {"size": Flaw.SMALL, "focus": Flaw.BLURRED}
        failed = (
            each for each in check_card_picture(found.photo.picture, found.quad) if not each.passed
        )
        self.flaws = [flaws[check.name] for check in failed if check.name in flaws]
        self.times_answered = 0
        self.is_left_out = self.is_confirmed = False

    @property
    def is_a_card(self) -> bool:
        """Whether the networks take it for some card of the deck, and not a back or a joker."""
        return sum(exp(-cost) for cost in self.costs.values()) > 0.5

    def answer(self, card: Card | None) -> None:
        """Records the card that a person says this is. None leaves it out, as for a joker.

        To overrule the networks, the person must confirm the label by giving it again.
        """
        self.is_confirmed = card == self.label
        self.label, self.is_left_out = card, card is None
        self.times_answered += 1

    def odds_against(self, card: Card) -> float:
        """The log odds by which the networks prefer their likeliest card to this one."""
        return float(self.costs[card] - min(self.costs.values()))


@dataclass(frozen=True)
class Question:
    """A question that a person must answer before the deck can be learnt."""

    sample: Sample
    guess: Card | None
    reason: str


@dataclass
class Solution:
    known: dict[Card, Sample] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    """At most one for each sample, in the order in which to ask."""
    flaws: dict[Sample, list[Flaw]] = field(default_factory=dict)
    """The flaws of each sample that is known or is in a question, if it has any."""

    @property
    def missing(self) -> list[Card]:
        return [card for card in DECK if card not in self.known]

    @property
    def templates(self) -> dict[Card, Template]:
        return {card: sample.template for card, sample in self.known.items()}

    def card_of(self, sample: Sample) -> Card | None:
        return next((card for card, each in self.known.items() if each is sample), None)

    def question_about(self, sample: Sample) -> Question | None:
        return next((question for question in self.questions if question.sample is sample), None)


class Lesson:
    def __init__(self) -> None:
        self.samples: list[Sample] = []
        self._templates: TemplateSet[Sample] = TemplateSet()
        self._last_frame: Sample | None = None
        self._in_box: Sample | None = None
        """The lesson's picture of the card that still lies before the camera."""

    def add(self, sample: Sample) -> Sample:
        """Adds a picture. Returns it, or the earlier picture of its card if that is kept instead.

        A duplicate is kept only if it is better, has another label, or replaces a picture that was
        left out.
        """
        match = self._templates.match(sample.template) if self._templates else None
        if match and _are_duplicates(match, sample):
            earlier = match.name
            if earlier.is_left_out:
                self._remove(earlier)
            elif sample.label in (None, earlier.label) and _defects(earlier) <= _defects(sample):
                return earlier
        if len(self.samples) >= MOST_SAMPLES:
            raise ZotakError(f"there are over {MOST_SAMPLES} different pictures: give one deck")
        self.samples.append(sample)
        self._templates.add(sample, sample.template)
        return sample

    def add_frame(self, sample: Sample | None) -> None:
        """Take one of a camera's pictures. A card is added once two in a row show it alike."""
        before, self._last_frame = self._last_frame, sample
        if not (
            before
            and sample
            and _are_duplicates(_set_of_one(before).match(sample.template), sample)
        ):
            self._in_box = None
        elif not (self._in_box and self._in_box.is_left_out):
            self._in_box = self.add(sample)

    def forget(self, sample: Sample) -> None:
        """Forget a picture and its undisputed repeats, so that the card can be laid again."""
        solution = self.solve()
        card = None if solution.question_about(sample) else solution.card_of(sample)
        copies = [each for each in self.samples if card and _claimed_card(each) == card]
        self._remove(sample, *copies)

    def _remove(self, *samples: Sample) -> None:
        self._in_box = None if self._in_box in samples else self._in_box
        self.samples = [each for each in self.samples if each not in samples]
        self._templates = TemplateSet((each, each.template) for each in self.samples)

    def solve(self) -> Solution:
        """Assigns a picture to each card that it can, and lists what a person must be asked."""
        claims: dict[Card, list[Sample]] = {}
        unknown = []
        for sample in (each for each in self.samples if not each.is_left_out):
            if card := _claimed_card(sample):
                claims.setdefault(card, []).append(sample)
            else:
                unknown.append(sample)
        solution = Solution()
        for card, samples in claims.items():
            samples.sort(key=lambda each: (each.read != card, len(each.flaws), each.costs[card]))
            solution.known[card] = samples[0]
        unplaced = list(_assign(solution, unknown))
        templates = TemplateSet(solution.templates.items())
        questions = [
            *_unlikely_labels(claims),
            *_disputes(claims, templates),
            *_copies(solution, templates),
            *unplaced,
        ]
        first: dict[Sample, Question] = {}
        for question in questions:
            first.setdefault(question.sample, question)
        # Pictures with the fewest answers go first, so that no one picture can block the rest.
        solution.questions = sorted(
            first.values(), key=lambda question: question.sample.times_answered
        )
        of_another_design = _of_another_design(
            {card: [each] for card, each in solution.known.items()} | claims
        )
        for sample in (*solution.known.values(), *first):
            flaws = list(sample.flaws)
            if sample in of_another_design:
                flaws.append(Flaw.OTHER_DESIGN)
            if flaws:
                solution.flaws[sample] = flaws
        return solution


def badly_laid(reading: Reading) -> str | None:
    """Why a card cannot be learnt, if whoever lays it can put that right."""
    if reading.sight is Sight.SEVERAL:
        return "there are several cards: lay one at a time"
    return "straighten the card" if reading.is_askew else None


def _claimed_card(sample: Sample) -> Card | None:
    return None if sample.is_left_out else sample.label or sample.read


def _defects(sample: Sample) -> tuple[bool, int]:
    return not sample.read, len(sample.flaws)


def _set_of_one(sample: Sample) -> TemplateSet[Sample]:
    return TemplateSet([(sample, sample.template)])


def _are_duplicates(match: Match[Sample], sample: Sample) -> bool:
    """Whether two pictures show one card in the same light."""
    reads = {match.name.read, sample.read} - {None}
    return len(reads) < 2 and match.misfit < 0.04 and match.index_misfit < 0.06


def _assign(solution: Solution, samples: list[Sample]) -> Iterator[Question]:
    """Give the cards that are left to the pictures that are left, in the likeliest way."""
    cards = solution.missing
    if not (cards and samples):
        return
    templates = TemplateSet(solution.templates.items())

    def is_of_a_known_card(sample: Sample) -> bool:
        match = templates.match(sample.template)
        least_cost = min(sample.costs[card] for card in cards)
        return match.is_close and sample.costs[match.name] < least_cost

    if templates:
        samples = [sample for sample in samples if not is_of_a_known_card(sample)]
    if not samples:
        return
    costs = np.array([[each.costs[card] for card in cards] for each in samples])
    best, places = _cheapest(costs)
    # With enough pictures for a whole deck, a card can be found by elimination. With fewer, the
    # networks must be nearly sure of it.
    most_cost = UNLIKELY if len(samples) >= len(cards) else -log(0.99)
    for row, place in enumerate(places):
        if place < 0:
            continue
        otherwise = costs.copy()
        otherwise[row, place] = 1e4
        is_plausible = samples[row].is_a_card and costs[row, place] < most_cost
        if is_plausible and _cheapest(otherwise)[0] - best > VERY_UNLIKELY:
            solution.known[cards[place]] = samples[row]
        elif samples[row].is_a_card:
            yield Question(samples[row], cards[place], "it cannot be read for sure")
        else:
            # No card is suggested, or a person might accept the suggestion for a joker.
            yield Question(samples[row], None, "it cannot be read, and may be a joker or a back")


def _cheapest(costs: NDArray[Any]) -> tuple[float, list[int]]:
    """The least total of a one-to-one assignment, and each row's column in it, or -1."""
    total, columns, _ = lap.lapjv(costs, extend_cost=True)
    return float(total), columns.tolist()


def _unlikely_labels(claims: Mapping[Card, list[Sample]]) -> Iterator[Question]:
    """Asks about each label that the networks disagree with, until a person confirms it."""
    pairs = [(card, each) for card, samples in claims.items() for each in samples]
    if not pairs:
        return
    # The networks' guesses count only if they agree with most of this design's labels.
    knows_design = mean(each.odds_against(card) < log(10) for card, each in pairs) >= 0.75
    has_indices = mean(each.shows_an_index for _, each in pairs) > 0.5
    for card, sample in pairs:
        if sample.is_confirmed or sample.read == card:
            continue
        # The networks may not see a foreign court card as a card at all, so that takes longer odds.
        threshold = UNLIKELY if sample.is_a_card else VERY_UNLIKELY
        if guess := sample.read:
            objection = f"reads as {guess}"
        elif knows_design and sample.odds_against(card) > threshold:
            guess = min(DECK, key=sample.odds_against)
            objection = f"is far more like {guess}"
        elif knows_design and has_indices and not sample.shows_an_index:
            objection = "unlike the others has no index"
        else:
            continue
        again = f". Answer {card} again if you are sure" if sample.times_answered else ""
        yield Question(sample, guess, f"it is labelled {card}, but {objection}{again}")


def _disputes(
    claims: Mapping[Card, list[Sample]], templates: TemplateSet[Card]
) -> Iterator[Question]:
    """Asks about both of two pictures that claim one card, unless they plainly both show it."""
    for card, (chosen, *others) in claims.items():
        for other in others:
            if _are_one_card(card, chosen, other, templates):
                continue
            for sample, rival in ((other, chosen), (chosen, other)):
                reason = (
                    f"it claims to be {card}, and so does {rival.source}. One may be another card, "
                    "or they may be of two designs: change one, or leave one out"
                )
                yield Question(sample, None, reason)


def _are_one_card(card: Card, chosen: Sample, other: Sample, templates: TemplateSet[Card]) -> bool:
    # A person's answer may be mistyped, so an answer alone never merges two pictures.
    if any(each.times_answered and each.read != card for each in (chosen, other)):
        return False
    is_same_design = _set_of_one(chosen).nearest(other.template.thumbnail)[1] < SAME_DESIGN
    if is_same_design and chosen.read == other.read == card:
        return True
    match = templates.match(other.template, [card])
    return match.name == card and match.is_close


def _copies(solution: Solution, templates: TemplateSet[Card]) -> Iterator[Question]:
    """Asks about one picture that has two labels. This works even if the networks read neither."""
    if len(solution.known) < 2:
        return
    for card, sample in solution.known.items():
        if sample.label and not sample.read:
            match = templates.match(sample.template, besides=card)
            if max(match.misfit, match.index_misfit) < 0.01:
                other = solution.known[match.name].source
                reason = f"it is labelled {card}, but looks like {match.name} ({other})"
                yield Question(sample, None, reason)


def _of_another_design(claims: Mapping[Card, list[Sample]]) -> set[Sample]:
    """The pictures whose index is unlike those of the other cards of their rank.

    In one design, the four cards of a rank print that rank alike, and in the same place.
    """
    misfits = {}
    for card, samples in claims.items():
        mates = [claims[other][0] for other in claims if other.rank == card.rank and other != card]
        if len(mates) < 2:
            continue  # Of two cards that differ, either may be the odd one.
        corners = np.stack([corner.ravel() for mate in mates for corner in mate.template.corners])
        for sample in samples:
            fits = (tangent_misfits(corners, corner).min() for corner in sample.template.corners)
            misfits[sample] = float(min(fits))
    usual = median(misfits.values()) if misfits else 0
    return {sample for sample, misfit in misfits.items() if misfit > usual + 0.25}
