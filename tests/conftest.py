import subprocess
from contextlib import ExitStack

import pytest
from hypothesis import settings

from tests.support import SHARED, ZOTAK, Background, Played
from zotak_pi.sim.mosquitto import Mosquitto
from zotak_pi.vision.recogniser import Recogniser

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def opened():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the photographs and hands are not in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def recogniser():
    return Recogniser()


@pytest.fixture
def broker(tmp_path, opened):
    return opened.enter_context(Mosquitto(tmp_path))


@pytest.fixture
def new_table(tmp_path, opened):
    def make(name="state", **settings):
        played = Played(tmp_path / name, **settings)
        opened.callback(played.close)
        return played

    return make


@pytest.fixture
def table(new_table):
    return new_table()


@pytest.fixture
def background(opened):
    def start(*arguments, program=ZOTAK, **options):
        running = Background([*program, *arguments], **options)
        opened.callback(running.wait)
        opened.callback(running.process.kill)
        return running

    return start


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """A self-signed certificate for localhost, with its key in the same file."""
    path = tmp_path_factory.mktemp("tls") / "localhost.pem"
    command = (
        "openssl req -x509 -newkey ed25519 -nodes -days 2 -subj /CN=localhost -keyout - -out -"
    )
    made = subprocess.run(
        [*command.split(), "-addext", "subjectAltName=DNS:localhost"],
        capture_output=True,
        check=True,
    )
    path.write_bytes(made.stdout)
    return path
