"""A clock that moves only when it is told to."""

from datetime import UTC, datetime, timedelta

FIRST_DAY = datetime(2026, 1, 1, tzinfo=UTC)


class SimulatedClock:
    def __init__(self, date: datetime = FIRST_DAY, seconds: float = 0) -> None:
        self.date, self._seconds = date, seconds
        self.is_set = True

    def advance(self, seconds: float) -> None:
        self._seconds += seconds
        self.date += timedelta(seconds=seconds)

    def seconds(self) -> float:
        return self._seconds

    def now(self) -> datetime:
        return self.date

    def is_synchronised(self) -> bool:
        return self.is_set
