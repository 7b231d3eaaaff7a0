"""`zotak replay`."""

import logging
import threading
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option, Typer

from zotak_pi.cli.events import describe_event
from zotak_pi.cli.options import AsJson, stop_on_signals
from zotak_pi.cli.output import complain, say
from zotak_pi.errors import ZotakError
from zotak_pi.feed.broker import Broker
from zotak_pi.feed.link import MqttLink
from zotak_pi.feed.messages import Event
from zotak_pi.feed.topics import Topic, check_table_id
from zotak_pi.game.refusals import RefusedError
from zotak_pi.journal import identity
from zotak_pi.journal.writer import Journal
from zotak_pi.sim.player import Player
from zotak_pi.sim.scenario import Draw, read_scenario
from zotak_pi.table.recorder import mint
from zotak_pi.table.settings import Settings

app = Typer()

DEFAULT_TABLE = "table-1"


@app.command()
def replay(
    scenario: Annotated[Path, Argument(help="A text file with one step on each line.")],
    broker: Annotated[
        str | None, Option(metavar="URL", help="Publish to mqtt://HOST:PORT.")
    ] = None,
    table: Annotated[str | None, Option(metavar="ID", help=f"By default, {DEFAULT_TABLE}.")] = None,
    state: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the journal and key here.")
    ] = None,
    stay: Annotated[bool, Option("--stay", help="Go on serving the feed until stopped.")] = False,
    patience: Annotated[
        float,
        Option(
            min=0, metavar="SECONDS", help="Give up on a broker that takes nothing for this long."
        ),
    ] = 30,
    as_json: AsJson = False,
) -> None:
    """Play a scenario through a simulated table, and print its public events."""
    if stay and not broker:
        raise ZotakError("--stay serves the feed, so it needs --broker")
    steps = read_scenario(scenario)
    if table is None and state and (state / identity.FILE_NAME).exists():
        table = identity.read_identity(state).table
    table = check_table_id(DEFAULT_TABLE if table is None else table)
    logging.disable(logging.WARNING)
    has_news, stopping = threading.Event(), stop_on_signals(threading.Event())
    topics = [Topic.REPLAY.of(table), Topic.STATUS.of(table)]
    link = (
        MqttLink(Broker.at(broker), f"zotak-{table}-{mint()[:8]}", topics, has_news.set)
        if broker
        else None
    )

    with ExitStack() as opened:
        folder = state or Path(opened.enter_context(TemporaryDirectory(prefix="zotak-replay-")))
        settings = Settings(has_shoe=any(isinstance(step, Draw) for _, step in steps))
        player = Player(partial(Journal, folder, table, simulated=True), settings)
        opened.callback(player.close)
        printed = _print_events(player, player.first_position, as_json=as_json)
        for number, step in steps:
            if stopping.is_set():
                raise ZotakError(f"stopped before line {number}")
            try:
                player.play(step)
            except RefusedError as refusal:
                complain(f"line {number} was refused: {refusal}")
            printed = _print_events(player, printed, as_json=as_json)
        if link:
            link.open(player.table.connect(link).will)
            opened.callback(link.close)
            opened.callback(player.table.say_goodbye, 2)
            _serve(player, has_news, stopping, None if stay else patience)


def _print_events(player: Player, after: int, *, as_json: bool) -> int:
    journal = player.table.journal
    for _, body in journal.events_after(after, journal.newest - after):
        print(body.decode()) if as_json else say(describe_event(Event.model_validate_json(body)))
    return journal.newest


def _serve(
    player: Player, has_news: threading.Event, stopping: threading.Event, patience: float | None
) -> None:
    """Run the feed in real time: for ever, or with `patience` until all is delivered."""
    publisher = player.table.publisher
    assert publisher
    stepped_at = progressed_at = time.monotonic()
    backlog, fault = publisher.backlog, None
    while not stopping.is_set() and (patience is None or publisher.backlog):
        has_news.wait(0.05)
        has_news.clear()
        now = time.monotonic()
        player.clock.advance(now - stepped_at)
        stepped_at = now
        publisher.step(player.clock.seconds())
        if publisher.fault and publisher.fault != fault:
            complain(publisher.fault)
        fault = publisher.fault
        if publisher.backlog != backlog:
            backlog, progressed_at = publisher.backlog, now
        is_hopeless = fault and fault.startswith(("publish_denied", "bad_"))
        if patience is not None and (is_hopeless or now - progressed_at > patience):
            break
    if patience is not None and publisher.backlog:
        raise ZotakError(f"{publisher.backlog} events were not delivered: check the broker")
