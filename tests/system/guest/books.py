"""The example ledger, with 100 on each of two squares in every hand."""

import sqlite3
from pathlib import Path

from docs.examples.ledger import Ledger
from zotak_pi.feed.broker import Broker
from zotak_pi.feed.deliveries import Delivered
from zotak_pi.feed.signing import read_keys
from zotak_pi.feed.subscriber import Subscriber

ledger = Ledger(sqlite3.connect("/root/books.sqlite"))


def handle(delivery):
    ledger.handle(delivery)
    if isinstance(delivery, Delivered) and (event := delivery.event).type == "zotak.hand.opened":
        for square in ("both_red", "both_black"):
            query = "INSERT INTO wagers VALUES (?1 || ?2, 1, ?2, 100, ?3, 't1', ?1)"
            ledger.database.execute(query, (event.subject, square, event.time.isoformat()))


broker, keys = Broker.at("mqtt://localhost:1883"), read_keys(Path("/root/tables.keys"))
with Subscriber(broker, ledger.database, keys, handle, simulated=True) as subscriber:
    while True:
        subscriber.poll(1)
