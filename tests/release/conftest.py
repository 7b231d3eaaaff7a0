import os
import subprocess

import pytest

from tests.support import RELEASE, ROOT


@pytest.fixture(scope="session")
def check_out(tmp_path_factory):
    """Gives the options that run a command as an earlier commit."""

    def options(commit):
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
        if archive.returncode:
            pytest.skip(f"commit {commit} is not in this copy's history")
        folder = tmp_path_factory.mktemp("released")
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
        return {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(folder)}}

    return options


@pytest.fixture(scope="session")
def released(check_out):
    return check_out(RELEASE)
