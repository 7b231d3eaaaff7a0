"""A camera as the sensor of any of the boxes and the board."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace

import cv2

from zotak_pi.devices.frames import CameraError, FrameSource
from zotak_pi.devices.sensor import Reporter
from zotak_pi.devices.streams import FROZEN_SECONDS, StreamCheck, blindness
from zotak_pi.game.inputs import PICTURE, Evidence, Report
from zotak_pi.game.places import BOXES, Place
from zotak_pi.vision.board.reader import BoardReader
from zotak_pi.vision.board.watcher import BoardWatcher
from zotak_pi.vision.box.seated import SeatWatcher, watcher_for
from zotak_pi.vision.box.watcher import BoxWatcher
from zotak_pi.vision.checks import DRIFTED, concern_about, is_darker_than_learnt
from zotak_pi.vision.drift import DriftCheck
from zotak_pi.vision.framing import Framing
from zotak_pi.vision.images import Picture
from zotak_pi.vision.picture_files import jpeg
from zotak_pi.vision.recogniser import Recogniser

LAID_SECONDS = 0.7
"""Every card is reported after lying still for this long, so the time says nothing of its face."""
REPORT_LAG_SECONDS = 0.1
"""A card's report goes out this long after its frame came, however quickly that was dealt with."""
SILENT_SECONDS = 1.2
OPENING_SECONDS = 6
BLIND_SECONDS = 0.5
REOPEN_SECONDS = 0.5
BOARD_EVIDENCE_PX = 720
DARK_LOOKS = 4
"""They are a second apart, so a passing hand is no concern."""
DARKER = "The picture is far darker than when it was learnt empty."


class Lookout:
    """A camera's work for one place. It reports each change once."""

    def __init__(
        self,
        place: Place,
        framing: Framing,
        recogniser: Recogniser,
        report: Reporter,
        wait_until: Callable[[float], object] = lambda _: None,
    ) -> None:
        """`wait_until` takes a time on the frames' clock. A replay has no need to wait."""
        self.framing, self._wait_until = framing, wait_until
        self._place, self._recogniser, self._report = place, recogniser, report
        self._watcher: SeatWatcher | BoxWatcher | BoardWatcher | None = None
        self._drift = DriftCheck(recogniser, framing)
        self._fault: str | None = None
        self._saw_at = 0.0
        self._of_last_card: str | None = None
        self._is_empty, self._light_judged_at, self._dark_looks = False, 0.0, 0

    @property
    def concern(self) -> str | None:
        """Why the picture seems to have gone bad. It tells whether the last card was read."""
        if self._dark_looks >= DARK_LOOKS:
            return DARKER
        return DRIFTED[self._drift.found] if self._drift.found else self._of_last_card

    def look(self, frame: Picture, seconds: float, *, is_live: bool) -> None:
        if is_live and (blind := blindness(self.framing.sample_of(frame, 32))):
            if seconds - self._saw_at > BLIND_SECONDS:
                self.fail(blind)
            return
        self._saw_at = seconds
        watcher = self._watcher = self._watcher or self._new_watcher(frame)
        if isinstance(watcher, BoardWatcher):
            self._watch_board(watcher, frame, seconds)
        else:
            self._watch_box(watcher, frame, seconds)
        self._drift.look(frame, seconds, holds_a_card=self._place in BOXES and not self._is_empty)
        # A seat that has moved sees cards in an empty box, so the general finder takes over.
        is_misled = self._drift.is_box_empty and not self._is_empty
        is_mended = self._is_empty and not self._drift.found and self.framing.seat_in(frame)
        if is_misled if isinstance(watcher, SeatWatcher) else is_mended:
            self._watcher = None

    def fail(self, fault: str) -> None:
        self._watcher = None
        if fault != self._fault:
            self._fault = fault
            self._report(Report.down(self._place, fault))

    def _new_watcher(self, frame: Picture) -> SeatWatcher | BoxWatcher | BoardWatcher:
        if self._place is Place.BOARD:
            return BoardWatcher(BoardReader(self._recogniser), self.framing)
        if self._drift.found and not self._is_empty:
            as_it_is_now = replace(self.framing, empty=self._drift.when_empty)
            return BoxWatcher(self._recogniser, as_it_is_now, arrival_seconds=LAID_SECONDS)
        return watcher_for(self._recogniser, self.framing, frame, LAID_SECONDS)

    def _watch_board(self, watcher: BoardWatcher, frame: Picture, seconds: float) -> None:
        if board := watcher.watch(frame, seconds):
            picture = jpeg(self.framing.picture_in(frame), BOARD_EVIDENCE_PX)
            self._tell(Report.of_board(board.cards, Evidence(PICTURE, picture)))

    def _watch_box(self, watcher: SeatWatcher | BoxWatcher, frame: Picture, seconds: float) -> None:
        if reading := watcher.watch(frame, seconds):
            picture = watcher.evidence(frame, reading) if reading.quads else None
            evidence = Evidence(PICTURE, picture) if picture else None
            if reading.sight.is_occupied:
                self._wait_until(seconds + REPORT_LAG_SECONDS)
            self._tell(
                Report(
                    self._place,
                    reading.sight,
                    reading.card,
                    evidence,
                    is_askew=reading.is_askew,
                    is_unfamiliar=reading.is_unfamiliar,
                )
            )
            self._is_empty = not reading.sight.is_occupied
            if not self._is_empty:
                framing = self.framing
                if isinstance(watcher, BoxWatcher):
                    framing = replace(framing, seat=None)
                self._of_last_card = concern_about(framing, frame, reading)
        if self._is_empty and seconds - self._light_judged_at >= 1:
            self._light_judged_at = seconds
            is_dark = is_darker_than_learnt(self.framing, frame)
            self._dark_looks = self._dark_looks + 1 if is_dark else 0

    def _tell(self, report: Report) -> None:
        self._fault = None
        self._report(report)


