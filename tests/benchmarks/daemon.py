"""The real daemon with two idle ribbon cameras, at 640 x 480 and 30 frames a second."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.benchmarks.figures import Figure, cpu_seconds, megabytes
from tests.rpicam import install_rpicam, show_frames
from tests.support import ZOTAK, Background, zotak
from zotak_pi.console.client import Client
from zotak_pi.sim.mosquitto import Mosquitto
from zotak_pi.sim.stage import room

SECONDS = 30


def measure():
    with TemporaryDirectory() as name, Mosquitto(folder := Path(name)) as broker:
        grain = np.random.default_rng(1).normal(0, 2, (7, 480, 640, 1))
        install_rpicam(folder)
        for camera in (0, 1):
            show_frames(folder, camera, (room() + grain).astype(np.uint8))
        config, state = folder / "zotak.toml", folder / "state"
        zotak(
            "init",
            "--table",
            "t1",
            "--broker",
            broker.url,
            "--simulated",
            "--sensor",
            "ribbon",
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
