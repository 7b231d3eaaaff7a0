"""An example ledger that pays every wager exactly once. Run it with --help.

Type a bet as `TABLE SEAT SQUARE STAKE`, such as `t1 3 both_red 500`.

The subscriber calls `handle` inside the transaction that moves its cursor. So a crash undoes
both the payment and the move, and the event is fetched again.
"""

import argparse
import secrets
import sqlite3
import sys
import threading
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from zotak_pi.errors import ZotakError
from zotak_pi.feed.broker import Broker
from zotak_pi.feed.deliveries import Delivered, Delivery, Replaced
from zotak_pi.feed.messages import Status
from zotak_pi.feed.payloads import BetsClosed, HandOpened, HandResult, Limits
from zotak_pi.feed.settlement import Wager, settle
from zotak_pi.feed.signing import read_keys
from zotak_pi.feed.subscriber import Subscriber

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
        if not (heartbeat.clock_synchronised or heartbeat.simulated):
            raise NoBetsError("the table's clock cannot tell which wagers are late")
        row = (wager.id, wager.seat, wager.square, wager.stake, wager.placed_at.isoformat())
        # One statement, so that the hand cannot be paid between the check and the bet.
        query = """INSERT INTO wagers SELECT ?, ?, ?, ?, ?, table_id, hand FROM hands
            WHERE table_id = ? AND hand = ? AND is_open"""
        is_open = heartbeat.betting_open and heartbeat.hand == hand
        with self.database:
            if not (is_open and self.database.execute(query, (*row, table, hand)).rowcount):
                raise NoBetsError("betting is closed")

    def handle(self, delivery: Delivery) -> None:
        match delivery:
            case Delivered(table, event) if event.subject:
                self._take(table, event.subject, event.payload)
            case Replaced(table, open_hand=str(hand)):
                # Should a result come after all, it is paid as a difference from this.
                self._close(table, hand)
                for wager in self._wagers(table, hand):
                    self._pay(wager, 0, wager.stake)
                    self.alert(f"check wager {wager.id}: its hand may have been played out")
            case Delivered():
                pass
            case _:
                self.alert(str(delivery))

    def alert(self, trouble: str) -> None:
        print(trouble, file=sys.stderr)

    def announce(self, wager: Wager, amount: int) -> None:
        """A real ledger would credit the player's account here, in the same transaction."""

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
                        self.alert(f"check wager {payout.wager.id}: {payload.irregularities}")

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
            row = (wager.id, revision, due - (paid or 0))
            self.database.execute("INSERT INTO payments VALUES (?, ?, ?)", row)
            self.announce(wager, row[-1])


class PrintingLedger(Ledger):
    def announce(self, wager: Wager, amount: int) -> None:
        print(f"seat {wager.seat} is paid {amount} on {wager.square}", flush=True)


def take_bets(path: Path, subscriber: Subscriber) -> None:
    """On a thread of its own, and so with its own connection to the database."""
    ledger = Ledger(sqlite3.connect(path))
    for line in filter(str.strip, sys.stdin):
        try:
            table, seat, square, stake = line.split()
            wager = Wager(secrets.token_hex(8), int(seat), square, int(stake), datetime.now(UTC))
            heartbeat = subscriber.heartbeat(table)
            ledger.place(wager, table, (heartbeat and heartbeat.hand) or "", heartbeat)
            print(f"taken: {line.strip()}", flush=True)
        except (NoBetsError, ValueError) as refusal:
            print(f"refused: {refusal}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--broker", required=True, metavar="URL")
    parser.add_argument("--keys", required=True, type=Path)
    parser.add_argument("--database", default="ledger.sqlite", type=Path)
    parser.add_argument("--username")
    parser.add_argument("--password-file", type=Path)
    parser.add_argument("--ca-file", type=Path)
    parser.add_argument("--simulated", action="store_true")
    parser.add_argument("--from-now", action="store_true")
    given = parser.parse_args()

    broker = Broker.at(given.broker, given.username, given.password_file, given.ca_file)
    ledger, keys = PrintingLedger(sqlite3.connect(given.database)), read_keys(given.keys)
    options = {"simulated": given.simulated, "from_now": given.from_now}
    with Subscriber(broker, ledger.database, keys, ledger.handle, **options) as subscriber:
        threading.Thread(target=take_bets, args=[given.database, subscriber], daemon=True).start()
        print("Following", *keys, flush=True)
        while True:
            subscriber.poll()


if __name__ == "__main__":
    try:
        with suppress(KeyboardInterrupt):
            main()
    except (ZotakError, OSError) as error:
        sys.exit(str(error))
