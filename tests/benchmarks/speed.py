"""What reading costs, on one core."""

import time
from itertools import cycle, islice
from statistics import mean

import cv2
import numpy as np

from tests.benchmarks.figures import Figure, megabytes, seconds_for
from tests.footage import picture_of
from tests.support import SHARED
from zotak_pi.sim.staged_sensors import room
from zotak_pi.vision.box.watcher import BoxWatcher
from zotak_pi.vision.framing import Framing
from zotak_pi.vision.picture_files import load_picture
from zotak_pi.vision.recogniser import Recogniser


def decode(jpeg):
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)


def measure():
    recogniser, paths = Recogniser(), sorted((SHARED / "cards").glob("*/*.jpg"))
    jpegs = [
        each for path in paths if max(decode(each := np.fromfile(path, np.uint8)).shape) == 640
    ]
    decoding = seconds_for(lambda: [decode(each).shape for each in jpegs]) / len(jpegs)
    reading = seconds_for(lambda: [recogniser.read(decode(each)).card for each in jpegs])
    reading /= len(jpegs)
    yield Figure(f"ms to decode one of {len(jpegs)} photographs of 640 px", decoding * 1000)
    yield Figure("ms to decode and read it", reading * 1000)
    yield Figure("that, in decodings", reading / decoding, 12)

    watcher, frames = BoxWatcher(recogniser, Framing()), [decode(jpegs[100]) for _ in range(2)]
    costs = [
        seconds_for(lambda at=at: watcher.watch(frames[at % 2], at / 30)) for at in range(1000)
    ]
    yield Figure("an unchanged frame, in decodings", mean(costs[100:]) / decoding, 0.5)

    yield Figure(
        "ms from lying still to locking, slowest of 10",
        max(lock_ms(recogniser) for _ in range(10)),
        200,
    )

    sizes = []
    for count in (1000, 9000):
        for path in islice(cycle(paths), count):
            recogniser.read(load_picture(path))
        sizes.append(megabytes())
    yield Figure("MB gained from 1,000 pictures to 10,000", sizes[1] - sizes[0], 5)


def lock_ms(recogniser):
    """In real time. The card comes to rest just after a frame, which is the worst case."""
    watcher, card = BoxWatcher(recogniser, Framing()), picture_of("9h")
    watcher.watch(room(), started := time.monotonic())
    for number in range(1, 60):
        time.sleep(max(started + number / 30 - time.monotonic(), 0))
        if watcher.watch(card, time.monotonic()):
            break
    return (time.monotonic() - started) * 1000
