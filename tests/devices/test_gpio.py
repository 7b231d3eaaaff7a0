import time

import pytest

from tests.support import eventually
from zotak_pi.devices.gpio import LONG_PRESS_SECONDS, Lamp, Panel, pin_factory
from zotak_pi.game.inputs import Button
from zotak_pi.sim.clock import SimulatedClock


@pytest.fixture
def bench(opened):
    presses, clock, pins = [], SimulatedClock(), pin_factory("mock")
    panel = Panel(
        pins, {Button.DEAL: 5, Button.END: 19}, {Lamp.HAND: 27}, presses.append, clock.seconds
    )
    opened.callback(panel.close)
    return panel, pins, presses, clock


def test_a_press_repeated_within_a_second_is_dropped(bench):
    _, pins, presses, clock = bench
    for pause in (0.1, 0.8, 0.2, 0.1):
        pins.pin(5).drive_low()
        pins.pin(5).drive_high()
        clock.advance(pause)
    assert presses == [Button.DEAL] * 2


def test_end_needs_a_long_press(bench):
    _, pins, presses, _ = bench
    pins.pin(19).drive_low()
    pins.pin(19).drive_high()
    time.sleep(LONG_PRESS_SECONDS + 0.2)
    assert not presses
    pins.pin(19).drive_low()
    assert eventually(lambda: presses) == [Button.END]


def test_lamps_follow_what_is_lit(bench):
    panel, pins, _, _ = bench
    for lit in ({Lamp.HAND}, set()):
        panel.light(lit)
        assert pins.pin(27).state == bool(lit)
