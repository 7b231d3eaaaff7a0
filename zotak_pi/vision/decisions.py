"""The fitted numbers that turn the networks' outputs into decisions. `make train` writes them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from zotak_pi.errors import ZotakError
from zotak_pi.files import read_text
from zotak_pi.vision.networks import WEIGHTS

FILE_NAME = "decisions.json"

Weight = Annotated[float, Field(ge=0, le=10)]


class _Fitted(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Pooling(_Fitted):
    """The weight of each classifier's penalties in their sum, and the threshold for naming."""

    rank: Weight = 1
    suit: Weight = 1
    kind: Weight = 1
    """For whether the body shows pips or a figure. The body network seldom gets that wrong."""
    count: Weight = 1
    pips: Weight = 1
    ink: Weight = 1
    second_corner: Weight = 0
    """Both corners print one glyph and share its mistakes, so the weaker adds only this share."""
    second_shape: Weight = 0
    """Blur misleads the corners and the pips alike, so the weaker adds only this share."""
    foreign_rank: Weight = 0
    foreign_suit: Weight = 0
    """Foreign marks are rarer than ordinary ones, so they start with these two penalties."""
    max_error: Annotated[float, Field(ge=0, le=0.5)] = 0
    """A card is named only if the probability of a mistake is below this."""
    max_error_of_an_ace: Annotated[float, Field(ge=0, le=0.5)] = 0
    """Makers often redraw an ace's suit as artwork, which misleads every classifier alike."""


class Regression(_Fitted):
    """A logistic regression, with a threshold on its log odds."""

    weights: dict[str, float] = {}
    bias: float = 0
    threshold: float = 0

    def log_odds(self, features: Mapping[str, float]) -> float:
        """A feature that is left out counts as zero."""
        return self.bias + sum(self.weights.get(name, 0) * each for name, each in features.items())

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

    @classmethod
    def of(cls, weights: Path = WEIGHTS) -> "Decisions":
        path = weights / FILE_NAME
        try:
            return cls.model_validate_json(read_text(path))
        except ValidationError:
            raise ZotakError(f"{path} is damaged: copy the shipped one, or train again") from None
