"""A hand's events and inputs in order, in words."""

import json
from dataclasses import dataclass

from zotak_pi.game.inputs import Action, Button, Sight
from zotak_pi.game.places import Place
from zotak_pi.journal.entries import Entry, Passage
from zotak_pi.journal.reader import EventRow

# These repeat `feed.payloads`, whose import would double the time that `zotak history` takes.
RESULT, CORRECTED = "zotak.hand.result", "zotak.hand.corrected"
BETS_CLOSED, HELD = "zotak.hand.bets_closed", "zotak.hand.held"


@dataclass(frozen=True)
class Line:
    time: str
    what: str


def timeline(events: list[EventRow], entries: list[Entry], *, is_live: bool) -> list[Line]:
    """While the hand is live, reports are left out: even their number tells if a burn was read."""
    names = published_cards(entries)
    lines = [((event.position, 0), Line(event.time, _event_words(event))) for event in events]
    for entry in entries:
        is_secret = is_live and isinstance(entry.what, Sight)
        if not is_secret and (words := _entry_words(entry, names)):
            lines.append(((entry.follows, 1), Line(entry.time, words)))
    return [line for _, line in sorted(lines, key=lambda each: each[0])]


def published_cards(entries: list[Entry]) -> dict[int, str]:
    """By stand-in. No other card of the hand can be named."""
    published = (entry.details.get("published", {}) for entry in entries)
    return {number: card for each in published for card, number in each.items()}


def board_words(entry: Entry, names: dict[int, str]) -> str:
    return " ".join(names.get(number, "?") for number in entry.details["board"])


def _entry_words(entry: Entry, names: dict[int, str]) -> str | None:
    details = entry.details
    ignored = f" (ignored: {details['ignored']})" if "ignored" in details else ""
    match entry.what:
        case Button():
            return f"pressed {entry.what}{ignored}"
        case Sight.EMPTY if entry.source == Place.SHOE:
            return "shoe: working"
        case Sight.CARD if entry.source == Place.BOARD:
            return f"board: {board_words(entry, names)}"
        case Sight():
            place = entry.source.replace("box", "box ")
            return f"{place}: {entry.what} {names.get(details.get('stand_in', 0), '')}".rstrip()
        case Action() if ignored:
            return f"{entry.what}, by {entry.source}{ignored}"
        case Passage.CORRECTION_SEEN:
            return "the dealer saw the correction"
        case Passage.RESTART:
            seconds = details["off_seconds"]
            return f"restarted after {'an unknown time' if seconds is None else f'{seconds:.0f} s'}"
    return None  # An order that was done, or a tick, shows as its event.


def _event_words(event: EventRow) -> str:
    kind, data = event.type.removeprefix("zotak.hand."), json.loads(event.body)["data"]
    words = {
        "opened": "betting opened",
        "bets_closed": "betting closed" + " by the shoe" * (data.get("by") == "shoe"),
        "flop": "flop dealt",
        "laid": f"burn laid in box {data.get('box')}",
        "burn": f"burn identified in box {data.get('box')}",
        "held": f"held: {data.get('cause', '').replace('_', ' ')}"
        + f" in box {data.get('box')}" * bool(data.get("box")),
        "result": " ".join([data.get("outcome", ""), *data.get("burns", [])]),
        "corrected": " ".join(["corrected to", data.get("outcome", ""), *data.get("burns", [])]),
    }.get(kind, kind)
    return (
        f"{words}, by {data['supervisor']}: {data['reason']}" if data.get("supervisor") else words
    )
