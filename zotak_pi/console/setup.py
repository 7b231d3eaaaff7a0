"""Live pictures and tags, and calibration. All of it needs a closed table."""

import base64
import threading
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import cv2

from zotak_pi.config.calibration import save_framing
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
from zotak_pi.vision.recogniser import Reading, Recogniser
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
            return self._look_through(camera.framings[box], self._frame(supervisor, camera))
        readers = self._sensors.readers
        uids = self.while_closed(
            supervisor, lambda: [uid for each in readers for uid in each.uids_in(box)]
        )
        card = self._sensors.identify(uids[0]) if len(uids) == 1 else None
        found = {"card": str(card), "deck": card.deck} if card else {"card": None}
        return {"kind": "rfid", "uids": uids, "fault": self._table.view.faults.get(box)} | found

    def picture(self, supervisor: str, box: Place) -> Picture:
        """The box alone, as the table reads it."""
        camera = self._camera(box)
        return camera.framings[box].picture_in(self._frame(supervisor, camera))

    def read(self, picture: Picture, *, with_learnt: bool = False) -> Reading:
        with self._one_at_a_time:
            self._recogniser.learnt = self._sensors.album if with_learnt else None
            return self._recogniser.read(picture)

    def calibrate(self, supervisor: str, box: Place) -> Region:
        camera = self._camera(box)
        frame, mirror = self._frame(supervisor, camera), camera.framings[box].mirror
        reading = self.read(Framing(mirror=mirror).picture_in(frame))
        # The card need not be read: its design may be one that has yet to be learnt.
        if not reading.study:
            raise RefusedError(
                f"{reading.reason}: lay one card in box {box.number}, and none in the other"
            )
        framing = Framing(region_around(frame, reading.quads[0], mirror=mirror), mirror)
        self.while_closed(supervisor, partial(self._keep, supervisor, box, framing, "calibrated"))
        return framing.region

    def learn_empty(self, supervisor: str, box: Place) -> None:
        camera = self._camera(box)
        frame, framing = self._frame(supervisor, camera), camera.framings[box]
        reading = self.read(framing.picture_in(frame))
        # Something that is taken for a card is just what there is to learn, but not a true card.
        if reading.sight is Sight.CARD or (reading.study and reading.study.shows_an_index):
            raise RefusedError(f"a card lies in box {box.number}: lift it first")
        learnt = replace(framing, empty=framing.thumbnail_of(frame))
        self.while_closed(supervisor, partial(self._keep, supervisor, box, learnt, "learnt empty"))

    def note(self, supervisor: str, activity: str) -> None:
        """Only on the loop's thread."""
        self._table.note(Setup(supervisor=supervisor, activity=activity))

    def while_closed(self, supervisor: str, take: Callable[[], Taken]) -> Taken:
        """Runs on the loop's thread, so the table cannot open between the check and the look."""

        def checked() -> Taken:
            check_look(self._table.recorder.state)
            if (visit := (self._table.view.hand, supervisor)) not in self._noted:
                self.note(supervisor, "looked into the boxes")
                self._noted.add(visit)
            return take()

        return self._table.inbox.call(checked)

    def _keep(self, supervisor: str, box: Place, framing: Framing, activity: str) -> None:
        framings = self._camera(box).framings
        self._save(box, framing)
        try:
            self.note(supervisor, f"{activity} box {box.number}")
        except JournalError:
            # No calibration may stand without its event.
            self._save(box, framings[box])
            raise
        framings[box] = framing

    def _save(self, box: Place, framing: Framing) -> None:
        try:
            save_framing(self._table.journal.folder, box, framing)
        except OSError as error:
            raise ZotakError(
                f"the calibration cannot be saved ({error.strerror}), so nothing has changed: "
                "check the disk"
            ) from None

    def _camera(self, box: Place) -> CameraSensor:
        if not (camera := self._sensors.camera_of(box)):
            raise RefusedError(f"box {box.number} has no camera")
        return camera

    def _frame(self, supervisor: str, camera: CameraSensor) -> Picture:
        frame = self.while_closed(supervisor, lambda: camera.picture)
        if frame is None:
            raise RefusedError("the camera gives no picture: check its cable")
        return frame

    def _look_through(self, framing: Framing, frame: Picture) -> dict[str, Any]:
        picture = framing.picture_in(frame)
        reading = self.read(picture, with_learnt=True)
        checks = judge_setup(picture, reading.quads[0]) if len(reading.quads) == 1 else []
        shown = cv2.convertScaleAbs(frame, alpha=0.35)
        framing.region.crop(shown)[:] = framing.region.crop(frame)
        return {
            "kind": "camera",
            "picture": base64.b64encode(jpeg(shown, 640)).decode(),
            "card": reading.card and str(reading.card),
            "reason": reading.reason,
            "checks": [asdict(check) for check in checks],
            "knows_empty": framing.empty is not None,
            "decks": list(self._sensors.learnt_decks),
        }

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser()
