"""`zotak history`, `zotak show` and `zotak export`."""

import sys
from base64 import b64decode
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from zotak_pi.audit.history import all_events, all_hands, last_hands, write_csv
from zotak_pi.audit.records import Json
from zotak_pi.cli.options import DEFAULT_STATE, AsJson, State
from zotak_pi.cli.output import say, say_json
from zotak_pi.console.questions import questioner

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
    ask = questioner(state)
    for hand in last_hands(ask, last) if last else all_hands(ask):
        say_json(hand) if as_json else say(_line(hand))


@app.command()
def show(
    hand: Annotated[str, Argument(help="The hand's id, or enough of its start.")],
    state: State = DEFAULT_STATE,
    pictures: Annotated[
        Path | None, Option(metavar="DIR", help="Save the burns' pictures here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show one hand's timeline and evidence."""
    found = questioner(state)("hand", hand=hand)
    for evidence in found["evidence"]:
        if (picture := evidence.pop("jpeg", None)) and pictures:
            pictures.mkdir(parents=True, exist_ok=True)
            (pictures / f"{found['hand']}-box{evidence['box']}.jpg").write_bytes(b64decode(picture))
    if as_json:
        say_json(found)
        return
    say(_line(found))
    for step in found["timeline"]:
        say(f"  {step['time']}  {step['what']}".replace("\n", " "))
    for evidence in found["evidence"]:
        say("  box {box}: {card}, {kind}, SHA-256 {sha256}".format_map(evidence))


@app.command()
def export(
    state: State = DEFAULT_STATE,
    as_csv: Annotated[
        bool, Option("--csv", help="A row for each hand, for a spreadsheet.")
    ] = False,
) -> None:
    """Print the signed events, as JSON Lines."""
    ask = questioner(state)
    ask("head")  # A bad folder fails before anything is printed.
    if as_csv:
        # The byte-order mark tells Excel that this is UTF-8.
        sys.stdout.write("\ufeff")
        write_csv(all_hands(ask), sys.stdout)
    else:
        sys.stdout.writelines(f"{event['body']}\n" for event in all_events(ask))


def _line(hand: Json) -> str:
    notes = [f"{' '.join(hand['burns'])}, total {hand['total']}"] if hand["burns"] else []
    notes += [f"revision {hand['revision']}"] if (hand["revision"] or 1) > 1 else []
    notes += [f"held: {', '.join(hand['holds'])}"] if hand["holds"] else []
    notes += [f"by {hand['supervisor']}"] if hand["supervisor"] else []
    outcome = hand["outcome"] or "in play"
    return f"{hand['opened']}  {hand['hand']}  {outcome:8}  {'; '.join(notes)}".rstrip()
