"""Presses a button on gpiozero's mock pins."""

import time

from zotak_pi.devices.gpio import LONG_PRESS_SECONDS, LONG_PRESSES, Panel
from zotak_pi.game.inputs import Button


def press(panel: Panel, button: Button) -> None:
    pin = panel.buttons[button].pin
    pin.drive_low()
    time.sleep(LONG_PRESS_SECONDS + 0.3 if button in LONG_PRESSES else 0.1)
    pin.drive_high()
