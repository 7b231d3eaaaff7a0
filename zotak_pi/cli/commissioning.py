"""`zotak init`, `doctor`, `backup` and `restore`."""

from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

from zotak_pi.cli.options import DEFAULT_CONFIG, DEFAULT_STATE, AsJson, ConfigFile, State
from zotak_pi.cli.output import say, say_json
from zotak_pi.config.loading import load_config, parse_config
from zotak_pi.config.starter import starter_text
from zotak_pi.daemon import backups, restores
from zotak_pi.daemon.doctor import Diagnosis, diagnose
from zotak_pi.errors import ZotakError
from zotak_pi.files import write_privately
from zotak_pi.journal.identity import claim_identity

app = Typer()


@app.command()
def init(
    table: Annotated[
        str | None, Option(metavar="ID", help="The table's id, such as pit1-t4.")
    ] = None,
    broker: Annotated[
        str | None, Option(metavar="URL", help="mqtts://HOST:PORT, or mqtt:// without TLS.")
    ] = None,
    sensor: Annotated[
        Literal["ribbon", "usb", "bridge", "pn532", "video", "staged"] | None,
        Option(help="What reads the boxes. By default ribbon, or staged cards if it is simulated."),
    ] = None,
    simulated: Annotated[
        bool, Option("--simulated", help="A practice table, with mock pins.")
    ] = False,
    config: ConfigFile = DEFAULT_CONFIG,
    state: State = DEFAULT_STATE,
) -> None:
    """Write a commented configuration, and make the table's key."""
    if config.exists():
        raise ZotakError(f"{config} already exists: edit it, or move it away first")
    if simulated:
        table, broker = table or "practice", broker or "mqtt://localhost:1883"
    if not (table and broker):
        raise ZotakError("a real table needs --table and --broker: the integrator has both")
    sensor = sensor or ("staged" if simulated else "ribbon")
    if "." in table:
        raise ZotakError("some brokers turn a dot in a topic into a slash: use a hyphen in the id")
    text = starter_text(table, state.absolute(), broker, sensor, simulated=simulated)
    parse_config(text, config)
    config.parent.mkdir(parents=True, exist_ok=True)
    identity = claim_identity(state, table, simulated=simulated)
    write_privately(config, text.encode())
    say(f"Wrote {config}. Edit it, and then run `zotak doctor`. Settlement needs this line:")
    say("\n".join(identity.keys_lines()))


@app.command()
def doctor(config: ConfigFile = DEFAULT_CONFIG, as_json: AsJson = False) -> None:
    """Check every part of a table, and give the fix for each failure. Safe during a hand."""
    configuration, has_failed = load_config(config), False
    for each in chain(
        [Diagnosis("configuration", passed=True, detail=str(config))], diagnose(configuration)
    ):
        has_failed |= not each.passed
        say_json(asdict(each)) if as_json else say(
            f"{'ok' if each.passed else 'FAIL':4}  {each.check:17}  {each.detail}"
        )
    raise Exit(has_failed)


@app.command()
def backup(
    file: Annotated[Path, Argument(help="The ZIP file to make.")],
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Save the table's key, configuration, calibration, decks, accounts and history."""
    backups.back_up(config, file)
    say(f"Wrote {file}. It holds the table's private key and tags, so guard it.")


@app.command()
def restore(
    file: Annotated[Path, Argument(help="A backup.")],
    events: Annotated[
        Path | None, Option(metavar="FILE", help="The room's export, for what came after it.")
    ] = None,
    rotate: Annotated[bool, Option("--rotate", help="Retire its key, as after a theft.")] = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Make this machine the table that a backup holds. The old one must never run again."""
    restored = restores.restore(file, config, events, rotate=rotate)
    table, hand = restored.config, restored.open_hand
    say(f"Restored {table.table} to {table.state}. It starts a new epoch when it runs.")
    if restored.events_taken is None:
        also = f"hand {hand}, which was open, and " if hand else ""
        say(
            f"Without --events, the outcome is unknown for {also}any hand after the backup. "
            "Settlement's own record of them stands."
        )
    else:
        also = (
            f" They end during hand {hand}, which will be void, its outcome unknown."
            if hand
            else ""
        )
        say(f"It has taken in {restored.events_taken} later events.{also}")
    if rotate and restored.events_taken is None:
        say("The old key is now good for no event after the backup, not even a true one.")
    if rotate:
        say("Put these lines in every keys file, and change the table's password at the broker:")
        say("\n".join(restored.keys_lines))
