"""`zotak replay` on the 2,000 real hands."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.figures import Figure, seconds_for
from tests.real_hands import real_hands
from tests.support import SHARED, write_scenario, zotak


def measure():
    with TemporaryDirectory() as folder:
        scenario = write_scenario(
            Path(folder, "hands"), ";".join(steps for steps, _ in real_hands(SHARED))
        )
        yield Figure("seconds", seconds_for(lambda: zotak("replay", scenario, "--json")), 60)
