"""`zotak key` and `zotak subscribe`."""

import os
import sqlite3
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

from typer import Exit, Option, Typer

from zotak_pi.cli.events import describe_event
from zotak_pi.cli.options import DEFAULT_STATE, AsJson, State, stop_on_signals
from zotak_pi.cli.output import complain, say
from zotak_pi.errors import ZotakError
from zotak_pi.feed.broker import Broker
from zotak_pi.feed.deliveries import Delivered, Delivery
from zotak_pi.feed.signing import read_keys
from zotak_pi.feed.subscriber import Subscriber
from zotak_pi.journal.checks import checked_identity
from zotak_pi.journal.database import lock

app = Typer()

File = Annotated[Path | None, Option(metavar="FILE")]


@app.command()
def key(state: State = DEFAULT_STATE) -> None:
    """Print the table's line for a keys file."""
    say(checked_identity(state).signer().keys_line)


@app.command()
def subscribe(
    broker: Annotated[str, Option(metavar="URL", help="mqtt://HOST:PORT, or mqtts:// for TLS.")],
    state: Annotated[Path, Option(metavar="DIR", help="Where this subscriber keeps its place.")],
    keys: Annotated[Path, Option(metavar="FILE", help="A line from `zotak key` for each table.")],
    simulated: Annotated[bool, Option("--simulated", help="Take simulated tables too.")] = False,
    username: Annotated[str | None, Option(help="The login at the broker.")] = None,
    password_file: File = None,
    ca_file: File = None,
    certificate_file: File = None,
    abandon_fork: Annotated[
        str | None,
        Option(metavar="TABLE", help="Follow a stopped table again, from its next epoch."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print every listed table's verified events, in order and once each, until stopped."""
    tables = read_keys(keys)
    place = Broker.at(
        broker,
        username=username,
        password_file=password_file,
        ca_file=ca_file,
        certificate_file=certificate_file,
    )
    stopping = stop_on_signals(threading.Event())
    complaints: set[str] = set()

    def show(delivery: Delivery) -> None:
        if isinstance(delivery, Delivered):
            complaints.clear()
            if as_json:
                print(delivery.canonical.decode())
            else:
                say(f"{delivery.table}  {describe_event(delivery.event)}")
        elif str(delivery) not in complaints:
            complaints.add(str(delivery))
            complain(str(delivery))

    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as opened:
        opened.callback(os.close, lock(state))
        try:
            database = opened.enter_context(closing(sqlite3.connect(state / "subscriber.sqlite")))
            database.execute("PRAGMA journal_mode = WAL")
            # Printed lines do not outlive a power cut either, so there is nothing to gain by FULL.
            database.execute("PRAGMA synchronous = NORMAL")
            subscriber = Subscriber(place, database, tables, show, simulated=simulated)
            if abandon_fork:
                subscriber.follower.abandon_fork(abandon_fork)
            with subscriber:
                while not stopping.is_set():
                    subscriber.poll()
        except sqlite3.Error as error:
            raise ZotakError(
                f"the subscriber's state in {state} fails ({error}): check the disk"
            ) from None
        raise Exit(any(map(subscriber.follower.fork, tables)))
