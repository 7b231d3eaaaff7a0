"""Reads a scenario: one step of a dealer, a sensor or a supervisor on each line."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeAlias

from zotak_pi.errors import BadValueError, ZotakError
from zotak_pi.files import read_text
from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import (
    EMPTY,
    FAULT,
    SEVERAL,
    UNIDENTIFIED,
    Action,
    Box,
    Button,
    Observation,
)
from zotak_pi.table.orders import LONGEST_REASON
from zotak_pi.vision.pictures import load_picture

LONGEST_WAIT_SECONDS = 366 * 24 * 3600
SIGHTS = {"empty": EMPTY, "unreadable": UNIDENTIFIED, "fault": FAULT}
STEPS = (
    "deal, flop, noflop, end, box2, box3, draw, wait, restart, "
    "resume, void, enter, correct, close, open"
)


@dataclass(frozen=True)
class Lay:
    box: Box
    content: Observation | Path


@dataclass(frozen=True)
class Draw:
    cards: tuple[Card, ...]


@dataclass(frozen=True)
class Wait:
    seconds: float


@dataclass(frozen=True)
class Restart:
    pass


@dataclass(frozen=True)
class Rule:
    action: Action
    reason: str = "a step in a scenario"
    burns: tuple[Card, ...] = ()


@dataclass(frozen=True)
class Correct:
    burns: tuple[Card, ...]


Step: TypeAlias = Button | Lay | Draw | Wait | Restart | Rule | Correct


def read_scenario(path: Path) -> list[tuple[int, Step]]:
    """Each step with its line number. The whole file is checked, its pictures too."""
    check_picture = cache(lambda picture: load_picture(picture).shape)
    steps = []
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if text := line.partition("#")[0].strip():
            try:
                step = parse_step(text, path.parent)
                if isinstance(step, Lay) and isinstance(step.content, Path):
                    check_picture(step.content)
            except ZotakError as error:
                raise ZotakError(f"{path}, line {number} ({text!r:.80}): {error}") from None
            steps.append((number, step))
    return steps


def parse_step(text: str, folder: Path) -> Step:
    word, *others = text.split(maxsplit=1)
    word, rest = word.lower(), "".join(others)
    match word:
        case "deal" | "flop" | "noflop" | "end" | "restart" if rest:
            raise ZotakError(f"{word} stands alone on its line")
        case "deal" | "flop" | "noflop" | "end":
            return Button(word)
        case "restart":
            return Restart()
        case "box2" | "box3":
            return Lay(Box(int(word[-1])), _content(rest, folder))
        case "draw" if rest:
            return Draw(_cards(rest))
        case "draw":
            raise ZotakError("draw needs the cards that leave the shoe")
        case "wait":
            return Wait(_seconds(rest))
        case "void" if not rest:
            raise ZotakError("void needs a reason")
        case "resume" | "void" | "close" | "open":
            if len(rest) > LONGEST_REASON:
                raise ZotakError(f"a reason can have at most {LONGEST_REASON} characters")
            return Rule(Action(word), rest) if rest else Rule(Action(word))
        case "enter" | "correct":
            if len(burns := _cards(rest)) != 2:
                raise ZotakError(f"{word} needs two cards: the second burn, then the third")
            return Rule(Action.ENTER, burns=burns) if word == "enter" else Correct(burns)
    raise ZotakError(f"no such step: choose from {STEPS}")


def _cards(text: str) -> tuple[Card, ...]:
    return tuple(map(Card.parse, text.split()))


def _content(text: str, folder: Path) -> Observation | Path:
    if not text:
        raise ZotakError("say what is in the box: a card, a picture, empty, unreadable or fault")
    if text.lower() in SIGHTS:
        return SIGHTS[text.lower()]
    try:
        cards = _cards(text)
    except BadValueError:
        if "." not in text and "/" not in text and not (folder / text[:255]).is_file():
            raise
        return folder / text.strip("\"'")
    return Observation.of(cards[0]) if len(cards) == 1 else SEVERAL


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= LONGEST_WAIT_SECONDS:
        raise ZotakError("wait needs a number of seconds, from 0 up to a year, such as 2.5")
    return seconds
