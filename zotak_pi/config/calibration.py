"""The regions and lights that a supervisor has set by laying cards in each place."""

from math import prod
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Base64Bytes, BaseModel, Field

from zotak_pi import files
from zotak_pi.config.model import Config
from zotak_pi.game.places import Place
from zotak_pi.vision.framing import THUMBNAIL_PX, Framing
from zotak_pi.vision.images import Picture
from zotak_pi.vision.region import Region

FILE_NAME = "calibration.json"
STAGED_REGIONS = {Place.BOX_2: Region(right=0.5), Place.BOX_3: Region(left=0.5)}
"""One staged camera sees both boxes."""


class Light(BaseModel):
    brightness: float = Field(default=0.5, gt=0, le=1)
    hides_faces: bool = False
    """Whether a supervisor has seen that no face shows through a card at this brightness."""


class Calibration(BaseModel):
    version: Literal[1] = 1
    regions: dict[int, Region] = {}
    """By the box's number."""
    empty: dict[int, Base64Bytes] = {}
    """Each region's thumbnail with nothing in the box, as raw pixels."""
    board: Region | None = None
    lights: dict[int, Light] = {}

    def light(self, box: Place) -> Light:
        return self.lights.get(box.number, Light())

    def region(self, place: Place) -> Region | None:
        return self.board if place is Place.BOARD else self.regions.get(place.number)

    def thumbnail(self, place: Place) -> Picture | None:
        stored = None if place is Place.BOARD else self.empty.get(place.number)
        if not stored or len(stored) != prod(THUMBNAIL_PX) * 3:
            return None
        return np.frombuffer(stored, np.uint8).reshape(*THUMBNAIL_PX, 3)


def load_calibration(state: Path) -> Calibration:
    return files.load_or_new(state / FILE_NAME, Calibration)


def framings(config: Config) -> dict[Place, Framing]:
    """For the places that have a camera."""
    stored = load_calibration(config.state)
    regions = {
        place: STAGED_REGIONS.get(place) if camera.kind == "staged" else None
        for place, camera in config.cameras.items()
    }
    return {
        place: Framing(
            stored.region(place) or regions[place] or camera.region,
            camera.mirror,
            stored.thumbnail(place),
        )
        for place, camera in config.cameras.items()
    }


def save_framing(state: Path, place: Place, framing: Framing) -> None:
    with files.editing(state / FILE_NAME, Calibration) as calibration:
        if place is Place.BOARD:
            calibration.board = framing.region
            return
        calibration.regions[place.number] = framing.region
        calibration.empty.pop(place.number, None)
        if framing.empty is not None:
            calibration.empty[place.number] = framing.empty.tobytes()


def save_light(state: Path, box: Place, light: Light) -> None:
    with files.editing(state / FILE_NAME, Calibration) as calibration:
        calibration.lights[box.number] = light
