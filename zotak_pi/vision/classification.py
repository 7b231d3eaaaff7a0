"""The networks' answer for one card, and what a learnt deck adds to it.

A learnt deck may only help. A card that the networks name is read, unless a template clearly fits
a different card. A template may also name a card that the networks cannot.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from zotak_pi.game.cards import DECK, Card
from zotak_pi.vision.classify import (
    Decision,
    Penalties,
    Predictions,
    chances_of,
    pooled,
    unsure,
)
from zotak_pi.vision.decisions import Pooling
from zotak_pi.vision.geometry import Quad
from zotak_pi.vision.images import Photo, Picture
from zotak_pi.vision.networks import NOTHING, likeliest
from zotak_pi.vision.templates.matching import SAME_DESIGN, Match, TemplateSet
from zotak_pi.vision.templates.template import TEMPLATE, Template, thumbnail_of


@dataclass(frozen=True, repr=False)
class Classification:
    photo: Photo
    quad: Quad
    body: Picture
    """The crop that the body network saw."""
    predictions: Predictions
    pooling: Pooling
    by_networks: Decision
    nearest: tuple[Card, float] | None = None
    """With a learnt deck, the card whose template's thumbnail fits best, and its misfit. A misfit
    of 0 is a perfect fit."""
    match: Match[Card] | None = None
    """The template that fits best in detail, where that could change the decision."""

    def compared_with(self, learnt: TemplateSet[Card]) -> "Classification":
        card, misfit = nearest = learnt.nearest(thumbnail_of(self.body))
        named, match = self.by_networks.card, None
        favourite = named or self.favourite
        # A detailed match is slow, so it is tried only if the thumbnail fits a different card.
        could_differ = card != named and misfit < SAME_DESIGN
        # If the networks' favourite has no template, a similar card's would win by default.
        if could_differ and (not favourite or favourite in learnt):
            match = learnt.match(self.template, including=[favourite] if favourite else [])
        return replace(self, nearest=nearest, match=match)

    @property
    def decision(self) -> Decision:
        return (
            decide_with(self.match, self.by_networks, self.favourite)
            if self.match
            else self.by_networks
        )

    @property
    def is_unfamiliar(self) -> bool:
        """Whether the networks named it, and it fits no template of the decks that are learnt."""
        return bool(self.by_networks.card and self.nearest and self.nearest[1] >= SAME_DESIGN)

    @cached_property
    def template(self) -> Template:
        return Template(self.photo.cut(TEMPLATE, self.quad))

    @cached_property
    def chances(self) -> NDArray[Any]:
        """The networks' probability for each card of `DECK`.

        They add up to less than 1. The remainder is the probability that it is no poker card.
        """
        return chances_of(pooled(Penalties.of(self.predictions), self.pooling))[:-1, :-1].T.ravel()

    @property
    def shows_a_corner_mark(self) -> bool:
        return any(likeliest(index.rank) != NOTHING for index in self.predictions.indices)

    @property
    def favourite(self) -> Card | None:
        """The card that is likelier than all others together, if there is one."""
        return DECK[self.chances.argmax()] if self.chances.max() > 0.5 else None

    def chance_of(self, card: Card) -> float:
        return float(self.chances[DECK.index(card)])

    def ranking(self) -> list[Card]:
        """Every card, from the likeliest to the least likely."""
        return [DECK[at] for at in (-self.chances).argsort()]

    def explain(self, named: Card | None) -> dict[str, object]:
        """Each classifier's answer, and the card that came second, or first if none was named.

        The keys are those of `zotak read --json`.
        """
        answers: dict[str, object] = {
            name: {"answer": answer, "probability": round(probability, 4)}
            for name, (answer, probability) in self.predictions.answers().items()
        }
        if self.nearest:
            card, fit = self.nearest[0], {"thumbnail_misfit": self.nearest[1]}
            if match := self.match:
                card = match.name
                fit |= {"misfit": match.misfit, "index_misfit": match.index_misfit}
                fit["lead"] = min(match.lead, 99)
            answers["face"] = {"answer": str(card)} | {key: round(fit[key], 3) for key in fit}
        second = next(card for card in self.ranking() if card != named)
        runner_up = {"card": str(second), "probability": float(f"{self.chance_of(second):.3g}")}
        return {"witnesses": answers, "runner_up": runner_up, "unfamiliar": self.is_unfamiliar}


def decide_with(match: Match[Card], by_networks: Decision, favourite: Card | None) -> Decision:
    """Combine the networks' decision with a match. A clear match of another card is a veto."""
    if by_networks.card:
        if match.is_clear and match.name != by_networks.card:
            return unsure("the corners and the learnt template name different cards")
        return by_networks
    # If the networks favour the same card, a weaker match is enough.
    if match.is_clear or (match.name == favourite and match.is_close and match.is_ahead):
        return Decision(match.name, 1 - match.misfit, "it matches the learnt template")
    return by_networks
