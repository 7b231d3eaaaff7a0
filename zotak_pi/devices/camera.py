"""A camera as the sensor of one box or both."""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass

import cv2
import numpy as np

from zotak_pi.devices.frames import CameraError, Frame, FrameSource
from zotak_pi.devices.reports import BoxReport, Reporter
from zotak_pi.game.inputs import Box
from zotak_pi.vision.recogniser import Recogniser
from zotak_pi.vision.region import Region
from zotak_pi.vision.views import Picture
from zotak_pi.vision.watcher import BoxWatcher

SILENT_SECONDS = 1.2
OPENING_SECONDS = 6
FROZEN_SECONDS = 1.2
LAG_SECONDS = 1.0
FEWEST_FRAMES_A_SECOND = 4
DARKEST_LEVEL = 16
REOPEN_SECONDS = 0.5
MOST_OVERLAP = 0.45
TOO_DARK = "the picture is black: check the box's light and the lens"


@dataclass(frozen=True)
class BoxView:
    region: Region
    mirror: bool = False


class StreamCheck:
    """Catches a live camera that goes on giving frames which no longer show the present."""

    def __init__(self) -> None:
        self._sample: Picture | None = None
        self._changed_at = 0.0
        self._least_delay = float("inf")
        self._arrivals: deque[float] = deque(maxlen=FEWEST_FRAMES_A_SECOND + 1)
        self.is_black = False

    def check(self, frame: Frame, seconds: float) -> None:
        sample = cv2.resize(frame.picture, (64, 48), interpolation=cv2.INTER_NEAREST)
        self.is_black = bool(sample.max() < DARKEST_LEVEL)
        if self.is_black or self._sample is None or not np.array_equal(sample, self._sample):
            self._sample, self._changed_at = sample, seconds
        if seconds - self._changed_at > FROZEN_SECONDS:
            raise CameraError("the camera is frozen on one frame: check its cable and power")
        if frame.taken_at is not None:
            # The camera's clock has its own zero. Its slow drift is forgiven frame by frame.
            delay = seconds - frame.taken_at
            self._least_delay = min(self._least_delay + 1e-5, delay)
            if delay - self._least_delay > LAG_SECONDS:
                raise CameraError("the camera's frames arrive late: ask for fewer pixels")
        self._arrivals.append(seconds)
        if len(self._arrivals) == self._arrivals.maxlen and seconds - self._arrivals[0] > 1.2:
            raise CameraError("the camera gives too few frames: add light, or ask for fewer pixels")


class CameraSensor:
    """One thread keeps the newest frame, and another looks at it, so that neither waits."""

    def __init__(
        self,
        source: FrameSource,
        views: Mapping[Box, BoxView],
        report: Reporter,
        seconds: Callable[[], float] = time.monotonic,
    ) -> None:
        self._source, self._report, self._seconds = source, report, seconds
        self.views = dict(views)
        self._recogniser = Recogniser()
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
                if stream.is_black:
                    self._error = TOO_DARK
                elif now - opened_at > FROZEN_SECONDS + 0.3:
                    self._error = None
                self._newest = (frame.picture, now)
                self._has_frame.set()

    def _confusion(self) -> str | None:
        regions = [view.region for view in self.views.values()]
        if len(regions) == 2 and regions[0].overlap(regions[1]) > MOST_OVERLAP:
            return "one camera sees both boxes in the same place: close the table and calibrate"
        return None

    def _look(self) -> None:
        started = self._seconds()
        watchers: dict[Box, tuple[BoxView, BoxWatcher]] = {}
        fault, looked_at = None, None
        while not self._stopping.is_set():
            self._has_frame.wait(0.1)
            self._has_frame.clear()
            newest, now = self._newest, self._seconds()
            is_silent = (
                now - newest[1] > SILENT_SECONDS if newest else now - started > OPENING_SECONDS
            )
            problem = (
                self._error
                or self._confusion()
                or ("the camera is silent: check its cable" if is_silent else None)
            )
            if problem and problem != fault:
                watchers.clear()
                for box in self.views:
                    self._report(BoxReport.down(box, problem))
            fault = problem
            if newest and not fault and newest is not looked_at:
                looked_at = newest
                for box, view in sorted(self.views.items()):
                    if box not in watchers or watchers[box][0] is not view:
                        watchers[box] = (
                            view,
                            BoxWatcher(self._recogniser, view.region, mirror=view.mirror),
                        )
                    if sighting := watchers[box][1].watch(*newest):
                        self._report(BoxReport(box, sighting.observation, picture=sighting.picture))
