"""Reads a scenario: one step of a dealer, a sensor or a supervisor on each line."""

import math
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from zotak_pi.errors import BadValueError, ZotakError
from zotak_pi.files import read_text
from zotak_pi.game.cards import DECK, Card
from zotak_pi.game.inputs import (
    LONGEST_REASON,
    Action,
    Button,
    Order,
    Report,
    Sight,
)
from zotak_pi.game.paytable import USUAL_ODDS
from zotak_pi.game.places import Place
from zotak_pi.game.results import Outcome
from zotak_pi.sim.steps import Draw, Pace, PowerCut, SetOdds, ShowPicture, Step, Wait
from zotak_pi.table.settings import Settings
from zotak_pi.vision.picture_files import load_picture

STEP_SECONDS = 3
LONGEST_WAIT_SECONDS = 366 * 24 * 3600
REASON, FAULT = "a step in a scenario", "the scenario says so"
SIGHTS = {"empty": Sight.EMPTY, "unreadable": Sight.UNIDENTIFIED, "several": Sight.SEVERAL}
STEPS = (
    "deal, flop, noflop, end, box2, box3, board, draw, shoe, wait, pace, restart, "
    "resume, void, enter, correct, close, open, vouch, odds"
)


def read_scenario(path: Path) -> list[tuple[int, Step]]:
    """Each step with its line number. The whole file is checked, its pictures too."""
    check_picture = cache(lambda picture: load_picture(picture).shape)
    steps = []
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if text := line.partition("#")[0].strip():
            try:
                step = parse_step(text, path.parent)
                if isinstance(step, ShowPicture):
                    check_picture(step.path)
            except ZotakError as error:
                raise ZotakError(f"{path}, line {number} ({text!r:.80}): {error}") from None
            steps.append((number, step))
    return steps


def settings_for(steps: list[Step]) -> Settings:
    """The table that a scenario implies."""
    odds = dict(USUAL_ODDS)
    for square, pays in {(each.square, each.odds) for each in steps if isinstance(each, SetOdds)}:
        if odds[square] != USUAL_ODDS[square]:
            raise ZotakError(f"the scenario gives {square} two different odds: keep one")
        odds[square] = pays
    places = {step.place for step in steps if isinstance(step, Report | ShowPicture)}
    has_shoe = Place.SHOE in places or any(isinstance(step, Draw) for step in steps)
    return Settings(odds=odds, has_shoe=has_shoe, has_board=Place.BOARD in places)


def parse_step(text: str, folder: Path) -> Step:
    word, *others = text.split(maxsplit=1)
    word, rest = word.lower(), "".join(others)
    match word:
        case "deal" | "flop" | "noflop" | "end" if rest:
            raise ZotakError(f"{word} stands alone on its line")
        case "deal" | "flop" | "noflop" | "end":
            return Button(word)
        case "box2" | "box3":
            return _box_step(Place(word), rest, folder)
        case "board":
            return _board_step(rest, folder)
        case "draw" if rest:
            return Draw(tuple(Report.of(Place.SHOE, card) for card in _cards(rest)))
        case "draw":
            raise ZotakError("draw needs the cards that leave the shoe")
        case "shoe" if rest.lower() == "ok":
            return Report(Place.SHOE, Sight.EMPTY)
        case "shoe" if rest.lower() == "fault":
            return Report.down(Place.SHOE, FAULT)
        case "shoe":
            raise ZotakError("say how the shoe's sensor is: ok or fault")
        case "wait":
            return Wait(_seconds(word, rest))
        case "pace":
            return Pace(_seconds(word, rest))
        case "restart":
            seconds = rest.lower().removesuffix("silent").strip()
            is_silent = seconds != rest.lower()
            return PowerCut(_seconds(word, seconds) if seconds else STEP_SECONDS, is_silent)
        case "resume" | "void" | "close" | "open" | "vouch" | "enter" | "correct":
            return _order(Action(word), rest)
        case "odds":
            return _odds(rest)
    raise ZotakError(f"no such step: choose from {STEPS}")


