"""A clock that moves only when it is told to."""

from datetime import UTC, datetime, timedelta

FIRST_DAY = datetime(2026, 1, 1, tzinfo=UTC)


class SimulatedClock:
    def __init__(self, start: datetime = FIRST_DAY) -> None:
        self.start = start
        self._elapsed = 0.0

    def advance(self, seconds: float) -> None:
        self._elapsed += seconds

    def seconds(self) -> float:
        return self._elapsed

    def now(self) -> datetime:
        return self.start + timedelta(seconds=self._elapsed)

    def is_synchronised(self) -> bool:
        return True
