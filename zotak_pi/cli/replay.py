"""`zotak replay`."""

import logging
import threading
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option, Typer

from zotak_pi.cli.brokers import CaFile, CertificateFile, PasswordFile, Username
from zotak_pi.cli.events import describe_event
from zotak_pi.cli.options import AsJson, stop_on_signals
from zotak_pi.cli.output import complain, say
from zotak_pi.errors import ZotakError
from zotak_pi.feed.broker import Broker
from zotak_pi.feed.messages import Event
from zotak_pi.feed.topics import check_table_id
from zotak_pi.game.refusals import RefusedError
from zotak_pi.journal import identity
from zotak_pi.journal.writer import Journal
from zotak_pi.sim.player import Player
from zotak_pi.sim.scenario import read_scenario, settings_for
from zotak_pi.sim.serving import serve_feed
from zotak_pi.vision.templates.storage import load_learnt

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
    username: Username = None,
    password_file: PasswordFile = None,
    ca_file: CaFile = None,
    certificate_file: CertificateFile = None,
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
    stopping = stop_on_signals(threading.Event())
    place = broker and Broker.at(broker, username, password_file, ca_file, certificate_file)
    settings = settings_for([step for _, step in steps])
    if state:
        settings = replace(settings, learnt_decks=load_learnt(state).digests())

    with ExitStack() as opened:
        folder = state or Path(opened.enter_context(TemporaryDirectory(prefix="zotak-replay-")))
        open_journal = partial(Journal, folder, table, simulated=True, is_durable=bool(state))
        player = Player(open_journal, settings)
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
        if place:
            serve_feed(player, place, stopping, None if stay else patience, complain)


def _print_events(player: Player, after: int, *, as_json: bool) -> int:
    journal = player.table.journal
    for *_, body in journal.events_after(after, journal.newest - after):
        print(body.decode()) if as_json else say(describe_event(Event.model_validate_json(body)))
    return journal.newest
