"""Live pictures and tags, and calibration. All of it needs a closed table."""

import base64
import threading
from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import cv2

from zotak_pi.config.calibration import save_region
from zotak_pi.devices.camera import CameraSensor
from zotak_pi.errors import ZotakError
from zotak_pi.feed.payloads import Setup
from zotak_pi.game.inputs import Sight
from zotak_pi.game.places import Place
from zotak_pi.game.refusals import RefusedError, check_look
from zotak_pi.journal.errors import JournalError
from zotak_pi.table.loop import Table
from zotak_pi.table.sensors import Sensors
from zotak_pi.vision.framing import Framing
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

    def look(self, supervisor: str, box: Place) -> dict[str, Any]:
        if camera := self._sensors.camera_of(box):
            return self._look_through(camera, box, self._frame(supervisor, camera))
        readers = self._sensors.readers
        uids = self._while_closed(
            supervisor, lambda: [uid for each in readers for uid in each.uids_in(box)]
        )
        card = self._sensors.identify(uids[0]) if len(uids) == 1 else None
        found = {"card": str(card), "deck": card.deck} if card else {"card": None}
        return {
            "kind": "rfid",
            "uids": uids,
            "fault": self._table.view.faults.get(box),
        } | found

    def calibrate(self, supervisor: str, box: Place) -> Region:
        if not (camera := self._sensors.camera_of(box)):
            raise RefusedError(f"box {box.number} has no camera, so it needs no calibration")
        frame, mirror = self._frame(supervisor, camera), camera.framings[box].mirror
        with self._one_at_a_time:
            reading = self._recogniser.read(Framing(mirror=mirror).picture_in(frame))
        if reading.sight is not Sight.CARD:
            raise RefusedError(
                f"{reading.reason}: lay one card in box {box.number}, and none in the other"
            )
        region = region_around(frame, reading.quads[0], mirror=mirror)

        def keep() -> None:
            folder, before = self._table.journal.folder, camera.framings[box].region
            _save(folder, box, region)
            try:
                activity = f"calibrated box {box.number}"
                self._table.note(Setup(supervisor=supervisor, activity=activity))
            except JournalError:
                # No calibration may stand without its event.
                _save(folder, box, before)
                raise
            camera.framings[box] = Framing(region, mirror)

        self._while_closed(supervisor, keep)
        return region

    def _frame(self, supervisor: str, camera: CameraSensor) -> Picture:
        frame = self._while_closed(supervisor, lambda: camera.picture)
        if frame is None:
            raise RefusedError("the camera gives no picture: check its cable")
        return frame

    def _look_through(self, camera: CameraSensor, box: Place, frame: Picture) -> dict[str, Any]:
        framing = camera.framings[box]
        region, picture = framing.region, framing.picture_in(frame)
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
            check_look(self._table.recorder.state)
            if (visit := (self._table.view.hand, supervisor)) not in self._noted:
                self._table.note(Setup(supervisor=supervisor, activity="looked into the boxes"))
                self._noted.add(visit)
            return take()

        return self._table.inbox.call(checked)

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser()


def _save(folder: Path, box: Place, region: Region) -> None:
    try:
        save_region(folder, box, region)
    except OSError as error:
        raise ZotakError(
            f"the calibration cannot be saved ({error.strerror}), so nothing has changed: "
            "check the disk"
        ) from None
