"""The events that a subscriber knows it lacks, and when to ask for them."""

from zotak_pi.feed.messages import LARGEST_REPLAY, Event, ReplayRequest
from zotak_pi.feed.signing import Verified

GRACE_SECONDS = 0.2
"""What seems lost may only be late."""
RETRY_SECONDS = (1, 1, 2, 2, 4, 8)


class Gap:
    """What lies beyond the cursor of one epoch."""

    def __init__(self, epoch: str, seconds: float) -> None:
        self.newest = 0
        self.early: dict[int, Verified[Event]] = {}
        self.ask_at = seconds + GRACE_SECONDS
        self._epoch, self._asked_through, self._tries = epoch, 0, 0

    def request(self, first: int, seconds: float) -> ReplayRequest:
        count = min(min(self.early, default=self.newest + 1) - first, LARGEST_REPLAY)
        self._asked_through = first + count - 1
        self.ask_at = seconds + RETRY_SECONDS[min(self._tries, len(RETRY_SECONDS) - 1)]
        self._tries += 1
        return ReplayRequest(epoch=self._epoch, first=first, count=count)

    def note_delivery(self, number: int, seconds: float) -> None:
        del self.early[number]
        self._tries = 0
        if self._asked_through:
            is_answered = number >= self._asked_through
            self.ask_at = seconds if is_answered else seconds + RETRY_SECONDS[0]
