import time

import pytest

from tests.support import eventually
from zotak_pi.devices.gpio import LONG_PRESS_SECONDS, Lamp, Panel, pin_factory
from zotak_pi.game.inputs import Button


@pytest.fixture
def bench(opened):
    presses, pins = [], pin_factory("mock")
    panel = Panel(pins, {Button.DEAL: 5, Button.END: 19}, {Lamp.HAND: 27}, presses.append)
    opened.callback(panel.close)
    return panel, pins, presses


def test_deal_counts_as_soon_as_it_is_pressed(bench):
    _, pins, presses = bench
    pins.pin(5).drive_low()
    assert presses == [Button.DEAL]


def test_end_needs_a_long_press(bench):
    _, pins, presses = bench
    pins.pin(19).drive_low()
    pins.pin(19).drive_high()
    time.sleep(LONG_PRESS_SECONDS + 0.2)
    assert not presses
    pins.pin(19).drive_low()
    assert eventually(lambda: presses) == [Button.END]


def test_lamps_follow_what_is_lit(bench):
    panel, pins, _ = bench
    for lit in ({Lamp.HAND}, set()):
        panel.light(lit)
        assert pins.pin(27).state == bool(lit)
