"""How other threads reach the table's loop."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from zotak_pi.devices.reports import Report
from zotak_pi.errors import ZotakError

ANSWER_SECONDS = 5

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Call:
    function: Callable[[], Any]
    future: Future[Any]


class Inbox:
    """Nothing is dropped. Devices report only changes, so it grows no faster than people move."""

    def __init__(self) -> None:
        self.reports: deque[Report] = deque()
        self.calls: deque[Call] = deque()
        self._has_news = threading.Event()

    def report(self, report: Report) -> None:
        self.reports.append(report)
        self.wake()

    def call(self, function: Callable[[], Answer]) -> Answer:
        """Run a function on the loop's thread, and wait for its answer."""
        future: Future[Answer] = Future()
        self.calls.append(Call(function, future))
        self.wake()
        try:
            return future.result(ANSWER_SECONDS)
        except TimeoutError:
            if future.cancel():
                raise ZotakError("the table did not answer, and did nothing: try again") from None
            return future.result()

    def wake(self) -> None:
        self._has_news.set()

    def wait(self, seconds: float) -> None:
        self._has_news.wait(seconds)
        self._has_news.clear()
