"""`zotak demo`."""

import socket
import sqlite3
import threading
from contextlib import closing, suppress
from typing import Annotated

from typer import Option, Typer

from zotak_pi.cli.events import describe_result
from zotak_pi.cli.options import stop_on_signals
from zotak_pi.cli.output import complain, say
from zotak_pi.feed.deliveries import Delivered, Delivery
from zotak_pi.feed.payloads import HandResult
from zotak_pi.feed.subscriber import Subscriber
from zotak_pi.sim.demo import SUPERVISOR, TABLE, demo_table

app = Typer()

WATCHING_PACE_SECONDS, BRISK_PACE_SECONDS = 1.5, 0.2
USUAL_PORTS = range(8080, 8100)


@app.command()
def demo(
    port: Annotated[
        int | None,
        Option(
            min=0, max=65535, help="The pages' port. By default 8080, or the next that is free."
        ),
    ] = None,
    hands: Annotated[int | None, Option(min=1, help="Deal this many hands, and stop.")] = None,
    rfid: Annotated[bool, Option("--rfid", help="Deal tagged cards through the firmware.")] = False,
) -> None:
    """Watch a simulated table, or deal at it. It needs no hardware."""
    stopping = stop_on_signals(threading.Event())
    results: list[HandResult] = []

    def show(delivery: Delivery) -> None:
        if not isinstance(delivery, Delivered):
            complain(str(delivery))
        elif isinstance(result := delivery.event.payload, HandResult):
            results.extend([result] if result.revision == 1 else [])
            label = "Hand" if result.revision == 1 else "Corrected hand"
            outcome = "resolved: " if result.burns else ""
            say(f"{label} {(delivery.event.subject or '')[:8]} {outcome}{describe_result(result)}")
            if len(results) == hands:
                stopping.set()

    with (
        demo_table(_usual_port() if port is None else port, rfid=rfid) as table,
        closing(sqlite3.connect(":memory:")) as cursors,
    ):
        address = table.daemon.address
        say("A simulated table is running. Ctrl-C stops it.\n")
        say(f"  Dealer      {address}/dealer      (it deals by itself: Pause, to deal yourself)")
        say(f"  Players     {address}/display")
        say(f"  Supervisor  {address}/supervisor  (name {SUPERVISOR}, secret {table.secret})")
        say(f"  Broker      {table.config.broker.url}\n")
        say("Each hand, as a subscriber receives and verifies it:")
        pace = BRISK_PACE_SECONDS if hands else WATCHING_PACE_SECONDS
        dealer = threading.Thread(target=table.dealer.deal, args=[pace, stopping], name="dealer")
        keys = {TABLE: table.daemon.table.recorder.signer.public_key}
        with Subscriber(
            table.config.broker.broker(), cursors, keys, show, simulated=True
        ) as subscriber:
            dealer.start()
            try:
                while not stopping.is_set():
                    subscriber.poll()
            finally:
                stopping.set()
                dealer.join()


def _usual_port() -> int:
    """So that pages which were left open find the next demo."""
    for port in USUAL_PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    return 0
