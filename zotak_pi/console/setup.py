"""Live pictures and tags, and calibration. All of it needs a closed table."""

import base64
import threading
from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from typing import Any, TypeVar

import cv2

from zotak_pi.config.calibration import save_region
from zotak_pi.devices.camera import BoxView, CameraSensor
from zotak_pi.feed.payloads import Setup
from zotak_pi.game.inputs import Box, Sight
from zotak_pi.game.phases import Phase
from zotak_pi.game.refusals import RefusedError
from zotak_pi.table.loop import Table
from zotak_pi.table.sensors import Sensors
from zotak_pi.vision.pictures import jpeg
from zotak_pi.vision.quality import judge_setup, region_around
from zotak_pi.vision.recogniser import Recogniser
from zotak_pi.vision.region import Region
from zotak_pi.vision.views import Picture

Taken = TypeVar("Taken")


class SetupDesk:
    def __init__(self, table: Table, sensors: Sensors) -> None:
        self._table, self._sensors = table, sensors
        self._noted: set[tuple[str | None, str]] = set()
        self._one_at_a_time = threading.Lock()

    def look(self, supervisor: str, box: Box) -> dict[str, Any]:
        if camera := self._sensors.camera_of(box):
            return self._look_through(camera, box, self._frame(supervisor, camera))
        readers = self._sensors.readers
        uids = self._while_closed(
            supervisor, lambda: [uid for each in readers for uid in each.uids_in(box)]
        )
        identity = self._sensors.identify(uids[0]) if len(uids) == 1 else None
        found = {"card": str(identity.card), "deck": identity.deck} if identity else {"card": None}
        return {
            "kind": "rfid",
            "uids": uids,
            "fault": self._table.view.faults.get(f"box{box}"),
        } | found

    def calibrate(self, supervisor: str, box: Box) -> Region:
        if not (camera := self._sensors.camera_of(box)):
            raise RefusedError(f"box {box} has no camera, so it needs no calibration")
        frame, mirror = self._frame(supervisor, camera), camera.views[box].mirror
        with self._one_at_a_time:
            reading = self._recogniser.read(Region().crop(frame, mirror=mirror))
        if reading.sight is not Sight.CARD:
            raise RefusedError(
                f"{reading.reason}: lay one card in box {box}, and none in the other"
            )
        region = region_around(frame, reading.quads[0], mirror=mirror)

        def keep() -> None:
            self._table.recorder.note(
                Setup(supervisor=supervisor, activity=f"calibrated box {box}")
            )
            save_region(self._table.journal.folder, box, region)
            camera.views[box] = BoxView(region, mirror)

        self._while_closed(supervisor, keep)
        return region

    def _frame(self, supervisor: str, camera: CameraSensor) -> Picture:
        frame = self._while_closed(supervisor, lambda: camera.picture)
        if frame is None:
            raise RefusedError("the camera gives no picture: check its cable")
        return frame

    def _look_through(self, camera: CameraSensor, box: Box, frame: Picture) -> dict[str, Any]:
        region, mirror = camera.views[box].region, camera.views[box].mirror
        picture = region.crop(frame, mirror=mirror)
        with self._one_at_a_time:
            reading = self._recogniser.read(picture)
        checks = judge_setup(picture, reading.quads[0]) if len(reading.quads) == 1 else []
        shown = cv2.convertScaleAbs(frame, alpha=0.35)
        region.crop(shown)[:] = region.crop(frame)
        return {
            "kind": "camera",
            "picture": base64.b64encode(jpeg(shown, 640)).decode(),
            "card": reading.card and str(reading.card),
            "reason": reading.reason,
            "checks": [asdict(check) for check in checks],
        }

    def _while_closed(self, supervisor: str, take: Callable[[], Taken]) -> Taken:
        """Runs on the loop's thread, so the table cannot open between the check and the look."""

        def checked() -> Taken:
            state = self._table.recorder.state
            if state.phase is not Phase.CLOSED:
                raise RefusedError("live pictures and tags show only while the table is closed")
            if state.shrouded:
                raise RefusedError("a void hand's cards may be in the boxes: clear them first")
            if (visit := (self._table.view.hand, supervisor)) not in self._noted:
                self._table.recorder.note(
                    Setup(supervisor=supervisor, activity="looked into the boxes")
                )
                self._noted.add(visit)
            return take()

        return self._table.inbox.call(checked)

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser()
