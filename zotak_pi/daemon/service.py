"""The running table: its devices, loop, feed and console."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Self

from zotak_pi.clock import SystemClock
from zotak_pi.config.model import CameraConfig, Config
from zotak_pi.console.api import Api
from zotak_pi.console.server import serve
from zotak_pi.console.sessions import Sessions
from zotak_pi.console.setup import SetupDesk
from zotak_pi.daemon.systemd import notify
from zotak_pi.devices.frames import FrameSource
from zotak_pi.devices.gpio import Lamp, Panel, pin_factory
from zotak_pi.errors import ZotakError
from zotak_pi.feed.link import MqttLink
from zotak_pi.feed.payloads import Limits, Payload
from zotak_pi.feed.topics import Topic
from zotak_pi.game.inputs import Button
from zotak_pi.game.phases import DEALT
from zotak_pi.journal.writer import Journal
from zotak_pi.sim.fingers import press
from zotak_pi.table.inbox import Inbox
from zotak_pi.table.lamps import lit_lamps
from zotak_pi.table.loop import Table
from zotak_pi.table.recorder import mint
from zotak_pi.table.sensors import Sensors, frame_source
from zotak_pi.table.settings import Settings

log = logging.getLogger(__name__)

TICK_SECONDS = 0.1
GOODBYE_SECONDS = 2


def settings_of(config: Config) -> Settings:
    return Settings(
        odds=config.odds,
        limits=Limits(**config.limits.model_dump()) if config.limits else None,
        has_shoe=config.shoe is not None,
        keep_pictures_days=config.storage.keep_pictures_days,
        least_free_megabytes=config.storage.least_free_megabytes,
        configuration=config.model_dump_json(),
    )


def open_panel(config: Config, inbox: Inbox) -> Panel:
    buttons = {Button(name): pin for name, pin in config.buttons}
    lamps = {Lamp(name): pin for name, pin in config.lamps}
    return Panel(pin_factory(config.gpio.driver), buttons, lamps, inbox.report, time.monotonic)


class Daemon:
    def __init__(
        self, config: Config, source_for: Callable[[CameraConfig], FrameSource] = frame_source
    ) -> None:
        self._config, self._source_for = config, source_for
        self._clock, self._inbox = SystemClock(), Inbox()
        self._stepped_at = self._clock.seconds()
        self.controls: dict[str, Callable[[], None]] = {}
        self.stopping = threading.Event()

    def __enter__(self) -> Self:
        config, inbox = self._config, self._inbox
        with ExitStack() as opened:
            broker = config.broker.broker()
            self.panel = open_panel(config, inbox)
            opened.callback(self.panel.close)
            self.sensors = Sensors(config, inbox.report, self._source_for)
            journal = opened.enter_context(
                Journal(config.state, config.table, simulated=config.simulated)
            )
            # Clones that shared a client id would evict each other, and never be noticed.
            topics = [Topic.REPLAY.of(config.table), Topic.STATUS.of(config.table)]
            link = MqttLink(broker, f"zotak-{config.table}-{mint()[:8]}", topics, inbox.wake)
            self.table = Table(journal, settings_of(config), self._clock, inbox)
            self.address = opened.enter_context(serve(self._api(), config.console, config.state))
            link.open(self.table.connect(link).will)
            opened.callback(link.close)
            opened.callback(self.table.say_goodbye, GOODBYE_SECONDS)
            opened.enter_context(self.sensors)
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        notify("STOPPING=1")
        self._opened.close()

    def run(self) -> None:
        """Until `stopping` is set."""
        log.info("table %s is running; its pages are at %s", self._config.table, self.address)
        notify("READY=1")
        fed_at = 0.0
        while not self.stopping.is_set():
            self.table.step()
            now = self._stepped_at = self._clock.seconds()
            self.panel.light(lit_lamps(self.table.view, now))
            if now - fed_at >= 1:
                fed_at = now
                self._once_a_second()
            self._inbox.wait(TICK_SECONDS)

    def _once_a_second(self) -> None:
        if not self.sensors.are_running:
            raise ZotakError(
                "a sensor's thread has died: restart the table, which resumes its hand"
            )
        if self.table.view.phase not in DEALT:
            self.sensors.reload_decks()
        notify("WATCHDOG=1")

    def _api(self) -> Api:
        def note(payload: Payload) -> None:
            self._inbox.call(lambda: self.table.recorder.note(payload))

        if self._config.gpio.driver == "mock":
            self.controls |= {button.value: partial(press, self.panel, button) for button in Button}
        return Api(
            self.table,
            Sessions(self._config.state, self._clock.seconds, note),
            SetupDesk(self.table, self.sensors),
            self.controls,
            idle_seconds=lambda: self._clock.seconds() - self._stepped_at,
        )
