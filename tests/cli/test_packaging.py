import os
import subprocess
import sys
import zipfile

from tests.footage import picture_of, save
from tests.support import ROOT, zotak


def test_the_wheel_reads_and_deals_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    found = subprocess.check_output(
        [sys.executable, "-c", "import zotak_pi; print(zotak_pi.__file__)"], text=True, **outside
    )
    assert found.startswith(str(site))
    assert "9h" in zotak("read", save(tmp_path / "card.jpg", picture_of("9h")), **outside).stdout
    assert "resolved" in zotak("demo", "--hands", 1, "--rfid", "--port", 0, **outside).stdout
    assert all(
        (site / "zotak_pi" / name).exists()
        for name in (
            "console/pages/dealer.html",
            "sim/deck.webp",
            "config/starter.toml.jinja",
            "templates/report.html",
        )
    )
