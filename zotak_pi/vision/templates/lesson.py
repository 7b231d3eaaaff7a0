"""Works out which card of a deck each picture shows, given that each card occurs once."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import exp, log
from statistics import mean
from typing import Any

import lap
import numpy as np
from numpy.typing import NDArray

from zotak_pi.errors import ZotakError
from zotak_pi.game.cards import DECK, Card
from zotak_pi.vision.classification import Classification
from zotak_pi.vision.templates.matching import Match, TemplateSet
from zotak_pi.vision.templates.template import Face

MOST_SPECIMENS = 2000
SURE = log(1000)
"""By these log odds, giving a picture any other card must make the whole deck less likely."""
MOST_SURPRISE = log(100)
"""A card is not given to a picture, even by elimination, if the networks find it less likely."""
MOST_SURPRISE_ALONE = -log(0.99)
MILD_OBJECTION, KNOWN_DESIGN = log(10), 0.75
"""The networks know a design if they object no more than mildly to this share of its labels."""
SAME_PICTURE = 0.01
SAME_FACE, SAME_INDEX = 0.04, 0.06
"""Two pictures whose misfits are below these show one card."""
ODD_ONES = 5
"""Glare may make this many repeats unlike their card. If more and most are, designs are mixed."""
_FORBIDDEN = 1e4


class Sample:
    def __init__(self, source: str, study: Classification, label: Card | None = None) -> None:
        """`source` names the picture for a person who is asked about it."""
        self.source, self.label = source, label
        self.face, self.read = study.face_to_learn, study.card
        self.surprises = dict(zip(DECK, -np.log(study.chances + 1e-30), strict=True))
        """For each card, minus the log of the networks' probability that this is it."""
        self.shows_an_index = study.shows_an_index
        self.is_junk = self.is_answered = False

    @property
    def is_a_card(self) -> bool:
        """Whether the networks take it for some card of the deck, and not a back or a joker."""
        return sum(exp(-surprise) for surprise in self.surprises.values()) > 0.5

    def answer(self, card: Card | None) -> None:
        """What a person says that it is. None is no card of the deck, such as a joker."""
        self.label, self.is_junk, self.is_answered = card, card is None, True

    def objection_to(self, card: Card) -> float:
        """The log odds by which the networks prefer their favourite card."""
        return float(self.surprises[card] - min(self.surprises.values()))


@dataclass(frozen=True)
class Doubt:
    specimen: Sample
    guess: Card | None
    reason: str


@dataclass
class Solution:
    known: dict[Card, Sample] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    other_design: tuple[Sample, Sample] | None = None
    """One card in two designs, if the pictures are not all of one."""

    def check_design(self) -> None:
        if self.other_design:
            first, second = (each.source for each in self.other_design)
            raise ZotakError(
                f"these cards are of two designs, as {first} and {second} show: "
                "begin again, and learn each design under a name of its own"
            )

    @property
    def missing(self) -> list[Card]:
        return [card for card in DECK if card not in self.known]

    @property
    def faces(self) -> dict[Card, Face]:
        return {card: specimen.face for card, specimen in self.known.items()}


class Lesson:
    def __init__(self) -> None:
        self.specimens: list[Sample] = []
        self._album: TemplateSet[Sample] = TemplateSet()
        self._last_glimpse: Sample | None = None

    def add(self, specimen: Sample) -> None:
        """A second picture of a card is kept only if it reads better, or has another label."""
        twin = self._twin_of(specimen)
        if twin and specimen.label in (None, twin.label) and (twin.read or not specimen.read):
            return
        if len(self.specimens) >= MOST_SPECIMENS:
            raise ZotakError(f"there are over {MOST_SPECIMENS} different pictures: give one deck")
        self.specimens.append(specimen)
        self._album.add(specimen, specimen.face)

    def glimpse(self, specimen: Sample | None) -> None:
        """Take one of a camera's pictures. A card counts once it shows alike in two running."""
        before, self._last_glimpse = self._last_glimpse, specimen
        if not (before and specimen):
            return
        if _are_twins(_compare(before, specimen), specimen):
            self.add(specimen)

    def solve(self) -> Solution:
        solution, unknown = Solution(), list[Sample]()
        claims: dict[Card, list[Sample]] = {}
        for specimen in (each for each in self.specimens if not each.is_junk):
            label, read = specimen.label, specimen.read
            if label and read and label != read:
                solution.doubts.append(
                    Doubt(specimen, read, f"it is labelled {label}, but reads as {read}")
                )
            elif card := label or read:
                claims.setdefault(card, []).append(specimen)
            else:
                unknown.append(specimen)
        for card, rivals in claims.items():
            solution.known[card] = min(
                rivals, key=lambda each: (not each.is_answered, each.surprises[card])
            )
        if len(solution.known) < len(DECK) and unknown:
            _assign(solution, _without_known(solution, unknown))
        solution.doubts += _unlikely_labels(claims)
        _check_labels(solution, claims)
        solution.other_design = _other_design(solution, claims)
        return solution

    def _twin_of(self, specimen: Sample) -> Sample | None:
        match = self._album.match(specimen.face) if self._album else None
        return match.name if match and _are_twins(match, specimen) else None


