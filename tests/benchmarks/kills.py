"""1,000 hands through real processes under `kill -9`. A hand not paid exactly once raises."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.figures import Figure
from tests.simulation.processes import kill_at_random


def measure():
    with TemporaryDirectory() as folder:
        kills = kill_at_random(Path(folder), hands=1000)
    yield from (Figure(f"kills of the {role}", count) for role, count in kills.items())
