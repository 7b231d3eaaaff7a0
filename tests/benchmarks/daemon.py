"""The real daemon with two idle ribbon cameras, at 640 x 480 and 30 frames a second."""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from tests.benchmarks.figures import Figure, cpu_seconds, megabytes
from tests.support import ZOTAK, Background, zotak
from zotak_pi.console.client import Client
from zotak_pi.sim.mosquitto import Mosquitto
from zotak_pi.sim.stage import room

SECONDS = 30
RPICAM = f"""#!{sys.executable}
import itertools, pathlib, sys, time
frames = [path.read_bytes() for path in pathlib.Path(__file__).parent.glob("*.jpg")]
started = time.monotonic()
for number, frame in enumerate(itertools.cycle(frames)):
    time.sleep(max(started + number / 30 - time.monotonic(), 0))
    sys.stdout.buffer.write(frame)
    sys.stdout.flush()
"""


def measure():
    with TemporaryDirectory() as name, Mosquitto(folder := Path(name)) as broker:
        for number in range(7):
            noisy = room() + np.random.default_rng(number).normal(0, 2, (480, 640, 1))
            cv2.imwrite(
                f"{folder}/{number}.jpg", noisy.astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 90]
            )
        (folder / "rpicam-vid").write_text(RPICAM)
        (folder / "rpicam-vid").chmod(0o755)
        config, state = folder / "zotak.toml", folder / "state"
        zotak(
            "init",
            "--table",
            "t1",
            "--broker",
            broker.url,
            "--simulated",
            "--config",
            config,
            "--state",
            state,
        )
        config.write_text(
            config.read_text()
            .replace("= 864", "= 640")
            .replace("= 486", "= 480")
            .replace("8080", "0")
        )
        running = Background([*ZOTAK, "run", "--config", config], env=os.environ | {"PATH": name})
        try:
            time.sleep(5)
            before = cpu_seconds(pid := running.process.pid)
            time.sleep(SECONDS)
            assert Client(state).view()["phase"] == "open" and not running.said("WARNING"), (
                running.err
            )
            yield Figure("per cent of a core", (cpu_seconds(pid) - before) / SECONDS * 100, 15)
            yield Figure("MB at the peak", megabytes(pid, "VmHWM"), 200)
        finally:
            running.stop()
