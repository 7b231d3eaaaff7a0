"""The fitted numbers that turn the networks' outputs into decisions. `make train` writes them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from zotak_pi.errors import ZotakError
from zotak_pi.files import read_text
from zotak_pi.vision.networks import WEIGHTS

FILE_NAME = "decisions.json"

Share = Annotated[float, Field(ge=0, le=10)]


class _Fitted(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Trust(_Fitted):
    """What each classifier's penalties count for, and how much doubt may then be left."""

    rank: Share = 1
    suit: Share = 1
    kind: Share = 1
    """Whether the body shows pips or a figure, which its network seldom gets wrong."""
    count: Share = 1
    pips: Share = 1
    ink: Share = 1
    second_corner: Share = 0
    """Both corners print one glyph and share its mistakes, so the weaker adds only this share."""
    second_shape: Share = 0
    """Blur turns a spade into a club for corners and pips alike, so the same holds for them."""
    most_doubt: Annotated[float, Field(ge=0, le=0.5)] = 0
    """A card is named only if the probability that it is another, or none, is below this."""


class Regression(_Fitted):
    """A logistic regression, with a threshold on its log odds."""

    weights: dict[str, float] = {}
    bias: float = 0
    threshold: float = 0

    def log_odds(self, features: Mapping[str, float]) -> float:
        """A feature that is left out counts as zero."""
        return self.bias + sum(self.weights.get(name, 0) * each for name, each in features.items())

    def holds_for(self, features: Mapping[str, float]) -> bool:
        return self.log_odds(features) > self.threshold


class Decisions(_Fitted):
    trust: Trust
    overlap: Regression
    """Whether a second card lies under an outlined one."""
    part: Regression
    """Whether part of a card shows in a picture in which none is outlined."""
    face: Regression
    """Whether an outline on the board that has no name is a face-up card."""

    @classmethod
    def of(cls, weights: Path = WEIGHTS) -> "Decisions":
        path = weights / FILE_NAME
        try:
            return cls.model_validate_json(read_text(path))
        except ValidationError:
            raise ZotakError(f"{path} is damaged: copy the shipped one, or train again") from None
