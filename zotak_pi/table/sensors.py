"""Builds the sensors that a configuration names."""

import logging
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Self

from zotak_pi.config.calibration import framings
from zotak_pi.config.model import Bridge, CameraConfig, Config, ReaderConfig, Ribbon, Usb, Video
from zotak_pi.devices.camera import CameraSensor
from zotak_pi.devices.frames import FrameSource, UsbCamera, VideoFile
from zotak_pi.devices.rfid import bridge, decks, pn532
from zotak_pi.devices.rfid.scans import Driver
from zotak_pi.devices.rfid.sensor import RfidSensor
from zotak_pi.devices.ribbon import RibbonCamera
from zotak_pi.devices.sensor import Reporter, Sensor
from zotak_pi.errors import ZotakError
from zotak_pi.game.cards import Card
from zotak_pi.game.places import Place
from zotak_pi.vision import learnt
from zotak_pi.vision.framing import Framing

log = logging.getLogger(__name__)


def frame_source(camera: CameraConfig) -> FrameSource:
    match camera:
        case Usb():
            return UsbCamera(
                camera.device, camera.width_px, camera.height_px, camera.frames_a_second
            )
        case Ribbon():
            size = (camera.width_px, camera.height_px, camera.frames_a_second)
            return RibbonCamera(camera.camera, *size, camera.lens_position, camera.sensor_mode)
        case Video():
            next((video := VideoFile(camera.file)).unpaced())  # A bad file will not mend itself.
            return video
    raise ZotakError("staged cards are shown only by `zotak run` and `zotak demo`")


class Sensors:
    """Places that name one device share it."""

    def __init__(
        self,
        config: Config,
        report: Reporter,
        source_for: Callable[[CameraConfig], FrameSource] = frame_source,
    ) -> None:
        self._state = config.state
        self._stamps = {name: self._stamp(name) for name in (decks.FILE_NAME, learnt.FILE_NAME)}
        self._cards = decks.load_decks(config.state).cards()

        sources: dict[FrameSource, dict[Place, Framing]] = defaultdict(dict)
        for place, framing in framings(config).items():
            sources[source_for(config.cameras[place])][place] = framing
        self.cameras = [CameraSensor(source, each, report) for source, each in sources.items()]

        self._use(learnt.load_learnt(config.state))

        antennas: dict[tuple[Driver, Path], dict[int, Place]] = defaultdict(dict)
        places: list[tuple[Place, object]] = [*config.boxes.items(), (Place.SHOE, config.shoe)]
        for place, reader in places:
            if isinstance(reader, Bridge):
                antennas[bridge.scans, reader.port][reader.antenna] = place
            elif isinstance(reader, ReaderConfig):
                antennas[pn532.scans, reader.port][0] = place
        self.readers = [
            RfidSensor(*port, each, self.identify, report) for port, each in antennas.items()
        ]
        self._all: list[Sensor] = [*self.cameras, *self.readers]

    def __enter__(self) -> Self:
        for sensor in self._all:
            sensor.start()
        return self

    def __exit__(self, *_: object) -> None:
        for sensor in self._all:
            sensor.stop()

    @property
    def are_running(self) -> bool:
        return all(sensor.is_running for sensor in self._all)

    @property
    def concerns(self) -> dict[str, str]:
        """By place. They are secret while poker is being played."""
        return {place: each for sensor in self._all for place, each in sensor.concerns.items()}

    def camera_of(self, place: Place) -> CameraSensor | None:
        return next((camera for camera in self.cameras if place in camera.framings), None)

    def identify(self, uid: str) -> Card | None:
        return self._cards.get(uid)

    def reload_decks(self) -> None:
        """Take up any change to the decks. Call it only between hands.

        If a file is damaged no deck is trusted, since one may just have been retired.
        """
        if self._has_changed(decks.FILE_NAME):
            try:
                self._cards = decks.load_decks(self._state).cards()
            except (ZotakError, OSError) as error:
                self._cards = {}
                log.error("%s", error)
        if self._has_changed(learnt.FILE_NAME):
            try:
                self._use(learnt.load_learnt(self._state))
            except (ZotakError, OSError) as error:
                for camera in self.cameras:
                    camera.deck_fault = str(error)

    def _use(self, learnt_decks: learnt.LearntDecks) -> None:
        self.album = learnt_decks.album()
        self.learnt_decks = learnt_decks.digests()
        for camera in self.cameras:
            camera.recogniser.learnt, camera.deck_fault = self.album, None

    def _has_changed(self, name: str) -> bool:
        before, self._stamps[name] = self._stamps[name], self._stamp(name)
        return before != self._stamps[name]

    def _stamp(self, name: str) -> tuple[int, int] | None:
        path = self._state / name
        return ((found := path.stat()).st_ino, found.st_mtime_ns) if path.exists() else None
