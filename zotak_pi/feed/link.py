"""A link to the broker that keeps itself up, and says why when it cannot."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence

from zotak_pi.feed.broker import Broker
from zotak_pi.feed.connection import Connection, Receipt, Terms
from zotak_pi.feed.news import Disconnected, News, Received

RETRY_SECONDS = (0.1, 0.1, 0.2, 0.5, 1, 2)
MOST_UNREAD = 5000
"""Further messages are dropped until these are read. A subscriber then asks for them again."""

Will = Callable[[], tuple[str, bytes]]


class MqttLink:
    """One thread owns it, and calls both `publish` and `news`."""

    def __init__(
        self, broker: Broker, client_id: str, topics: Sequence[str], wake: Callable[[], None]
    ) -> None:
        self._broker, self._client_id, self._topics, self._wake = broker, client_id, topics, wake
        self._news: deque[News | Receipt] = deque()
        self._terms = Terms()
        self._connection: Connection | None = None
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    @property
    def is_running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def open(self, will: Will | None = None) -> None:
        self._thread = threading.Thread(target=self._keep_up, args=[will], name="mqtt", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self.reconnect()
        if self._thread:
            self._thread.join(timeout=1)

    def follow(self, topics: Sequence[str]) -> None:
        """Subscribe to these in place of the others."""
        if set(topics) != set(self._topics):
            self._topics = topics
            self.reconnect()

    def publish(self, topic: str, payload: bytes, *, retain: bool = False) -> Hashable:
        if not (connection := self._connection):
            return object()  # Never acknowledged: news of the disconnection is on its way.
        return connection.send(topic, payload, retain=retain)

    def news(self) -> Iterator[News]:
        for _ in range(len(self._news)):
            news = self._news.popleft()
            yield news.connection.settle(news) if isinstance(news, Receipt) else news

    def reconnect(self) -> None:
        if connection := self._connection:
            connection.has_ended.set()

    def _tell(self, news: News | Receipt) -> None:
        if not isinstance(news, Received) or len(self._news) < MOST_UNREAD:
            self._news.append(news)
            self._wake()

    def _keep_up(self, will: Will | None) -> None:
        failures = 0
        while not self._closing.is_set():
            started, topics = time.monotonic(), self._topics
            fault = self._one_connection(topics, will)
            if topics is self._topics:
                self._tell(Disconnected(fault))
            has_lasted = time.monotonic() - started > RETRY_SECONDS[-1]
            failures = 0 if has_lasted else min(failures + 1, len(RETRY_SECONDS) - 1)
            self._closing.wait(RETRY_SECONDS[failures])

    def _one_connection(self, topics: Sequence[str], will: Will | None) -> str:
        try:
            # A new one each time, since paho would resend its whole queue at once.
            connection = Connection(self._broker, self._client_id, topics, self._terms, self._tell)
            self._connection = connection
            if self._closing.is_set() or topics is not self._topics:
                connection.has_ended.set()
            return connection.run(will() if will else None, self._closing.is_set)
        except Exception as error:  # Whatever it is, the feed must not end for good.
            return f"link_failed: {error!r:.200}. If it goes on, report it"
        finally:
            self._connection = None
