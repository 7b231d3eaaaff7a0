"""The one loop that owns the hand."""

import logging
import time
from concurrent.futures import Future
from dataclasses import replace
from datetime import timedelta
from typing import Any

from zotak_pi.clock import timestamp
from zotak_pi.errors import ZotakError
from zotak_pi.feed import payloads
from zotak_pi.feed.messages import sequence_text
from zotak_pi.feed.news import Link
from zotak_pi.game.inputs import Button, Input, Moment, Report, Restart, Tick
from zotak_pi.game.phases import DEALT
from zotak_pi.game.places import Place
from zotak_pi.game.refusals import RefusedError
from zotak_pi.journal.errors import JournalError
from zotak_pi.journal.writer import Change, Journal
from zotak_pi.table.inbox import TABLE, Inbox, Waiting
from zotak_pi.table.publisher import Publisher
from zotak_pi.table.recorder import Recorder, mint
from zotak_pi.table.results import Results
from zotak_pi.table.settings import Settings
from zotak_pi.table.startup import start_up
from zotak_pi.table.view import View, public_part

log = logging.getLogger(__name__)

REFUSAL_SECONDS = 4
HOUSEKEEPING_SECONDS = 5
LOW_DISK = "the disk is nearly full, so no new hand will open: free some space"


class Table:
    def __init__(
        self, journal: Journal, settings: Settings, inbox: Inbox, off_seconds: float | None
    ) -> None:
        """`off_seconds` is how long the table has not been running, if that is known."""
        self.journal, self.inbox = journal, inbox
        self._settings, self._clock = settings, inbox.clock
        self.recorder = Recorder(journal, settings, self._committed)
        self.publisher: Publisher | None = None
        self.pages_fault: str | None = None
        self._journal_fault: str | None = None
        self._last_reports: dict[Place, Report] = {}
        self._orders_done: list[Future[None]] = []
        self._refusal, self._refusal_until = "", 0.0
        self._housekeeping_at = 0.0
        self._is_synchronised = self._clock.is_synchronised()
        self._results = Results(journal)
        self._concerns: dict[str, str] = {}
        self._calling_since: float | None = None
        self.page: str | None = None
        """The address of the supervisor's page, for the room to link to."""
        start_up(journal, self.recorder, settings, inbox.now(), Restart(off_seconds))
        self.view = self._current_view()

    def connect(self, link: Link) -> Publisher:
        self.publisher = Publisher(link, self.journal, self.recorder.signer, mint(), self._status)
        return self.publisher

    def step(self) -> None:
        """Do all that is due, without waiting for anything."""
        seconds = self._clock.seconds()
        try:
            self._keep_house(seconds)
            self._take_inputs()
            self._watch_parts()
        except JournalError as error:
            self._wait_for_journal(error)
        self._take_calls()
        self.journal.scrub()
        self._publish_view()
        while self._orders_done:
            self._orders_done.pop().set_result(None)
        if self.publisher:
            self.publisher.step(seconds)

    def note(self, payload: payloads.Payload) -> None:
        """Sign one of the table's own events. Other threads must go through `Inbox.call`."""
        self.recorder.note(payload, self.inbox.now())

    def hear_concerns(self, concerns: dict[str, str]) -> None:
        """They tell whether a card was read, so they change only between hands."""
        state = self.recorder.state
        if not state.poker_is_live and state.phase not in DEALT:
            self._concerns = concerns

    def say_goodbye(self, patience_seconds: float = 2) -> None:
        """Send what is still unsent, if the broker takes it soon, and then the offline status."""
        if not (publisher := self.publisher):
            return
        for is_last in (False, True):
            deadline = time.monotonic() + patience_seconds / 2
            if is_last:
                publisher.say_goodbye(self._clock.seconds())
            while publisher.is_connected and not publisher.is_idle and time.monotonic() < deadline:
                time.sleep(0.01)
                publisher.step(self._clock.seconds())

    def _take_inputs(self) -> None:
        inputs = self.inbox.inputs
        while inputs:
            happened, answer = waiting = inputs.popleft()
            try:
                self._obey(happened, answer) if answer else self._take(happened)
            except JournalError:
                inputs.appendleft(waiting)
                raise
        if self.recorder.state.awaits_time:
            self._play(Input(self.inbox.now(), TABLE, Tick()))

    def _take(self, happened: Input) -> None:
        if isinstance(report := happened.what, Report):
            self._set_fault(report.place, report.fault, happened.at)
            self._last_reports |= {} if report.place is Place.SHOE else {report.place: report}
        try:
            self._play(happened)
        except RefusedError as refusal:
            log.warning("refused: %s", refusal)
            self._refusal = str(refusal)
            self._refusal_until = self._clock.seconds() + REFUSAL_SECONDS
        else:
            if isinstance(happened.what, Button):
                self._refusal_until = 0

    def _obey(self, happened: Input, answer: Future[None]) -> None:
        if answer.set_running_or_notify_cancel():
            try:
                self._play(happened)
                self._orders_done.append(answer)
            except (RefusedError, JournalError) as error:
                answer.set_exception(error)

    def _play(self, happened: Input) -> None:
        if self.recorder.play(happened).asks_again:
            # Sensors report only changes, so the table answers for them.
            for place, report in sorted(self._last_reports.items(), reverse=True):
                self.inbox.inputs.appendleft(Waiting(Input(happened.at, place, report)))

    def _watch_parts(self) -> None:
        # A link that is still connecting has no fault, but it has not recovered either.
        if (publisher := self.publisher) and (publisher.fault or publisher.is_connected):
            self._set_fault("feed", publisher.fault)
        self._set_fault("pages", self.pages_fault)
        if self._journal_fault:
            self.recorder.note_fault("journal", None, self.inbox.now())
            self._journal_fault = None
            log.info("journal works again")

    def _wait_for_journal(self, error: JournalError) -> None:
        """Reports and presses stay in the inbox, in order. A supervisor is told at once."""
        if not self._journal_fault:
            log.error("%s", error)
        self._journal_fault = str(error)
        for waiting in [each for each in self.inbox.inputs.copy() if each.answer]:
            self.inbox.inputs.remove(waiting)
            if waiting.answer and waiting.answer.set_running_or_notify_cancel():
                waiting.answer.set_exception(error)

    def _take_calls(self) -> None:
        while self.inbox.calls:
            function, answer = self.inbox.calls.popleft()
            if not answer.set_running_or_notify_cancel():
                continue
            try:
                if self._journal_fault:
                    raise JournalError(self._journal_fault)
                answer.set_result(function())
            except ZotakError as error:
                answer.set_exception(error)

    def _keep_house(self, seconds: float) -> None:
        if seconds < self._housekeeping_at:
            return
        self._is_synchronised = self._clock.is_synchronised()
        has_room = self.journal.free_bytes() >= self._settings.least_free_megabytes * 10**6
        if has_room != self.recorder.house.allows_new_hands:
            self.recorder.house = replace(self.recorder.house, allows_new_hands=has_room)
        self._set_fault("disk", None if has_room else LOW_DISK)
        # Whole days at a time, and never by a clock that may be wrong.
        oldest = self._clock.now() - timedelta(days=self._settings.keep_pictures_days)
        oldest = oldest.replace(hour=0, minute=0, second=0, microsecond=0)
        if self._is_synchronised and self.journal.has_pictures_before(timestamp(oldest)):
            self.note(payloads.PicturesExpired(before=oldest))
        self._housekeeping_at = seconds + HOUSEKEEPING_SECONDS

    def _set_fault(self, part: str, fault: str | None, at: Moment | None = None) -> None:
        if fault == self.recorder.faults.get(part):
            return
        self.recorder.note_fault(str(part), fault, at or self.inbox.now())
        if fault:
            log.warning("%s: %s", part, fault)
        else:
            log.info("%s works again", part)

    def _committed(self, change: Change) -> None:
        if self.publisher and change.events:
            self.publisher.send_events(self._clock.seconds())
        for event in change.events:
            log.info("%s %s %s", event.sequence, event.type, event.hand or "")
        self._results.follow(change)

    def _publish_view(self) -> None:
        before, self.view = self.view, self._current_view()
        if not self.view.calls:
            self._calling_since = None
        elif self._calling_since is None:
            self._calling_since = self._clock.seconds()
        if self.publisher and before.headline != self.view.headline:
            self.publisher.beat_soon()

    def _current_view(self) -> View:
        publisher, seconds = self.publisher, self._clock.seconds()
        stuck = {"journal": self._journal_fault} if self._journal_fault else {}
        faults = self.recorder.faults | stuck
        state, duties = self.recorder.state, self.recorder.duties
        return View(
            table=self.journal.identity.table,
            simulated=self.journal.identity.simulated,
            **public_part(state, duties, self._settings, faults, seconds),
            refusal=self._refusal if seconds < self._refusal_until else None,
            position=self.journal.newest,
            recent=self._results.recent,
            to_settle=self._results.to_settle,
            corrections=self._results.corrections,
            concerns=self._concerns,
            connected=bool(publisher and publisher.is_connected),
            backlog=publisher.backlog if publisher else 0,
            clock_synchronised=self._is_synchronised,
        )

    def _status(self) -> dict[str, Any]:
        head, since = self.journal.head, self._calling_since
        return self.view.as_status() | {
            "waited_seconds": None if since is None else int(self._clock.seconds() - since),
            "page": self.page,
            "time": timestamp(self._clock.now()),
            "epoch": head.epoch,
            "sequence": sequence_text(head.sequence),
            "hash": head.hash,
        }
