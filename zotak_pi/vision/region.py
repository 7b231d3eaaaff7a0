"""Where a box lies in a camera's picture."""

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

# Every configuration holds regions, and reading one must not load OpenCV.
if TYPE_CHECKING:
    from zotak_pi.vision.views import Picture

Fraction = Annotated[float, Field(ge=0, le=1)]


class Region(BaseModel):
    """In fractions of the picture as the camera gives it, from its top left."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    left: Fraction = 0
    top: Fraction = 0
    right: Fraction = 1
    bottom: Fraction = 1
    card_size: Annotated[float, Field(gt=0, le=4)] | None = None
    """The long side of a card that lies in the box, as a fraction of the picture's height."""

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        if self.right - self.left < 0.02 or self.bottom - self.top < 0.02:
            raise ValueError("left must be well under right, and top well under bottom")
        return self

    def crop(self, frame: "Picture") -> "Picture":
        height, width = frame.shape[:2]
        top, left = int(self.top * height), int(self.left * width)
        bottom, right = round(self.bottom * height), round(self.right * width)
        return frame[top : max(bottom, top + 1), left : max(right, left + 1)]

    def overlap(self, other: "Region") -> float:
        """The share of the smaller region that lies in both."""
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        smaller = min((each.right - each.left) * (each.bottom - each.top) for each in (self, other))
        return max(across, 0) * max(down, 0) / smaller
