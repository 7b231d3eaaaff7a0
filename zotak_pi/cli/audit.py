"""`zotak history`, `zotak show` and `zotak export`."""

import sys
from base64 import b64decode
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from zotak_pi.audit.hands import HandDetail, HandSummary, find_hand, hand_detail
from zotak_pi.audit.history import all_events, all_hands, last_hands, write_csv
from zotak_pi.audit.scenarios import scenario_of
from zotak_pi.cli.options import DEFAULT_STATE, AsJson, State
from zotak_pi.cli.output import say, say_json
from zotak_pi.errors import ZotakError
from zotak_pi.journal.reader import read_journal

app = Typer()


@app.command()
def history(
    state: State = DEFAULT_STATE,
    last: Annotated[
        int | None, Option(min=1, max=10**6, help="Only this many of the newest hands.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the hands, oldest first."""
    with read_journal(state) as journal:
        for hand in last_hands(journal, last) if last else all_hands(journal):
            say_json(vars(hand)) if as_json else say(_line(hand))


@app.command()
def show(
    hand: Annotated[str, Argument(help="The hand's id, or enough of its start.")],
    state: State = DEFAULT_STATE,
    pictures: Annotated[Path | None, Option(metavar="DIR", help="Save its pictures here.")] = None,
    as_scenario: Annotated[
        bool, Option("--scenario", help="Print its inputs as a scenario for `zotak replay`.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show one hand's timeline and evidence."""
    if as_scenario and (as_json or pictures):
        raise ZotakError("a scenario is plain text: give --scenario alone")
    with read_journal(state) as journal:
        hand = find_hand(journal, hand)
        if as_scenario:
            say("\n".join(scenario_of(journal, hand)))
            return
        found = hand_detail(journal, hand)
    if pictures:
        _save_pictures(found, pictures)
    if as_json:
        fields = asdict(found)
        for exhibit in fields["evidence"]:
            del exhibit["jpeg"]
        say_json(fields)
        return
    say(_line(found))
    for line in found.timeline:
        say(f"  {line.time}  {line.what}".replace("\n", " "))
    for each in found.evidence:
        what = f"box {each.box}: {each.card or 'unread'}" if each.box else "board"
        say(f"  {what}, {each.kind}, SHA-256 {each.sha256}")


@app.command()
def export(
    state: State = DEFAULT_STATE,
    as_csv: Annotated[
        bool, Option("--csv", help="A row for each hand, for a spreadsheet.")
    ] = False,
    table: Annotated[str | None, Option(metavar="ID", help="From a room, only this table.")] = None,
) -> None:
    """Print a table's or a room's signed events, as JSON Lines."""
    if (state / "room.sqlite").exists():
        _export_room(state, table, as_csv=as_csv)
        return
    if table:
        raise ZotakError(f"{state} is not a room's folder: leave --table out")
    with read_journal(state) as journal:
        if as_csv:
            # The byte-order mark tells Excel that this is UTF-8.
            sys.stdout.write("\ufeff")
            write_csv(all_hands(journal), sys.stdout, simulated=journal.is_simulated())
        else:
            _print_events(event.body for event in all_events(journal))


def _export_room(state: Path, table: str | None, *, as_csv: bool) -> None:
    # The feed takes longer to import than `zotak history` takes to run.
    from zotak_pi.room import archive

    if as_csv:
        raise ZotakError("a room exports only events: run --csv at the table")
    _print_events(archive.all_events(state, table))


def _print_events(bodies: Iterable[bytes]) -> None:
    sys.stdout.writelines(f"{body.decode(errors='replace')}\n" for body in bodies)


def _save_pictures(hand: HandDetail, folder: Path) -> None:
    for each in hand.evidence:
        if each.jpeg:
            folder.mkdir(parents=True, exist_ok=True)
            what = f"box{each.box}{'' if each.card else '-unread'}" if each.box else "board"
            (folder / f"{hand.hand}-{what}.jpg").write_bytes(b64decode(each.jpeg))


def _line(hand: HandSummary) -> str:
    notes = [f"{' '.join(hand.burns)}, total {hand.total}"] if hand.burns else []
    notes += [f"revision {hand.revision}"] if (hand.revision or 1) > 1 else []
    notes += [f"held: {', '.join(hand.holds)}"] if hand.holds else []
    notes += [f"by {hand.supervisor}"] if hand.supervisor else []
    return f"{hand.dealt}  {hand.hand}  {hand.outcome or 'in play':8}  {'; '.join(notes)}".rstrip()
