"""The demo's dealer, who steps aside as soon as someone uses the buttons on the screen."""

import threading
from collections.abc import Callable
from functools import partial
from random import Random

from zotak_pi.game.cards import DECK, Card
from zotak_pi.game.inputs import Button
from zotak_pi.game.phases import Phase
from zotak_pi.game.places import BOXES, Place
from zotak_pi.sim.stage import Stage
from zotak_pi.table.view import View

FLOP_CHANCE = 0.8


class Dealer:
    def __init__(
        self, stage: Stage, view: Callable[[], View], press: Callable[[Button], None]
    ) -> None:
        self._stage, self._view, self._press = stage, view, press
        self._rng = Random()
        self._laid: dict[Place, Card] = {}
        self._burns: dict[str | None, list[Card]] = {}
        self._is_dealing = True

    def controls(self) -> dict[str, Callable[[], None]]:
        moves: dict[str, Callable[[], None]] = {
            button.value: partial(self._press, button) for button in Button
        }
        moves |= {box: partial(self._lay_or_lift, box) for box in BOXES}
        return {name: partial(self._by_visitor, move) for name, move in moves.items()} | {
            "auto": self._take_over
        }

    def deal(self, pause_seconds: float, stopping: threading.Event) -> None:
        while not stopping.wait(pause_seconds):
            view = self._view()
            if self._is_dealing and not view.holds:
                self._next_move(view)
                if view.phase is Phase.RIVER:
                    stopping.wait(3 * pause_seconds)  # Time to read the result.

    def _next_move(self, view: View) -> None:
        due = {
            Phase.FLOP: [Place.BOX_2],
            Phase.TURN: list(BOXES),
            Phase.RIVER: list(BOXES),
            Phase.PAID: list(BOXES),
        }
        if wrong := [
            box for box in BOXES if (box in self._laid) != (box in due.get(view.phase, []))
        ]:
            for box in wrong:
                self._lay_or_lift(box)
        elif view.betting_open:
            self._press(Button.DEAL)
        elif view.phase is Phase.PREFLOP:
            has_flop = not view.recent or self._rng.random() < FLOP_CHANCE
            self._press(Button.FLOP if has_flop else Button.NO_FLOP)
        elif view.phase in (Phase.RIVER, Phase.VOIDED, Phase.SITTING_OUT):
            self._press(Button.END)

    def _lay_or_lift(self, box: Place) -> None:
        if self._laid.pop(box, None):
            self._stage.lay(box, None)
            return
        # A card that is lifted and laid again in one hand is the same card.
        if (hand := self._view().hand) not in self._burns:
            self._burns = {hand: self._rng.sample(DECK, 2)}
        self._laid[box] = self._burns[hand][BOXES.index(box)]
        self._stage.lay(box, self._laid[box])

    def _by_visitor(self, move: Callable[[], None]) -> None:
        self._is_dealing = False
        move()

    def _take_over(self) -> None:
        self._is_dealing = True
