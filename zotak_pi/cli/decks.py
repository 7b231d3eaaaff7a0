"""`zotak deck`."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from zotak_pi.cli import bench
from zotak_pi.cli.options import DEFAULT_STATE, Antenna, AsJson, BridgePort, Pn532Port, State
from zotak_pi.cli.output import complain, say, say_json, say_table
from zotak_pi.devices.rfid.decks import Deck, check_deck_name, editing_decks, load_decks
from zotak_pi.errors import ZotakError
from zotak_pi.files import write_privately
from zotak_pi.game.cards import DECK
from zotak_pi.journal.identity import read_identity

app = Typer(name="deck", help="Enrol and check decks.", no_args_is_help=True)

Name = Annotated[str, Argument(help="The deck's name.")]
AtTable = Annotated[
    str | None,
    Option("--as", metavar="NAME", help="Use box 2 of the closed table, as this supervisor."),
]


@app.command()
def enrol(
    name: Name,
    state: State = DEFAULT_STATE,
    pn532_port: Pn532Port = None,
    bridge_port: BridgePort = None,
    antenna: Antenna = None,
    supervisor: AtTable = None,
) -> None:
    """Learn a deck's tags, card by card. If it is stopped, run it again to go on."""
    read_identity(state)
    check_deck_name(name)
    if pn532_port or bridge_port:
        laid = bench.arrivals(bench.on_reader(pn532_port, bridge_port, antenna or 0))
    else:
        laid = bench.arrivals(bench.at_table(state, supervisor))
    while missing := load_decks(state).decks.get(name, Deck()).missing:
        say(f"Lay {missing[0]} ({len(DECK) - len(missing) + 1} of {len(DECK)})")
        shown = next(laid)
        if shown.card:
            raise ZotakError("box 2 has a camera, which needs no enrolment: use `zotak deck check`")
        try:
            if len(shown.uids) > 1:
                raise ZotakError("there is more than one card: lift them all")
            with editing_decks(state) as decks:
                decks.enrol(name, missing[0], shown.uids[0])
        except ZotakError as error:
            complain(str(error))
    say(f"Deck {name} is enrolled. Prove it with `zotak deck check`.")


@app.command()
def check(
    name: Annotated[str | None, Argument(help="The deck's name. A camera needs none.")] = None,
    state: State = DEFAULT_STATE,
    pn532_port: Pn532Port = None,
    bridge_port: BridgePort = None,
    antenna: Antenna = None,
    video: Annotated[
        Path | None, Option(metavar="FILE", help="A video of the cards being laid.")
    ] = None,
    supervisor: AtTable = None,
) -> None:
    """Prove that all 52 cards read, each once. Lay them one by one; Ctrl-C ends it early."""
    if video:
        sights = bench.in_video(video)
    elif pn532_port or bridge_port:
        sights = bench.on_reader(pn532_port, bridge_port, antenna or 0)
    else:
        sights = bench.at_table(state, supervisor)
    tags = load_decks(state).named(name).tags if name else {}
    seen: Counter[str] = Counter()
    strangers = 0
    say("Lay the cards one by one.")
    with suppress(KeyboardInterrupt):
        for shown in bench.arrivals(sights):
            if shown.uids and not name:
                raise ZotakError("tags are checked against a deck: give its name")
            if len(shown.uids) > 1:
                complain("there is more than one card: lift them all")
            elif card := shown.card or tags.get(shown.uids[0]):
                seen[card] += 1
                say(f"{card} ({len(seen)} of {len(DECK)}){' AGAIN' * (seen[card] > 1)}")
            else:
                strangers += 1
                complain(f"that card is not from deck {name}")
            if len(seen) == len(DECK) and not video:
                break
    _conclude(seen, strangers)


@app.command("list")
def list_decks(state: State = DEFAULT_STATE, as_json: AsJson = False) -> None:
    """Name the decks. No tag is shown."""
    read_identity(state)
    rows = [(name, len(deck.tags), deck.standing) for name, deck in load_decks(state).decks.items()]
    if as_json:
        for row in rows:
            say_json(dict(zip(("name", "cards", "standing"), row, strict=True)))
    else:
        say_table([("Deck", "Cards", "Standing"), *rows])


@app.command()
def retire(name: Name, state: State = DEFAULT_STATE) -> None:
    """Stop recognising a deck, from the next hand."""
    read_identity(state)
    with editing_decks(state) as decks:
        decks.named(name).retired = True
    say(f"Deck {name} is retired.")


@app.command("import")
def import_deck(name: Name, file: Path, state: State = DEFAULT_STATE) -> None:
    """Add a deck from a CSV file with the columns card and uid."""
    read_identity(state)
    with editing_decks(state) as decks:
        decks.import_csv(name, file)
    say(f"Deck {name} is in use.")


@app.command("export")
def export_deck(name: Name, file: Path, state: State = DEFAULT_STATE) -> None:
    """Write a deck's tags to a CSV file. Guard it as you would the cards."""
    if file.exists():
        raise ZotakError(f"{file} already exists: choose another name")
    write_privately(file, load_decks(state).named(name).as_csv().encode())
    say(f"Deck {name} is in {file}. Whoever has it can tell the cards apart with a phone.")


def _conclude(seen: Counter[str], strangers: int) -> None:
    problems = {
        "not read": " ".join(str(card) for card in DECK if str(card) not in seen),
        "read more than once": " ".join(card for card, count in seen.items() if count > 1),
        "cards from elsewhere": strangers,
    }
    if found := [f"{problem}: {which}" for problem, which in problems.items() if which]:
        raise ZotakError(f"do not use this deck until it passes ({'; '.join(found)})")
    say("All 52 cards read, each once.")