def _compare(first: Sample, second: Sample) -> Match[Sample]:
    return TemplateSet([(first, first.face)]).match(second.face)


def _are_twins(match: Match[Sample], specimen: Sample) -> bool:
    reads = {match.name.read, specimen.read} - {None}
    return len(reads) < 2 and match.misfit < SAME_FACE and match.index_misfit < SAME_INDEX


def _without_known(solution: Solution, specimens: list[Sample]) -> list[Sample]:
    """Leave out poorer pictures of cards that are already known."""
    album, missing = TemplateSet(solution.faces.items()), solution.missing

    def is_known(specimen: Sample) -> bool:
        match = album.match(specimen.face)
        is_likelier = specimen.surprises[match.name] < min(
            specimen.surprises[card] for card in missing
        )
        return match.is_close and is_likelier

    return [each for each in specimens if not (album and is_known(each))]


def _assign(solution: Solution, specimens: list[Sample]) -> None:
    """Give the cards that are left to the pictures that are left, in the likeliest way."""
    cards = solution.missing
    if not specimens:
        return
    costs = np.array([[each.surprises[card] for card in cards] for each in specimens])
    best, places = _cheapest(costs)
    # Only in a whole deck does each card have to be somewhere.
    most_surprise = MOST_SURPRISE if len(specimens) >= len(cards) else MOST_SURPRISE_ALONE
    for row, place in enumerate(places):
        if place < 0:
            continue
        otherwise = costs.copy()
        otherwise[row, place] = _FORBIDDEN
        is_plausible = specimens[row].is_a_card and costs[row, place] < most_surprise
        if is_plausible and _cheapest(otherwise)[0] - best > SURE:
            solution.known[cards[place]] = specimens[row]
        else:
            solution.doubts.append(
                Doubt(specimens[row], cards[place], "it cannot be read for sure")
            )


def _cheapest(costs: NDArray[Any]) -> tuple[float, list[int]]:
    """The least total of a one-to-one assignment, and each row's column in it, or -1."""
    total, columns, _ = lap.lapjv(costs, extend_cost=True)
    return float(total), columns.tolist()


def _unlikely_labels(claims: Mapping[Card, list[Sample]]) -> Iterator[Doubt]:
    """Networks that bear out most of a deck's labels are heeded where they object to one."""
    pairs = [(card, each) for card, claimants in claims.items() for each in claimants]
    borne_out = [each.objection_to(card) < MILD_OBJECTION for card, each in pairs]
    if not pairs or mean(borne_out) < KNOWN_DESIGN:
        return
    has_indices = mean(each.shows_an_index for _, each in pairs) > 0.5
    for card, specimen in pairs:
        if specimen.read or specimen.is_answered:
            continue
        # They know less about a foreign court, so there they must object more.
        if specimen.objection_to(card) > (MOST_SURPRISE if specimen.is_a_card else SURE):
            guess = min(DECK, key=specimen.objection_to)
            yield Doubt(specimen, guess, f"it is labelled {card}, but is far more like {guess}")
        elif has_indices and not specimen.shows_an_index:
            yield Doubt(
                specimen, None, f"it is labelled {card}, but unlike the others has no index"
            )


def _other_design(
    solution: Solution, claims: Mapping[Card, list[Sample]]
) -> tuple[Sample, Sample] | None:
    repeats = [
        (solution.known[card], each)
        for card, claimants in claims.items()
        for each in claimants
        if each is not solution.known[card]
    ]
    unlike = [pair for pair in repeats if not _compare(*pair).is_close]
    return unlike[0] if len(unlike) > max(ODD_ONES, len(repeats) / 2) else None


def _check_labels(solution: Solution, claims: Mapping[Card, list[Sample]]) -> None:
    """Even in a design that the networks cannot read, a card looks like itself and no other."""
    album = TemplateSet(solution.faces.items())
    for card, claimants in claims.items():
        for specimen in (each for each in claimants if not each.read):
            if specimen is not (chosen := solution.known[card]):
                match = album.match(specimen.face, [card])
                if not (match.is_close or chosen.read or specimen.is_answered):
                    reason = f"it is labelled {card}, as is {chosen.source}, but they differ"
                    solution.doubts.append(Doubt(specimen, None, reason))
                is_contradicted = match.name != card and match.lead > 1
            elif is_contradicted := len(solution.known) > 1:
                match = album.match(specimen.face, besides=card)
                is_contradicted = max(match.misfit, match.index_misfit) < SAME_PICTURE
            if is_contradicted:
                other = solution.known[match.name].source
                reason = f"it is labelled {card}, but looks like {match.name} ({other})"
                solution.doubts.append(Doubt(specimen, None, reason))
