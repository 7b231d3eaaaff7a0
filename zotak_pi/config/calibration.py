"""The regions that a supervisor has set by laying a card in each box."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from zotak_pi import files
from zotak_pi.config.model import CameraConfig, Config
from zotak_pi.game.places import Place
from zotak_pi.vision.framing import Framing
from zotak_pi.vision.region import Region

FILE_NAME = "calibration.json"


class Calibration(BaseModel):
    version: Literal[1] = 1
    regions: dict[int, Region] = {}
    """By the box's number."""


def load_calibration(state: Path) -> Calibration:
    return files.load_or_new(state / FILE_NAME, Calibration)


def framings(config: Config) -> dict[Place, Framing]:
    """For the boxes that have a camera."""
    calibrated = load_calibration(config.state).regions
    return {
        box: Framing(calibrated.get(box.number, sensor.region), sensor.mirror)
        for box, sensor in config.boxes.items()
        if isinstance(sensor, CameraConfig)
    }


def save_region(state: Path, box: Place, region: Region) -> None:
    with files.editing(state / FILE_NAME, Calibration) as calibration:
        calibration.regions[box.number] = region
