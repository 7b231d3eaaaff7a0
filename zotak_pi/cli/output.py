"""What commands print."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

from zotak_pi.game.paytable import SQUARES

CONTROL_CHARACTERS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")
SQUARE_NAMES = {square.id: square.name for square in SQUARES}


def say(text: str = "") -> None:
    print(_harmless(text))


def say_json(fields: object) -> None:
    print(json.dumps(fields))


def complain(text: str) -> None:
    print(f"zotak: {_harmless(text)}", file=sys.stderr)


def say_table(rows: Iterable[Sequence[object]]) -> None:
    """The first column is set to the left, and the rest to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for name, *rest in cells:
        say("  ".join([name.ljust(first), *map(str.rjust, rest, widths)]).rstrip())


def odds_text(odds: int) -> str:
    return "evens" if odds == 1 else f"{odds} to 1"


def _harmless(text: str) -> str:
    """A file's name or a supervisor's reason must not be able to steer the terminal."""
    return CONTROL_CHARACTERS.sub(lambda found: repr(found[0])[1:-1], text)
