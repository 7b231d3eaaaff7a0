"""A hand's timeline: its events and its inputs in order, each as a line of words."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from zotak_pi.audit.logs import RESULT, data_of
from zotak_pi.config.money import stake_ranges
from zotak_pi.game.inputs import Action, Button, Sight
from zotak_pi.game.paytable import SQUARE_NAMES
from zotak_pi.game.places import Place
from zotak_pi.game.results import Outcome
from zotak_pi.journal.entries import Entry, OtherInput
from zotak_pi.journal.reader import EventRow


@dataclass(frozen=True)
class TimelineLine:
    time: str
    what: str


@dataclass(frozen=True)
class TimelineWording:
    """How a timeline writes cards and the causes of holds.

    By default they are written as in events and scenarios, such as `Td`.
    """

    cards: Callable[[Iterable[str]], str] = " ".join
    causes: Mapping[str, str] = field(default_factory=dict)


AS_IN_EVENTS = TimelineWording()
SIGHTS = {
    Sight.UNIDENTIFIED: "a card, not read",
    Sight.SEVERAL: "several cards",
    Sight.FAULT: "sensor down",
}
ORDERS = {
    Action.RESUME: "resume the hand",
    Action.VOID: "void the hand",
    Action.ENTER: "enter the burns",
    Action.CORRECT: "correct the result",
    Action.CLOSE: "close the table",
    Action.OPEN: "open the table",
    Action.VOUCH: "vouch for the boxes",
}


def timeline(
    events: list[EventRow], entries: list[Entry], wording: TimelineWording, *, is_live: bool
) -> list[TimelineLine]:
    """The hand's events, each followed by the inputs that came after it.

    While the hand is live, sensor reports are left out, because even their number would show
    whether a burn had been read.
    """
    names = {number: wording.cards([card]) for number, card in published_cards(entries).items()}
    repeated = [event for event in events if event.type == RESULT][1:]
    lines = []
    for event in events:
        text = _event_words(event, wording, is_repeat=event in repeated)
        lines.append(((event.position, 0), TimelineLine(event.time, text)))
    for entry in entries:
        is_secret = is_live and isinstance(entry.what, Sight)
        if not is_secret and (words := _entry_words(entry, names)):
            lines.append(((entry.follows, 1), TimelineLine(entry.time, words)))
    return [line for _, line in sorted(lines, key=itemgetter(0))]


def published_cards(entries: list[Entry]) -> dict[int, str]:
    """The cards that the hand has published, by placeholder. No other card can be named."""
    published = (entry.details.get("published", {}) for entry in entries)
    return {number: card for cards in published for card, number in cards.items()}


def board_words(entry: Entry, names: dict[int, str]) -> str:
    return " ".join(names.get(number, "?") for number in entry.details["board"])


def limits_words(limits: dict[str, Any] | None) -> str:
    return f"limits of {stake_ranges(limits, SQUARE_NAMES)}" if limits else "no limits"


def signed_off(data: Mapping[str, Any]) -> str:
    """Who gave an order, who agreed to it, and why."""
    second = f" and {name}" if (name := data.get("second_supervisor")) else ""
    return f"by {data['supervisor']}{second}: {data['reason']}"


def _entry_words(entry: Entry, names: dict[int, str]) -> str | None:
    details = entry.details
    ignored = f" (ignored: {details['ignored']})" if "ignored" in details else ""
    match entry.what:
        case Button():
            return f"pressed {entry.what.label}{ignored}"
        case Sight.EMPTY if entry.source == Place.SHOE:
            return "shoe: working"
        case Sight.CARD if entry.source == Place.BOARD:
            return f"board: {board_words(entry, names)}"
        case Sight():
            place, sight = entry.source.replace("box", "box "), SIGHTS.get(entry.what, entry.what)
            return f"{place}: {sight} {names.get(entry.placeholder, '')}".rstrip()
        case Action() if ignored:
            return f"an order by {entry.source} to {ORDERS[entry.what]}{ignored}"
        case OtherInput.CORRECTION_SEEN:
            return "the dealer saw the correction"
        case OtherInput.RESTART:
            seconds = details["off_seconds"]
            return f"restarted after {'an unknown time' if seconds is None else f'{seconds:.0f} s'}"
    # An accepted order or a tick of the clock needs no line, since the events show its effect.
    return None


def _event_words(event: EventRow, wording: TimelineWording, *, is_repeat: bool) -> str:
    data = data_of(event)
    sentences = [_what_happened(event.type, data, wording, is_repeat=is_repeat)]
    if event.type == RESULT and data.get("dealer"):
        sentences.append(f"Dealer: {data['dealer']}")
    if data.get("supervisor"):
        sentences.append(f"Ruled on {signed_off(data)}")
    return ". ".join(sentences)


def _what_happened(
    event_type: str, data: dict[str, Any], wording: TimelineWording, *, is_repeat: bool
) -> str:
    kind = event_type.removeprefix("zotak.hand.")
    match kind:
        case "opened" if data.get("limits"):
            return f"betting opened, with {limits_words(data['limits'])}"
        case "opened":
            return "betting opened"
        case "bets_closed" if data.get("by") == "shoe":
            return "betting closed when cards were drawn from the shoe"
        case "bets_closed":
            return "betting closed"
        case "flop":
            return "flop dealt"
        case "laid":
            return f"burn laid in box {data['box']}"
        case "burn":
            return f"burn identified in box {data['box']}"
        case "held":
            cause = wording.causes.get(data["cause"], data["cause"].replace("_", " "))
            return f"held: {cause} (box {data['box']})" if data.get("box") else f"held: {cause}"
        case "resumed":
            return "hand resumed"
        case "result" if is_repeat:
            outcome = _outcome_words(data, wording)
            return f"second result after a restore: {outcome}. It does not replace the first"
        case "result":
            return f"result: {_outcome_words(data, wording)}"
        case "corrected":
            return f"result corrected: {_outcome_words(data, wording)}"
    return kind


def _outcome_words(result: dict[str, Any], wording: TimelineWording) -> str:
    if result["burns"]:
        return "the burns are " + " and ".join(wording.cards([card]) for card in result["burns"])
    return "the hand is void" if result["outcome"] == Outcome.VOID else "the wagers are returned"
