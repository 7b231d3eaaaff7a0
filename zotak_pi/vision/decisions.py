"""The fitted numbers that turn the networks' outputs into decisions. `make train` writes them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from zotak_pi.errors import ZotakError
from zotak_pi.files import read_text
from zotak_pi.vision.networks import DECISIONS_FILE, WEIGHTS

FEATURES = {
    "card": {"finder", "framer"},
    "overlap": {"overlap", "finder"},
    "part": {"finder"},
    "face": {"finder", "framer", "body", "clearer index", "other index"}
    | {"has peers", "median finder of peers", "size difference from peers"}
    | {"share in other outlines"},
}
"""The features that each regression must have a weight for."""

Weight = Annotated[float, Field(ge=0, le=10)]
Chance = Annotated[float, Field(ge=0, le=0.5)]


class _Fitted(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Pooling(_Fitted):
    """The weight of each classifier's penalties in their sum, and the thresholds for naming."""

    rank: Weight
    suit: Weight
    kind: Weight
    """The weight of the body's answer on whether this is a number card or a court card."""
    count: Weight
    pips: Weight
    ink: Weight
    second_corner: Weight
    """Both corners tend to make the same mistake, so the smaller penalty is multiplied by this."""
    second_shape: Weight
    """The same for the corners' suit and the pips, which blur misleads alike."""
    foreign_rank: Weight
    foreign_suit: Weight
    """These two are added to the penalties of a foreign rank and suit, since those are rare."""
    max_error: Chance
    """A card is named only if the probability of a mistake is below this."""
    max_error_of_an_ace: Chance
    """Makers often redraw an ace's suit as artwork, which misleads every classifier alike."""


class Regression(_Fitted):
    """A logistic regression, with a threshold on its log odds."""

    weights: dict[str, float]
    bias: float
    threshold: float

    def log_odds(self, features: Mapping[str, float]) -> float:
        """A feature that is left out counts as zero."""
        return self.bias + sum(self.weights[name] * each for name, each in features.items())

    def says_yes(self, features: Mapping[str, float]) -> bool:
        return self.log_odds(features) > self.threshold


class Decisions(_Fitted):
    pooling: Pooling
    card: Regression
    """Whether an outline in a box is a card."""
    overlap: Regression
    """Whether a second card is under an outlined one."""
    part: Regression
    """Whether part of a card shows in a picture in which no whole card is found."""
    face: Regression
    """Whether an outline on the board that is not identified is a face-up card."""

    @model_validator(mode="after")
    def _has_every_weight(self) -> Self:
        if any(set(getattr(self, name).weights) != each for name, each in FEATURES.items()):
            raise ValueError("a regression has the wrong features")
        return self

    @classmethod
    def of(cls, weights: Path = WEIGHTS) -> "Decisions":
        path = weights / DECISIONS_FILE
        try:
            return cls.model_validate_json(read_text(path))
        except FileNotFoundError:
            raise ZotakError(
                f"{path} is missing: check the folder, or train again if it is an older release's"
            ) from None
        except ValidationError:
            raise ZotakError(f"{path} is damaged, or from another release: train again") from None
