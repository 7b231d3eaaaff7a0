"""How other threads reach the table's loop."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from typing import Any, NamedTuple, TypeVar

from zotak_pi.clock import Clock
from zotak_pi.errors import ZotakError
from zotak_pi.game.inputs import Button, Input, Moment, Order, Report

ANSWER_SECONDS = 5
DEALER, TABLE = "dealer", "table"

Answer = TypeVar("Answer")


class Waiting(NamedTuple):
    input: Input
    answer: Future[None] | None = None
    """For an order, whose supervisor waits to hear whether it was done."""


class Call(NamedTuple):
    function: Callable[[], Any]
    answer: Future[Any]


class Inbox:
    """Nothing is dropped. Devices report only changes, so it grows no faster than people move."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.inputs: deque[Waiting] = deque()
        self.calls: deque[Call] = deque()
        self._has_news = threading.Event()

    def now(self) -> Moment:
        clock = self.clock
        seconds, time = clock.seconds(), clock.now().timestamp()
        return Moment(round(seconds, 3), round(time, 3), clock.is_synchronised())

    def report(self, what: Report | Button) -> None:
        """It is timed now, however long it may wait for the loop or the disk."""
        source = what.place if isinstance(what, Report) else DEALER
        self.inputs.append(Waiting(Input(self.now(), source, what)))
        self.wake()

    def order(self, order: Order, supervisor: str) -> Future[None]:
        answer: Future[None] = Future()
        self.inputs.append(Waiting(Input(self.now(), supervisor, order), answer))
        self.wake()
        return answer

    def call(self, function: Callable[[], Answer]) -> Answer:
        """Run a function on the loop's thread, and wait for its answer."""
        answer: Future[Answer] = Future()
        self.calls.append(Call(function, answer))
        self.wake()
        return await_answer(answer)

    def wake(self) -> None:
        self._has_news.set()

    def wait(self, seconds: float) -> None:
        self._has_news.wait(seconds)
        self._has_news.clear()


def await_answer(answer: Future[Answer]) -> Answer:
    try:
        return answer.result(ANSWER_SECONDS)
    except TimeoutError:
        if answer.cancel():
            raise ZotakError("the table did not answer, and did nothing: try again") from None
        return answer.result()
    except CancelledError:
        raise ZotakError("it was withdrawn, and nothing was done") from None
