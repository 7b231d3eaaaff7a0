"""The dealer's buttons and the status lamps."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from enum import StrEnum
from typing import Literal

import gpiozero
from gpiozero.pins.mock import MockFactory

from zotak_pi.errors import ZotakError
from zotak_pi.game.inputs import Button

LONG_PRESSES = (Button.NO_FLOP, Button.END)
LONG_PRESS_SECONDS = 0.7
BOUNCE_SECONDS = 0.03


class Lamp(StrEnum):
    BETTING = "betting"
    HAND = "hand"
    ATTENTION = "attention"
    BOX2 = "box2"
    BOX3 = "box3"


def pin_factory(driver: Literal["lgpio", "mock"]) -> gpiozero.Factory:
    """The named driver and no other: left to itself, gpiozero falls back with a mere warning."""
    if driver == "mock":
        return MockFactory()
    try:
        # lgpio makes its pipes in LG_WD, and then looks for them in the working directory.
        if folder := os.environ.get("LG_WD"):
            os.chdir(folder)
        from gpiozero.pins.lgpio import LGPIOFactory

        return LGPIOFactory()
    except Exception as error:  # lgpio's own error class cannot be named unless it imports.
        raise ZotakError(
            f"the GPIO pins cannot be opened ({error}): install python3-lgpio and join the gpio "
            'group. Off a Raspberry Pi, set simulated = true and [gpio] driver = "mock"'
        ) from None


class Panel:
    """Each button joins its pin to ground; each lamp is lit by a high pin."""

    def __init__(
        self,
        factory: gpiozero.Factory,
        buttons: Mapping[Button, int],
        lamps: Mapping[Lamp, int],
        report: Callable[[Button], None],
    ) -> None:
        self._report = report
        self._lit: set[Lamp] = set()
        with ExitStack() as opened:
            opened.callback(factory.close)
            try:
                self.buttons = {
                    button: opened.enter_context(self._wire(factory, button, pin))
                    for button, pin in buttons.items()
                }
                self.lamps = {
                    lamp: opened.enter_context(gpiozero.LED(pin, pin_factory=factory))
                    for lamp, pin in lamps.items()
                }
            except Exception as error:
                advice = "check [buttons] and [lamps], and that no other program has them"
                raise ZotakError(f"a GPIO pin cannot be claimed ({error}): {advice}") from None
            self.close = opened.pop_all().close

    def light(self, lit: set[Lamp]) -> None:
        for lamp in lit ^ self._lit:
            self.lamps[lamp].value = lamp in lit
        self._lit = lit

    def press_mock_pin(self, button: Button) -> None:
        """For a practice table, whose buttons are on the dealer's page."""
        pin = self.buttons[button].pin
        pin.drive_low()
        time.sleep(LONG_PRESS_SECONDS + 0.3 if button in LONG_PRESSES else 0.1)
        pin.drive_high()

    def _wire(self, factory: gpiozero.Factory, button: Button, pin: int) -> gpiozero.Button:
        switch = gpiozero.Button(
            pin, bounce_time=BOUNCE_SECONDS, hold_time=LONG_PRESS_SECONDS, pin_factory=factory
        )
        if button in LONG_PRESSES:
            # gpiozero can report a hold just after the release.
            switch.when_held = lambda: self._report(button) if switch.is_pressed else None
        else:
            switch.when_pressed = lambda: self._report(button)
        return switch
