import sys
import time
from types import SimpleNamespace

import pytest

from tests.support import eventually
from zotak_pi.devices import gpio
from zotak_pi.devices.gpio import LONG_PRESS_SECONDS, Lamp, Panel, pin_factory
from zotak_pi.errors import ZotakError
from zotak_pi.game.inputs import Button


@pytest.fixture
def bench(opened):
    presses, pins = [], pin_factory("mock")
    panel = Panel(pins, {Button.DEAL: 5, Button.END: 19}, {Lamp.HAND: 27}, {}, presses.append)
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


@pytest.fixture
def chips(tmp_path, monkeypatch):
    """Stands in for lgpio. A chip whose label is None cannot be opened."""

    def plug_in(labels):
        def open_chip(number):
            if not labels[number]:
                raise PermissionError("can not open gpiochip")
            return number

        for number in labels:
            (tmp_path / f"gpiochip{number}").touch()
        lgpio = SimpleNamespace(
            error=PermissionError,
            gpiochip_open=open_chip,
            gpiochip_close=lambda _: 0,
            gpio_get_chip_info=lambda handle: [0, 54, f"gpiochip{handle}", labels[handle]],
        )
        factories = SimpleNamespace(LGPIOFactory=lambda chip: chip)
        monkeypatch.setitem(sys.modules, "lgpio", lgpio)
        monkeypatch.setitem(sys.modules, "gpiozero.pins.lgpio", factories)
        monkeypatch.setattr(gpio, "DEVICES", tmp_path)

    return plug_in


@pytest.mark.parametrize(
    ("labels", "header"),
    [
        ({0: "pinctrl-bcm2711", 1: "raspberrypi-exp-gpio"}, 0),
        ({0: "gpio-brcmstb@107d508500", 4: "pinctrl-rp1"}, 4),
        ({11: None, 12: "gpio-brcmstb@107d508500", 15: "pinctrl-rp1"}, 15),
    ],
)
def test_the_header_is_found_by_its_label(chips, labels, header):
    chips(labels)
    assert pin_factory("lgpio") == header


@pytest.mark.parametrize(
    ("labels", "words"), [({0: "9030000.pl061"}, "found: 9030000.pl061"), ({0: None}, "gpio group")]
)
def test_without_the_header_the_cause_is_named(chips, labels, words):
    chips(labels)
    with pytest.raises(ZotakError, match=words):
        pin_factory("lgpio")
