"""The regions that a supervisor has set by laying a card in each box."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from zotak_pi import files
from zotak_pi.config.model import CameraConfig, Config
from zotak_pi.devices.camera import BoxView
from zotak_pi.game.inputs import Box
from zotak_pi.vision.region import Region

FILE_NAME = "calibration.json"


class Calibration(BaseModel):
    version: Literal[1] = 1
    regions: dict[Box, Region] = {}


def box_views(config: Config) -> dict[Box, BoxView]:
    """For the boxes that have a camera."""
    calibrated = files.load_or_new(config.state / FILE_NAME, Calibration).regions
    return {
        box: BoxView(calibrated.get(box, sensor.region), sensor.mirror)
        for box, sensor in config.boxes.items()
        if isinstance(sensor, CameraConfig)
    }


def save_region(state: Path, box: Box, region: Region) -> None:
    with files.editing(state / FILE_NAME, Calibration) as calibration:
        calibration.regions[box] = region