class CameraSensor:
    """One thread keeps the newest frame, and another looks at it, so that neither waits."""

    def __init__(
        self,
        source: FrameSource,
        framings: Mapping[Place, Framing],
        report: Reporter,
        seconds: Callable[[], float] = time.monotonic,
    ) -> None:
        self._source, self._report, self._seconds = source, report, seconds
        self.framings = dict(framings)
        self.recogniser = Recogniser()
        self.lookouts: dict[Place, Lookout] = {}
        self.deck_fault: str | None = None
        self._newest: tuple[Picture, float] | None = None
        self._error: str | None = None
        self._has_frame, self._stopping = threading.Event(), threading.Event()
        self._threads = [
            threading.Thread(target=job, name=job.__name__, daemon=True)
            for job in (self._grab, self._look)
        ]

    @property
    def picture(self) -> Picture | None:
        """What the camera sees now. It is secret unless the table is closed."""
        newest = self._newest
        return newest[0] if newest and self._seconds() - newest[1] < SILENT_SECONDS else None

    @property
    def concerns(self) -> dict[Place, str]:
        lookouts = self.lookouts.copy().items()
        return {place: concern for place, lookout in lookouts if (concern := lookout.concern)}

    @property
    def is_running(self) -> bool:
        return all(thread.is_alive() for thread in self._threads)

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._has_frame.set()
        for thread in self._threads:
            thread.join(timeout=2)

    def _grab(self) -> None:
        while not self._stopping.is_set():
            try:
                self._grab_until_error()
            except CameraError as error:
                self._error = str(error)
            except cv2.error:
                self._error = "the camera gave a broken frame: check its cable"
            self._has_frame.set()
            self._stopping.wait(REOPEN_SECONDS)

    def _grab_until_error(self) -> None:
        stream, opened_at = StreamCheck(), None
        with closing(self._source.frames()) as frames:
            for frame in frames:
                if self._stopping.is_set():
                    return
                now = self._seconds()
                opened_at = now if opened_at is None else opened_at
                if self._source.is_live:
                    stream.check(frame, now)
                # A camera that failed has to outlast every check before it is believed again.
                if now - opened_at > FROZEN_SECONDS + 0.3:
                    self._error = None
                self._newest = (frame.picture, now)
                self._has_frame.set()

    def _wait_until(self, seconds: float) -> None:
        self._stopping.wait(seconds - self._seconds())

    def _confusion(self, place: Place) -> str | None:
        """A board that takes in a box is at fault, and the box is not."""
        framings = dict(self.framings)
        for box in (box for box in BOXES if box in framings and box is not place):
            if framings[place].is_confused_with(framings[box]):
                both = "the board and a box" if place is Place.BOARD else "both boxes"
                return f"one camera sees {both} in the same place: close the table and calibrate"
        return None

    def _look(self) -> None:
        started, looked_at = self._seconds(), None
        lookouts = self.lookouts
        while not self._stopping.is_set():
            self._has_frame.wait(0.1)
            self._has_frame.clear()
            newest = self._newest
            due_at = newest[1] + SILENT_SECONDS if newest else started + OPENING_SECONDS
            silence = "the camera is silent: check its cable" if self._seconds() > due_at else None
            for place, framing in sorted(self.framings.items()):
                if place not in lookouts or lookouts[place].framing is not framing:
                    lookouts[place] = Lookout(
                        place, framing, self.recogniser, self._report, self._wait_until
                    )
                if fault := self._error or self._confusion(place) or silence or self.deck_fault:
                    lookouts[place].fail(fault)
                elif newest and newest is not looked_at:
                    lookouts[place].look(*newest, is_live=self._source.is_live)
            looked_at = newest
