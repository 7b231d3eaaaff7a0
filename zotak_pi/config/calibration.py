"""The regions that a supervisor has set by laying a card in each box."""

from math import prod
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Base64Bytes, BaseModel

from zotak_pi import files
from zotak_pi.config.model import CameraConfig, Config
from zotak_pi.game.places import Place
from zotak_pi.vision.framing import THUMBNAIL_PX, Framing
from zotak_pi.vision.region import Region
from zotak_pi.vision.views import Picture

FILE_NAME = "calibration.json"


class Calibration(BaseModel):
    version: Literal[1] = 1
    regions: dict[int, Region] = {}
    """By the box's number."""
    empty: dict[int, Base64Bytes] = {}
    """Each region's thumbnail with nothing in the box, as raw pixels."""

    def thumbnail(self, box: Place) -> Picture | None:
        stored = self.empty.get(box.number)
        if not stored or len(stored) != prod(THUMBNAIL_PX) * 3:
            return None
        return np.frombuffer(stored, np.uint8).reshape(*THUMBNAIL_PX, 3)


def load_calibration(state: Path) -> Calibration:
    return files.load_or_new(state / FILE_NAME, Calibration)


def framings(config: Config) -> dict[Place, Framing]:
    """For the boxes that have a camera."""
    stored = load_calibration(config.state)
    return {
        box: Framing(
            stored.regions.get(box.number, sensor.region), sensor.mirror, stored.thumbnail(box)
        )
        for box, sensor in config.boxes.items()
        if isinstance(sensor, CameraConfig)
    }


def save_framing(state: Path, box: Place, framing: Framing) -> None:
    with files.editing(state / FILE_NAME, Calibration) as calibration:
        calibration.regions[box.number] = framing.region
        calibration.empty.pop(box.number, None)
        if framing.empty is not None:
            calibration.empty[box.number] = framing.empty.tobytes()
