"""Puts each table's events in order, once each, and works out what to ask for."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

from zotak_pi.errors import ZotakError
from zotak_pi.feed.chain import BrokenChainError, check_was_opened, follow
from zotak_pi.feed.cursors import Cursor, Cursors
from zotak_pi.feed.deliveries import Delivered, Delivery, Forked, Overruled, Rejected, Replaced
from zotak_pi.feed.gaps import Gap
from zotak_pi.feed.handlers import checked_handler
from zotak_pi.feed.heartbeats import Heartbeats
from zotak_pi.feed.keys import Keys, keyring_of
from zotak_pi.feed.messages import LARGEST_REPLAY, Event, Status
from zotak_pi.feed.payloads import HandOpened, HandResult, Started
from zotak_pi.feed.signing import BadMessageError, Verified, verify
from zotak_pi.feed.topics import Topic, table_of

LOOK_AHEAD = 2 * LARGEST_REPLAY
"""Events further than this beyond the cursor are not kept, but fetched in their turn."""


class Follower:
    """`handle` runs in the transaction that moves the cursor. If it raises, neither counts."""

    def __init__(
        self,
        database: sqlite3.Connection,
        keys: Keys,
        handle: Callable[[Delivery], None],
        *,
        simulated: bool = False,
        from_now: bool = False,
        now: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        self._database, self.keys, self._handle = database, keys, checked_handler(handle)
        self._accepts_simulated = simulated
        self._cursors = Cursors(database)
        self._gaps: dict[str, dict[str, Gap]] = {}
        self.heartbeats = Heartbeats(now)
        known = self._cursors.all()
        self._joins_late = from_now and not known
        # These are kept out of the database, so that any thread may ask for a heartbeat.
        self._forks = {each.table: each.fork or "" for each in known if each.standing == "forked"}

    def receive(self, topic: str, payload: bytes, *, retained: bool, seconds: float) -> None:
        table = table_of(topic)
        if not payload:
            return  # A retained status was cleared, or `zotak doctor` tried the broker.
        try:
            if topic.endswith(Topic.STATUS):
                status = verify(payload, Status, table, self.keys).message
                self._check_is_real(status)
                if not status.online and self._is_yet_to_join(table):
                    return  # A will bears the position at which the table connected, long ago.
                self._join(table, status, status.number, status.hash)
                if self._locate(table, status, status.hash, seconds):
                    self.heartbeats.hear(table, status, retained=retained, seconds=seconds)
            else:
                self._take_event(table, verify(payload, Event, table, self.keys), seconds)
        except BadMessageError as error:
            self.tell(Rejected(table, str(error)))
        # Also after a heartbeat, so that an event whose handler raised is tried again.
        while self._deliver_one(table, seconds):
            pass

    def tell(self, delivery: Delivery) -> None:
        """Hand over news that moves no cursor, in a transaction like everything else."""
        with self._transaction():
            self._handle(delivery)

    def requests(self, seconds: float) -> Iterator[tuple[str, bytes]]:
        """The replay requests that are due, each with its topic."""
        for table, gaps in self._gaps.items():
            for epoch, gap in gaps.items():
                if seconds < gap.ask_at:
                    continue
                first = self._cursors.of(table).get(epoch, Cursor(table, epoch)).sequence + 1
                # An event that is here, and not delivered, waits for the epoch before it.
                if first not in gap.early:
                    request = gap.request(first, seconds)
                    yield Topic.REPLAY.of(table), request.model_dump_json().encode()

    def is_unanswered(self, table: str) -> bool:
        return any(gap.is_unanswered for gap in self._gaps.get(table, {}).values())

    def heartbeat(self, table: str, seconds: float) -> Status | None:
        """The table's status, if it is fresh and the table is online and not stopped."""
        return None if self.fork(table) else self.heartbeats.fresh(table, seconds)

    def fork(self, table: str) -> Forked | None:
        return None if (reason := self._forks.get(table)) is None else Forked(table, reason)

    def abandon_fork(self, table: str) -> None:
        """Give up the forked epoch for good, and follow the table again from its next one."""
        if table not in self.keys:
            raise ZotakError(f"{table} is not in the keys file: check the table's id")
        with self._transaction():
            for cursor in self._cursors.of(table).values():
                if cursor.standing == "forked":
                    cursor.standing = "abandoned"
                    self._cursors.save(cursor)
        self._forks.pop(table, None)

    def use_keys(self, keys: Keys) -> None:
        """Events that were waiting for their turn are fetched and checked again."""
        self._gaps = {
            table: gaps for table, gaps in self._gaps.items() if keys.get(table) == self.keys[table]
        }
        self.keys = keys

    def _is_yet_to_join(self, table: str) -> bool:
        return self._joins_late and not self._cursors.of(table)

    def _join(self, table: str, message: Event | Status, number: int, its_hash: str) -> None:
        """Start a new ledger at the position that the table's first message shows."""
        if self._is_yet_to_join(table):
            cursor = Cursor(table, message.epoch, number, its_hash, joined_late=True)
            with self._transaction():
                self._cursors.save(replace(cursor, standing="joining"))

    def _check_is_real(self, message: Event | Status) -> None:
        if message.simulated and not self._accepts_simulated:
            raise BadMessageError("it is simulated, and this subscriber takes only real tables")

    def _take_event(self, table: str, verified: Verified[Event], seconds: float) -> None:
        event = verified.message
        self._check_is_real(event)
        if verified.retired_key:
            events = self._proven(table, verified, seconds)
        else:
            self._join(table, event, event.number - 1, event.previous)
            events = [verified]
        for each in events:
            self._keep_for_its_turn(table, each, seconds)

    def _keep_for_its_turn(self, table: str, verified: Verified[Event], seconds: float) -> None:
        event = verified.message
        cursor = self._locate(table, event, verified.hash, seconds)
        if cursor and cursor.sequence < event.number <= cursor.sequence + LOOK_AHEAD:
            known = self._gaps[table][event.epoch].early.setdefault(event.number, verified)
            if known.hash != verified.hash:
                self._stop(cursor, f"it signed two different events numbered {event.number}")

    def _proven(
        self, table: str, verified: Verified[Event], seconds: float
    ) -> list[Verified[Event]]:
        """Whoever has a retired key must be able neither to be paid nor to stop the table."""
        event, cursors = verified.message, self._cursors.of(table)
        if (cursor := cursors.get(event.epoch)) and event.number <= cursor.sequence:
            if self._cursors.hash_at(cursor, event.number) not in (None, verified.hash):
                raise BadMessageError("a retired key has signed another event of that number")
            return []
        if self._is_yet_to_join(table) or not self._locate(table, event, verified.hash, seconds):
            return []
        end = keyring_of(self.keys, table).end_of(event.epoch)
        self._expect(table, event.epoch, end.sequence, seconds)
        return self._gaps[table][event.epoch].prove(verified, end, seconds)

    def _locate(
        self, table: str, message: Event | Status, its_hash: str, seconds: float
    ) -> Cursor | None:
        """Check a message against its chain. Returns the chain's cursor, if it is followed."""
        cursors = self._cursors.of(table)
        cursor = cursors.get(message.epoch, Cursor(table, message.epoch))
        is_stopped = any(each.standing == "forked" for each in cursors.values())
        if is_stopped or cursor.standing == "abandoned":
            return None
        # After a late start, another subscriber's replays of older epochs are none of our business.
        is_unknown = message.epoch not in {*cursors, *self._gaps.get(table, ())}
        if is_unknown and isinstance(message, Event) and _joined_late(cursors):
            return None
        if message.number > cursor.sequence:
            self._expect(table, message.epoch, message.number, seconds)
        elif self._cursors.hash_at(cursor, message.number) not in (None, its_hash):
            self._stop(cursor, f"its event {message.number} is not the one that it sent before")
            return None
        return cursor

    def _expect(self, table: str, epoch: str, newest: int, seconds: float) -> None:
        gap = self._gaps.setdefault(table, {}).setdefault(epoch, Gap(epoch, seconds))
        gap.newest = max(gap.newest, newest)

    def _deliver_one(self, table: str, seconds: float) -> bool:
        if table not in self._gaps:
            return False
        cursors = self._cursors.of(table)
        for epoch, gap in list(self._gaps[table].items()):
            cursor = cursors.get(epoch, Cursor(table, epoch))
            verified = gap.early.get(cursor.sequence + 1)
            if not verified or self._awaits_last_epoch(table, verified.message, cursors, seconds):
                continue
            others = [each for each in cursors.values() if each is not cursor]
            try:
                with self._transaction():
                    self._deliver(cursor, verified, others)
            except BrokenChainError as error:
                self._stop(cursor, str(error))
                return False
            gap.note_delivery(cursor.sequence, seconds)
            if cursor.sequence >= gap.newest:
                del self._gaps[table][epoch]
            if not self._gaps[table]:
                del self._gaps[table]
            return True
        return False

    def _awaits_last_epoch(
        self, table: str, event: Event, cursors: dict[str, Cursor], seconds: float
    ) -> bool:
        """A restored table's events wait for those that its backup held."""
        if not (isinstance(event.payload, Started) and (last := event.payload.continues)):
            return False
        cursor = cursors.get(last.epoch, Cursor(table, last.epoch))
        if cursor.standing == "abandoned" or cursor.sequence >= int(last.sequence):
            return False
        if last.epoch not in cursors and _joined_late(cursors):
            return False
        self._expect(table, last.epoch, int(last.sequence), seconds)
        return True

    def _deliver(self, cursor: Cursor, verified: Verified[Event], others: list[Cursor]) -> None:
        event = verified.message
        was_open = event.subject if cursor.standing == "joining" else cursor.open_hand
        if not any(each.has_missed_hands for each in (cursor, *others)):
            check_was_opened(cursor.table, event, self._cursors.hands)
        follow(cursor, event, self._cursors.hands)
        if isinstance(event.payload, HandOpened):
            cursor.standing = "current"
        self._cursors.advance(cursor, verified.hash)
        for old in others:
            if event.number == 1 and old.standing != "replaced":
                old.standing = "abandoned" if old.standing == "abandoned" else "replaced"
                self._cursors.save(old)
                # A hand whose void is about to come must not have its wagers returned twice.
                left = None if old.open_hand == event.data.get("voids") else old.open_hand
                self._handle(Replaced(cursor.table, old.epoch, cursor.epoch, left))
        if event.type == HandResult.TYPE and event.subject != was_open:
            opener = next((old for old in others if old.open_hand == event.subject), None)
            if not opener:
                self._handle(Overruled(cursor.table, event, verified.canonical))
                return
            opener.open_hand = None
            self._cursors.save(opener)
        self._handle(Delivered(cursor.table, event, verified.canonical))

    def _stop(self, cursor: Cursor, reason: str) -> None:
        self._gaps.pop(cursor.table, None)
        cursor.standing, cursor.fork = "forked", reason
        with self._transaction():
            self._cursors.save(cursor)
            self._handle(Forked(cursor.table, reason))
        self._forks[cursor.table] = reason

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._database.execute("BEGIN IMMEDIATE")
        with self._database:
            yield


def _joined_late(cursors: dict[str, Cursor]) -> bool:
    return any(cursor.joined_late for cursor in cursors.values())
