import pytest

from tests.feed.floor import Floor


@pytest.fixture
def floor(opened):
    return Floor(opened)
