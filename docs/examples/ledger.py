"""An example ledger that pays every wager exactly once.

    ledger = Ledger(sqlite3.connect("ledger.sqlite"))
    with Subscriber(broker, ledger.database, keys, ledger.handle) as subscriber:
        while True:
            subscriber.poll()
            ...  # for each new bet: ledger.place(wager, table, hand, subscriber.heartbeat(table))

The subscriber calls `handle` inside the transaction that moves its cursor. So a crash undoes
both the payment and the move, and the event is fetched again.
"""

import sqlite3
from datetime import datetime

from zotak_pi.feed.deliveries import Delivered, Delivery, Replaced
from zotak_pi.feed.messages import Status
from zotak_pi.feed.payloads import BetsClosed, HandOpened, HandResult, Limits
from zotak_pi.feed.settlement import Wager, settle

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
CREATE TABLE IF NOT EXISTS hands (
    table_id TEXT, hand TEXT, limits TEXT, is_open INTEGER, PRIMARY KEY (table_id, hand));
CREATE TABLE IF NOT EXISTS wagers (
    id TEXT PRIMARY KEY, seat INTEGER, square TEXT, stake INTEGER, placed_at TEXT,
    table_id TEXT, hand TEXT);
CREATE INDEX IF NOT EXISTS wagers_of_hand ON wagers (hand);
CREATE TABLE IF NOT EXISTS payments (wager TEXT, revision INTEGER, amount INTEGER);
CREATE INDEX IF NOT EXISTS payments_of_wager ON payments (wager);
"""


class NoBetsError(Exception):
    pass


class Ledger:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        database.executescript(SCHEMA)

    def place(self, wager: Wager, table: str, hand: str, heartbeat: Status | None) -> None:
        if not heartbeat:
            raise NoBetsError("the table's heartbeat is stale")
        if not heartbeat.clock_synchronised:
            raise NoBetsError("the table's clock cannot tell which wagers are late")
        query = "SELECT 1 FROM hands WHERE table_id = ? AND hand = ? AND is_open"
        is_open = self.database.execute(query, (table, hand)).fetchone()
        if not (is_open and heartbeat.betting_open and heartbeat.hand == hand):
            raise NoBetsError("betting is closed")
        row = (wager.id, wager.seat, wager.square, wager.stake, wager.placed_at.isoformat())
        with self.database:
            query = "INSERT INTO wagers VALUES (?, ?, ?, ?, ?, ?, ?)"
            self.database.execute(query, (*row, table, hand))

    def handle(self, delivery: Delivery) -> None:
        match delivery:
            case Delivered(table, event) if event.subject:
                self._take(table, event.subject, event.payload)
            case Replaced(table, open_hand=str(hand)):
                # Should a result come after all, it is paid as a difference from this.
                self._close(table, hand)
                for wager in self._wagers(table, hand):
                    self._pay(wager, 0, wager.stake)
            case Delivered():
                pass
            case _:
                self.alert(str(delivery))

    def alert(self, trouble: str) -> None:
        print(trouble)

    def _take(self, table: str, hand: str, payload: object) -> None:
        match payload:
            case HandOpened(limits=limits):
                row = (table, hand, limits.model_dump_json() if limits else None)
                self.database.execute("INSERT INTO hands VALUES (?, ?, ?, 1)", row)
            case BetsClosed():
                self._close(table, hand)
            case HandResult():  # A correction is a result too.
                limits = self._close(table, hand)
                for payout in settle(payload, self._wagers(table, hand), limits):
                    self._pay(payout.wager, payload.revision, payout.amount)
                    if payout.needs_review:
                        self.alert(f"check that wager {payout.wager.id} was placed before Deal")

    def _close(self, table: str, hand: str) -> Limits | None:
        query = "UPDATE hands SET is_open = 0 WHERE table_id = ? AND hand = ? RETURNING limits"
        rows = self.database.execute(query, (table, hand)).fetchall()
        return Limits.model_validate_json(rows[0][0]) if rows and rows[0][0] else None

    def _wagers(self, table: str, hand: str) -> list[Wager]:
        query = "SELECT * FROM wagers WHERE table_id = ? AND hand = ?"
        return [
            Wager(name, seat, square, stake, datetime.fromisoformat(placed_at))
            for name, seat, square, stake, placed_at, *_ in self.database.execute(
                query, (table, hand)
            )
        ]

    def _pay(self, wager: Wager, revision: int, due: int) -> None:
        """Pay the difference between what is now due and what has been paid."""
        query = "SELECT sum(amount), max(revision) FROM payments WHERE wager = ?"
        paid, standing = self.database.execute(query, (wager.id,)).fetchone()
        # A table restored from a backup can number a new correction as it did one that it lost.
        if revision < (standing or 0):
            self.alert(f"wager {wager.id} is already paid at a higher revision than {revision}")
        else:
            self.database.execute(
                "INSERT INTO payments VALUES (?, ?, ?)", (wager.id, revision, due - (paid or 0))
            )
