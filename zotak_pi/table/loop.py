"""The one loop that owns the hand."""

import logging
import time
from datetime import timedelta
from typing import Any

from zotak_pi.clock import Clock, timestamp
from zotak_pi.devices.reports import BoxReport, Report, ShoeReport
from zotak_pi.errors import ZotakError
from zotak_pi.feed import payloads
from zotak_pi.feed.link import Link
from zotak_pi.feed.messages import digest, sequence_text
from zotak_pi.feed.publisher import Publisher
from zotak_pi.game.inputs import HouseChanged, Seen, ShoeHealth
from zotak_pi.game.phases import Phase
from zotak_pi.game.refusals import RefusedError
from zotak_pi.journal.database import JournalError
from zotak_pi.journal.reader import Evidence
from zotak_pi.journal.writer import Change, Journal
from zotak_pi.table.announcements import standing_result
from zotak_pi.table.inbox import Inbox
from zotak_pi.table.recorder import Recorder, mint
from zotak_pi.table.settings import Settings
from zotak_pi.table.startup import start_up
from zotak_pi.table.view import PastHand, View, public_part

log = logging.getLogger(__name__)

RESULTS = (payloads.HandResult.TYPE, payloads.Corrected.TYPE)
RECENT_HANDS = 12
REFUSAL_SECONDS = 4
HOUSEKEEPING_SECONDS = 5
LOW_DISK = "the disk is nearly full, so no new hand will open: free some space"


class Table:
    def __init__(self, journal: Journal, settings: Settings, clock: Clock, inbox: Inbox) -> None:
        self.journal, self.inbox = journal, inbox
        self._settings, self._clock = settings, clock
        self.recorder = Recorder(journal, settings, clock, self._committed)
        self.publisher: Publisher | None = None
        self._faults: dict[str, str] = {}
        self._refusal, self._refusal_until = "", 0.0
        self._housekeeping_at = 0.0
        self._is_synchronised = clock.is_synchronised()
        self._recent = {
            hand: standing_result(journal, hand) for _, hand in journal.hands(RECENT_HANDS)
        }
        start_up(journal, self.recorder, settings)
        self.view = self._current_view()

    def connect(self, link: Link) -> Publisher:
        self.publisher = Publisher(link, self.journal, self.recorder.signer, mint(), self._status)
        return self.publisher

    def step(self) -> None:
        """Do all that is due, without waiting for anything."""
        seconds = self._clock.seconds()
        try:
            self._keep_house(seconds)
            self._take_reports(seconds)
            if self.publisher:
                self._set_fault("feed", self.publisher.fault)
            self._set_fault("journal", None)
        except JournalError as error:
            # Reports stay in the inbox, in order, until they can be committed.
            if "journal" not in self._faults:
                log.error("%s", error)
            self._faults["journal"] = str(error)
        self._take_calls()
        self._publish_view()
        if self.publisher:
            self.publisher.step(seconds)

    def say_goodbye(self, patience_seconds: float) -> None:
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

    def _take_reports(self, seconds: float) -> None:
        while self.inbox.reports:
            try:
                self._take(self.inbox.reports[0])
            except RefusedError as refusal:
                log.warning("refused: %s", refusal)
                self._refusal, self._refusal_until = str(refusal), seconds + REFUSAL_SECONDS
            self.inbox.reports.popleft()

    def _take(self, report: Report) -> None:
        match report:
            case BoxReport(box, observation, fault):
                self._set_fault(f"box{box}", fault)
                evidence = _evidence(report)
                seen = Seen(box, observation, digest(evidence.content) if evidence else None)
                self.recorder.play(seen, evidence)
            case ShoeReport(fault):
                self._set_fault("shoe", fault)
                self.recorder.play(ShoeHealth(is_up=not fault))
            case _:
                self.recorder.play(report)
                self._refusal_until = 0

    def _take_calls(self) -> None:
        while self.inbox.calls:
            call = self.inbox.calls.popleft()
            if not call.future.set_running_or_notify_cancel():
                continue
            try:
                if problem := self._faults.get("journal"):
                    raise JournalError(problem)
                answer = call.function()
                self._publish_view()
                call.future.set_result(answer)
            except ZotakError as error:
                call.future.set_exception(error)

    def _keep_house(self, seconds: float) -> None:
        if seconds < self._housekeeping_at:
            return
        self._is_synchronised = self._clock.is_synchronised()
        has_room = self.journal.free_bytes() >= self._settings.least_free_megabytes * 10**6
        self.recorder.allows_new_hands = has_room
        self._set_fault("disk", None if has_room else LOW_DISK)
        if self.recorder.state.phase is Phase.ENDED:
            self.recorder.play(HouseChanged())
        # Whole days at a time, and never by a clock that may be wrong.
        oldest = self._clock.now() - timedelta(days=self._settings.keep_pictures_days)
        oldest = oldest.replace(hour=0, minute=0, second=0, microsecond=0)
        if self._is_synchronised and self.journal.has_pictures_before(timestamp(oldest)):
            self.recorder.note(payloads.PicturesExpired(before=oldest))
        self._housekeeping_at = seconds + HOUSEKEEPING_SECONDS

    def _set_fault(self, part: str, fault: str | None) -> None:
        if fault == self._faults.get(part):
            return
        if fault:
            self.recorder.note(payloads.Fault(part=part, fault=fault))
            self._faults[part] = fault
            log.warning("%s: %s", part, fault)
        else:
            self.recorder.note(payloads.Recovered(part=part))
            del self._faults[part]
            log.info("%s works again", part)

    def _committed(self, change: Change) -> None:
        if self.publisher and change.events:
            self.publisher.send_events(self._clock.seconds())
        for event in change.events:
            log.info("%s %s %s", event.sequence, event.type, event.hand or "")
            if event.type == payloads.HandOpened.TYPE and event.hand:
                self._recent = dict([(event.hand, None), *self._recent.items()][:RECENT_HANDS])
            elif event.type in RESULTS and event.hand in self._recent:
                self._recent[event.hand] = standing_result(self.journal, event.hand)

    def _publish_view(self) -> None:
        before, self.view = self.view, self._current_view()
        if self.publisher and before.headline != self.view.headline:
            self.publisher.beat_soon()

    def _current_view(self) -> View:
        publisher = self.publisher
        return View(
            table=self.journal.identity.table,
            simulated=self.journal.identity.simulated,
            **public_part(self.recorder.state, self._settings, self._faults),
            refusal=self._refusal if self._clock.seconds() < self._refusal_until else None,
            recent=tuple(PastHand(hand, result) for hand, result in self._recent.items() if result),
            connected=bool(publisher and publisher.is_connected),
            backlog=publisher.backlog if publisher else 0,
            clock_synchronised=self._is_synchronised,
        )

    def _status(self) -> dict[str, Any]:
        head = self.journal.head
        return self.view.as_status() | {
            "time": timestamp(self._clock.now()),
            "epoch": head.epoch,
            "sequence": sequence_text(head.sequence),
            "hash": head.hash,
        }


def _evidence(report: BoxReport) -> Evidence | None:
    if report.picture:
        return Evidence("image/jpeg", report.picture)
    return Evidence("application/json", report.tag_reads) if report.tag_reads else None
