"""How a camera sees one box."""

from dataclasses import dataclass, field

import cv2

from zotak_pi.vision.region import Region
from zotak_pi.vision.views import Picture


@dataclass(frozen=True)
class Framing:
    region: Region = field(default_factory=Region)
    mirror: bool = False

    def picture_in(self, frame: Picture) -> Picture:
        """The box alone, the right way round."""
        part = self.region.crop(frame)
        return cv2.flip(part, 1) if self.mirror else part
