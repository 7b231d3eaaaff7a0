"""Follows tables through a broker. This is the library that settlement systems use."""

import secrets
import sqlite3
import threading
import time
from collections.abc import Callable
from typing import Self

from zotak_pi.feed.broker import Broker
from zotak_pi.feed.deliveries import Delivery, Trouble
from zotak_pi.feed.follower import Follower
from zotak_pi.feed.heartbeats import STALE_SECONDS
from zotak_pi.feed.link import Acknowledged, Connected, Disconnected, MqttLink, Received
from zotak_pi.feed.messages import Status
from zotak_pi.feed.signing import Keys
from zotak_pi.feed.topics import Topic


class Subscriber:
    """Call `poll` in a loop. It runs `handle` in the transaction that moves the cursor.

    The broker is trusted to keep nothing: whatever is missed is fetched from the table.
    """

    def __init__(
        self,
        broker: Broker,
        database: sqlite3.Connection,
        keys: Keys,
        handle: Callable[[Delivery], None],
        *,
        simulated: bool = False,
    ) -> None:
        self.follower = Follower(database, keys, handle, simulated=simulated)
        self._tables = list(keys)
        self._has_news = threading.Event()
        topics = [topic.of(table) for table in keys for topic in (Topic.EVENTS, Topic.STATUS)]
        client_id = f"zotak-subscriber-{secrets.token_hex(8)}"
        self._link = MqttLink(broker, client_id, topics, self._has_news.set)
        self._fault: str | None = None
        self._silent: set[str] = set()
        self._roll_call_at = float("inf")

    def __enter__(self) -> Self:
        for table in self._tables:
            if fork := self.follower.fork(table):
                self.follower.tell(fork)
        self._link.open()
        return self

    def __exit__(self, *_: object) -> None:
        self._link.close()

    def poll(self, seconds: float = 0.1) -> None:
        """Wait up to this long for messages, and deliver all that is due."""
        self._has_news.wait(seconds)
        self._has_news.clear()
        for news in self._link.news():
            match news:
                case Received(topic, payload, retained, received_at):
                    self.follower.receive(topic, payload, retained=retained, seconds=received_at)
                case Connected():
                    self._fault, self._roll_call_at = None, time.monotonic() + STALE_SECONDS
                case Disconnected(fault):
                    self._roll_call_at = float("inf")
                    self._complain(fault)
                case Acknowledged(_, refusal) if refusal:
                    self._complain(f"publish_denied: {refusal}. Let this login write replay topics")
        now = time.monotonic()
        for topic, request in self.follower.requests(now):
            self._link.publish(topic, request)
        if now >= self._roll_call_at:
            self._call_the_roll(now)

    def heartbeat(self, table: str) -> Status | None:
        """The table's status, or None if it is stale, offline or stopped: then take no bets."""
        return self.follower.heartbeat(table, time.monotonic())

    def _call_the_roll(self, now: float) -> None:
        # A broker grants a forbidden subscription and then sends nothing, so silence is reported.
        silent = {table for table in self._tables if not self.follower.heartbeat(table, now)}
        for table in sorted(silent - self._silent):
            self.follower.tell(
                Trouble(f"no heartbeat from {table}: check it, and this login's access")
            )
        self._silent, self._roll_call_at = silent, now + STALE_SECONDS

    def _complain(self, fault: str) -> None:
        if fault != self._fault:
            self._fault = fault
            self.follower.tell(Trouble(fault))
