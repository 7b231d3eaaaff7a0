"""The stretch of time that a report covers, in the machine's own time zone."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Self

from zotak_pi.clock import timestamp
from zotak_pi.errors import ZotakError


@dataclass(frozen=True)
class Period:
    since: datetime | None
    until: datetime | None

    @classmethod
    def of(cls, since: str | None, until: str | None, day: str | None) -> Self:
        if day and (since or until):
            raise ZotakError("give --day alone, or else --since and --until")
        period = cls(*_whole_day(day)) if day else cls(_moment(since), _moment(until))
        if period.since and period.until and period.since >= period.until:
            raise ZotakError("--since must be before --until")
        return period

    def holds(self, moment: str) -> bool:
        """For a time as the journal writes it."""
        has_begun = not self.since or timestamp(self.since) <= moment
        return has_begun and (not self.until or moment < timestamp(self.until))

    def __str__(self) -> str:
        since = in_words(self.since) if self.since else "its first hand"
        return f"from {since} until {in_words(self.until) if self.until else 'now'}"


def in_words(moment: datetime) -> str:
    local = moment.astimezone()
    offset = local.isoformat(timespec="minutes")[16:]
    return f"{local:%Y-%m-%d %H:%M} (UTC{offset})"


def _whole_day(text: str) -> tuple[datetime, datetime]:
    """A day on which the clocks change is not 24 hours long."""
    try:
        day = date.fromisoformat(text.strip())
        since, until = (datetime.combine(day + timedelta(days), time()) for days in (0, 1))
        return since.astimezone(), until.astimezone()
    except (ValueError, OverflowError):
        raise ZotakError(f"{text!r} is not a day: write it like 2026-03-01") from None


def _moment(text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text.strip().upper()).astimezone() if text else None
    except (ValueError, OverflowError):
        raise ZotakError(
            f"{text!r} is not a time: write it like 2026-03-01 or 2026-03-01T18:00"
        ) from None
