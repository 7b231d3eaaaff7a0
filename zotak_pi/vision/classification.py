"""All that the witnesses made of one card, for learning a deck and for engineers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from zotak_pi.game.cards import DECK, Card
from zotak_pi.vision.classify import Opinions, Predictions, Trust, chances_of, pooled
from zotak_pi.vision.geometry import Quad, grown
from zotak_pi.vision.images import Photo
from zotak_pi.vision.networks import NOTHING, likeliest
from zotak_pi.vision.templates.matching import Match
from zotak_pi.vision.templates.template import FACE, Face

LEARNT_MARGIN = 0.015
"""A face is learnt with a little table round it, since a tight outline loses print for good."""


@dataclass(frozen=True, repr=False)
class Classification:
    photo: Photo
    quad: Quad
    predictions: Predictions
    trust: Trust
    card: Card | None
    """What the networks alone would name."""
    match: Match[Card] | None = None

    @cached_property
    def face(self) -> Face:
        return Face(self.photo.cut(FACE, self.quad))

    @cached_property
    def face_to_learn(self) -> Face:
        return Face(self.photo.cut(FACE, grown(self.quad, LEARNT_MARGIN)))

    @cached_property
    def chances(self) -> NDArray[Any]:
        """The networks' probability for each card of `DECK`. The rest is that it is none."""
        by_rank_and_suit = chances_of(pooled(Opinions.of(self.predictions), self.trust))
        return by_rank_and_suit[:-1, :-1].T.ravel()

    @property
    def shows_an_index(self) -> bool:
        return any(likeliest(index.rank) != NOTHING for index in self.predictions.indices)

    @property
    def favourite(self) -> Card | None:
        """The card that is likelier than all others together, if there is one."""
        return DECK[self.chances.argmax()] if self.chances.max() > 0.5 else None

    def chance_of(self, card: Card) -> float:
        return float(self.chances[DECK.index(card)])

    def explain(self, named: Card | None) -> dict[str, object]:
        """Each witness's answer, and the card that came second, or first if none was named."""
        witnesses: dict[str, object] = {
            name: {"answer": answer, "probability": round(probability, 4)}
            for name, (answer, probability) in self.predictions.answers().items()
        }
        if match := self.match:
            fit = {"misfit": match.misfit, "index_misfit": match.index_misfit}
            fit["lead"] = min(match.lead, 99)
            rounded = {name: round(value, 3) for name, value in fit.items()}
            witnesses["face"] = {"answer": str(match.name), **rounded}
        second = next(card for card in self.ranking() if card != named)
        runner_up = {"card": str(second), "probability": float(f"{self.chance_of(second):.3g}")}
        return {"witnesses": witnesses, "runner_up": runner_up}

    def ranking(self) -> list[Card]:
        """The networks' favourite first."""
        return [DECK[at] for at in (-self.chances).argsort()]
