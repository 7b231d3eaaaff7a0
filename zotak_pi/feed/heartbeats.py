"""Which tables are alive, as a subscriber can tell."""

from zotak_pi.feed.messages import HEARTBEAT_SECONDS, Status

STALE_SECONDS = 3 * HEARTBEAT_SECONDS


class Heartbeats:
    def __init__(self) -> None:
        self._newest: dict[tuple[str, str], tuple[int, int]] = {}
        self._live: dict[str, tuple[Status, float]] = {}

    def hear(self, table: str, status: Status, *, retained: bool, seconds: float) -> None:
        if not status.online:
            # The will of an earlier run can arrive late.
            if table in self._live and self._live[table][0].run == status.run:
                del self._live[table]
            return
        # Anyone can publish an old heartbeat again, so only a newer one shows that the table lives.
        place = (status.number, status.beat)
        if place > self._newest.get((table, status.epoch), (0, 0)):
            self._newest[table, status.epoch] = place
            if not retained:
                self._live[table] = status, seconds

    def fresh(self, table: str, seconds: float) -> Status | None:
        status, heard_at = self._live.get(table, (None, 0))
        return status if seconds - heard_at <= STALE_SECONDS else None
