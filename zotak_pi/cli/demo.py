"""`zotak demo`."""

import socket
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Annotated

from typer import Option, Typer

from zotak_pi.cli.events import describe_result
from zotak_pi.cli.options import stop_on_signals
from zotak_pi.cli.output import complain, say
from zotak_pi.config.model import Console
from zotak_pi.console import hosting
from zotak_pi.feed.broker import Broker
from zotak_pi.feed.deliveries import Delivered, Delivery
from zotak_pi.feed.payloads import HandResult
from zotak_pi.game.inputs import Button
from zotak_pi.room.watch import Room
from zotak_pi.room.web import web_app
from zotak_pi.sim.demo import SUPERVISOR, Demo, demo_table, demo_venue

app = Typer()

WATCHING_PACE_SECONDS, BRISK_PACE_SECONDS, ROOM_PACE_SECONDS = 1.5, 0.2, 4
USUAL_PORTS = range(8080, 8180)


@app.command()
def demo(
    port: Annotated[
        int | None,
        Option(
            min=0, max=65535, help="The page's port. By default 8080, or the next that is free."
        ),
    ] = None,
    hands: Annotated[int | None, Option(min=1, help="Deal this many hands, and stop.")] = None,
    rfid: Annotated[bool, Option("--rfid", help="Deal tagged cards through the firmware.")] = False,
    tables: Annotated[int, Option(min=1, max=24, help="With more than one, show the room.")] = 1,
) -> None:
    """Watch a simulated table or a room of them, or deal at one. It needs no hardware."""
    stopping, port = stop_on_signals(threading.Event()), _usual_port() if port is None else port
    names = [f"demo-{number:02}" for number in range(1, tables + 1)] if tables > 1 else ["demo"]
    with ExitStack() as opened:
        venue = opened.enter_context(demo_venue())
        # Reading a board takes most of a table's time, so only the first has one.
        demos = [
            opened.enter_context(
                demo_table(
                    venue, name, 0 if tables > 1 else port, rfid=rfid, has_board=name == names[0]
                )
            )
            for name in names
        ]
        keys = {each.config.table: each.daemon.table.recorder.signer.public_key for each in demos}
        database = opened.enter_context(closing(sqlite3.connect(":memory:")))
        show = _printer(hands, stopping, names_tables=tables > 1)
        room = Room(Broker.at(venue.broker_url), database, keys, show, simulated=True)
        say(
            f"{f'{tables} simulated tables are' if tables > 1 else 'A simulated table is'} running."
        )
        say("Ctrl-C stops it.\n")
        if tables > 1:
            address = opened.enter_context(hosting.host(web_app(room), Console(port=port)))
            say(f"  Room        {address}/")
        _introduce(demos[0])
        opened.enter_context(room.subscriber)
        pace = BRISK_PACE_SECONDS if hands else WATCHING_PACE_SECONDS
        for at, each in enumerate(demos):
            opened.enter_context(
                _dealing(each, ROOM_PACE_SECONDS + at / 7 if at else pace, stopping)
            )
        if tables > 1:
            # A slip, so that the room has a table that needs a supervisor.
            last = demos[-1].daemon.table
            while not (last.view.betting_open or stopping.wait(0.1)):
                pass
            last.inbox.report(Button.FLOP)
        while not stopping.is_set():
            room.subscriber.poll()


def _introduce(table: Demo) -> None:
    address = table.daemon.address
    say(f"  Dealer      {address}/dealer      (it deals by itself: Pause, to deal yourself)")
    say(f"  Players     {address}/display")
    say(f"  Supervisor  {address}/supervisor  (name {SUPERVISOR}, secret {table.secret})")
    say(f"  Broker      {table.config.broker.url}\n")
    say("Each hand, as a subscriber receives and verifies it:")


def _printer(
    hands: int | None, stopping: threading.Event, *, names_tables: bool
) -> Callable[[Delivery], None]:
    count = 0

    def show(delivery: Delivery) -> None:
        nonlocal count
        if not isinstance(delivery, Delivered):
            complain(str(delivery))
        elif isinstance(result := delivery.event.payload, HandResult):
            count += result.revision == 1
            table = f"{delivery.table}  " * names_tables
            label = "Hand" if result.revision == 1 else "Corrected hand"
            hand = f"{label} {delivery.event.subject:.8}"
            say(f"{table}{hand} {'resolved: ' * bool(result.burns)}{describe_result(result)}")
            if count == hands:
                stopping.set()

    return show


@contextmanager
def _dealing(table: Demo, pace_seconds: float, stopping: threading.Event) -> Iterator[None]:
    dealer = threading.Thread(
        target=table.dealer.deal, args=[pace_seconds, stopping], name="dealer"
    )
    dealer.start()
    try:
        yield
    finally:
        stopping.set()
        dealer.join()


def _usual_port() -> int:
    """So that pages which were left open find the next demo."""
    for port in USUAL_PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    return 0