def _order(action: Action, text: str) -> Order:
    if action is Action.CORRECT and text.lower() in (Outcome.VOID, Outcome.RETURNED):
        return Order(action, None, REASON, outcome=Outcome(text.lower()))
    if action in (Action.ENTER, Action.CORRECT):
        if len(burns := _cards(text)) != 2:
            raise ZotakError(f"{action} needs two cards: the second burn, then the third")
        return Order(action, None, REASON, burns, overrules=True)
    if action is Action.VOID and not text:
        raise ZotakError("void needs a reason")
    if len(text) > LONGEST_REASON:
        raise ZotakError(f"a reason can have at most {LONGEST_REASON} characters")
    return Order(action, None, text or REASON)


def _box_step(box: Place, text: str, folder: Path) -> Report | ShowPicture:
    if not text:
        raise ZotakError("say what is in the box: a card, a picture, empty, unreadable or fault")
    if text.lower() == "fault":
        return Report.down(box, FAULT)
    if text.lower() == "unenrolled":
        return Report(box, Sight.UNIDENTIFIED, is_unknown_tag=True)
    if text.lower() == "askew":
        return Report(box, Sight.UNIDENTIFIED, is_askew=True)
    if len(words := text.split()) == 2 and words[1].lower() == "unfamiliar":
        return Report(box, Sight.CARD, _card(words[0]), is_unfamiliar=True)
    if text.lower() in SIGHTS:
        return Report(box, SIGHTS[text.lower()])
    try:
        cards = _cards(text)
    except BadValueError:
        if not (picture := _picture_step(box, text, folder)):
            raise
        return picture
    return Report.of(box, cards[0]) if len(cards) == 1 else Report(box, Sight.SEVERAL)


def _board_step(text: str, folder: Path) -> Report | ShowPicture:
    if not text:
        raise ZotakError("say what is on the board: cards or ?, a picture, empty or fault")
    if text.lower() == "fault":
        return Report.down(Place.BOARD, FAULT)
    try:
        words = [] if text.lower() == "empty" else text.split()
        board = tuple(None if word == "?" else _card(word) for word in words)
    except BadValueError:
        if not (picture := _picture_step(Place.BOARD, text, folder)):
            raise
        return picture
    if len(board) > len(DECK):
        raise ZotakError(f"a deck has only {len(DECK)} cards to put on the board")
    if twice := next((card for card in board if card and board.count(card) > 1), None):
        raise ZotakError(f"{twice} is on the board twice, but a deck has only one")
    return Report.of_board(board)


def _picture_step(place: Place, text: str, folder: Path) -> ShowPicture | None:
    is_a_file = "." in text or "/" in text or (folder / text[:255]).is_file()
    return ShowPicture(place, folder / text.strip("\"'")) if is_a_file else None


def _cards(text: str) -> tuple[Card, ...]:
    return tuple(map(_card, text.split()))


def _card(text: str) -> Card:
    """Such as `9h`, the stand-in `x7`, or `9h@2` from a second deck of tags."""
    name, deck = found.groups() if (found := re.fullmatch(r"(.+)@(\d)", text)) else (text, None)
    stand_in = re.fullmatch(r"x([1-9]|[1-4][0-9]|5[0-2])", name.lower())
    card = DECK[int(stand_in[1]) - 1] if stand_in else Card.parse(name)
    return replace(card, deck=deck) if deck else card


def _odds(text: str) -> SetOdds:
    found = re.fullmatch(r"(\w+)\s+([1-9][0-9]{0,5})", text.lower())
    if not found or found[1] not in USUAL_ODDS:
        raise ZotakError("odds needs a square from `zotak paytable` and a number, as in pair_2 150")
    return SetOdds(found[1], int(found[2]))


def _seconds(word: str, text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= LONGEST_WAIT_SECONDS:
        raise ZotakError(f"{word} needs a number of seconds, from 0 up to a year, such as 2.5")
    return seconds
