"""How a camera sees one box."""

from dataclasses import dataclass, field

import cv2

from zotak_pi.vision.region import Region
from zotak_pi.vision.views import Picture

THUMBNAIL_PX = (48, 48)


@dataclass(frozen=True)
class Framing:
    region: Region = field(default_factory=Region)
    mirror: bool = False
    empty: Picture | None = field(default=None, compare=False, repr=False)
    """A thumbnail of the region with nothing in the box, if that has been learnt."""

    def thumbnail_of(self, frame: Picture) -> Picture:
        # Sampling first is far cheaper than averaging every pixel, and averages enough of them.
        sampled = cv2.resize(self.region.crop(frame), (192, 192), interpolation=cv2.INTER_NEAREST)
        return cv2.resize(sampled, THUMBNAIL_PX, interpolation=cv2.INTER_AREA)

    def picture_in(self, frame: Picture) -> Picture:
        """The box alone, the right way round."""
        part = self.region.crop(frame)
        return cv2.flip(part, 1) if self.mirror else part
