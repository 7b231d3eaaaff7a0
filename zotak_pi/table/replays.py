"""The replay requests that a table has yet to answer. Anyone on the broker can send one."""

from collections import deque
from typing import Protocol

from pydantic import ValidationError

from zotak_pi.feed.messages import LARGEST_REPLAY, ReplayRequest

MOST_WAITING = 16
"""Further requests are dropped. A subscriber asks again."""
REQUESTS_A_SECOND = 20
LARGEST_REQUEST_BYTES = 1024


class Archive(Protocol):
    def events_from(self, epoch: str, first: int, count: int) -> list[bytes]: ...


class Replays:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._waiting: deque[ReplayRequest] = deque()
        self._batch: deque[bytes] = deque()
        self._next_batch_at = 0.0

    def ask(self, payload: bytes) -> None:
        if len(payload) > LARGEST_REQUEST_BYTES or len(self._waiting) >= MOST_WAITING:
            return
        try:
            request = ReplayRequest.model_validate_json(payload)
        except ValidationError:
            return
        if request not in self._waiting:
            self._waiting.append(request)

    def next_event(self, seconds: float) -> bytes | None:
        if not self._batch and self._waiting and seconds >= self._next_batch_at:
            request = self._waiting.popleft()
            count = min(request.count, LARGEST_REPLAY)
            self._batch.extend(self._archive.events_from(request.epoch, request.first, count))
            self._next_batch_at = seconds + 1 / REQUESTS_A_SECOND
        return self._batch.popleft() if self._batch else None
