"""Plays steps through the real table, on a simulated clock."""

from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from pathlib import Path

from zotak_pi.devices.reports import BoxReport
from zotak_pi.feed.messages import Event
from zotak_pi.game.inputs import EMPTY, FAULT, Box, Button, Drawn, Identity
from zotak_pi.game.refusals import RefusedError
from zotak_pi.journal.writer import Journal
from zotak_pi.sim.clock import FIRST_DAY, SimulatedClock
from zotak_pi.sim.scenario import Correct, Draw, Lay, Restart, Rule, Step, Wait
from zotak_pi.table.inbox import Inbox
from zotak_pi.table.loop import Table
from zotak_pi.table.orders import Order
from zotak_pi.table.settings import Settings
from zotak_pi.vision.pictures import load_picture
from zotak_pi.vision.recogniser import Recogniser
from zotak_pi.vision.region import Region
from zotak_pi.vision.watcher import BoxWatcher

STEP_SECONDS = 3
FRAMES_A_SECOND = 30
SUPERVISOR = "scenario"


class Player:
    def __init__(self, open_journal: Callable[[], Journal], settings: Settings) -> None:
        self._open_journal, self._settings = open_journal, settings
        self._boxes = {box: Lay(box, EMPTY) for box in Box}
        journal = open_journal()
        self.first_position = journal.newest
        self.clock = SimulatedClock(_last_time(journal))
        self._start(journal)

    def play(self, step: Step) -> None:
        """Raises `RefusedError` if the table refuses the step. Time passes all the same."""
        try:
            self._take(step)
        finally:
            self.clock.advance(STEP_SECONDS)
            self.table.step()

    def close(self) -> None:
        self.table.journal.close()

    def _start(self, journal: Journal) -> None:
        self.table = Table(journal, self._settings, self.clock, Inbox())
        for lay in self._boxes.values():
            self._show(lay)

    def _take(self, step: Step) -> None:
        match step:
            case Button():
                self.table.inbox.report(step)
                self.table.step()
                if refusal := self.table.view.refusal:
                    raise RefusedError(refusal)
            case Lay():
                self._boxes[step.box] = step
                self._show(step)
            case Draw(cards):
                for card in cards:
                    self.table.inbox.report(Drawn(Identity(card)))
                self.table.step()
            case Wait(seconds):
                self.clock.advance(seconds)
            case Restart():
                self.table.journal.abandon()
                self._start(self._open_journal())
            case Rule(action, reason, burns):
                order = Order(action=action, hand=self.table.view.hand, reason=reason, burns=burns)
                order.carry_out(self.table.recorder, SUPERVISOR)
            case Correct(burns):
                if not (recent := self.table.view.recent):
                    raise RefusedError("no hand has a result to correct yet")
                reason = "a step in a scenario"
                order = Order(action="correct", hand=recent[0].hand, reason=reason, burns=burns)
                order.carry_out(self.table.recorder, SUPERVISOR)

    def _show(self, lay: Lay) -> None:
        if isinstance(lay.content, Path):
            frame, watcher = load_picture(lay.content), BoxWatcher(self._recogniser, Region())
            for count in range(STEP_SECONDS * FRAMES_A_SECOND):
                if sighting := watcher.watch(frame, count / FRAMES_A_SECOND):
                    report = BoxReport(lay.box, sighting.observation, picture=sighting.picture)
                    self.table.inbox.report(report)
        elif lay.content == FAULT:
            self.table.inbox.report(BoxReport.down(lay.box, "the scenario says so"))
        else:
            self.table.inbox.report(BoxReport(lay.box, lay.content))
        self.table.step()

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser()


def _last_time(journal: Journal) -> datetime:
    newest = journal.events_after(journal.newest - 1, 1)
    return Event.model_validate_json(newest[0][1]).time if newest else FIRST_DAY
