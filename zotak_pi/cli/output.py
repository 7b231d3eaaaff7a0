"""What commands print."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

CONTROL_CHARACTERS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")
WIDEST_TABLE = 1000
"""A row is never wrapped, so that it stays one line in a pipe."""


def say(text: str = "") -> None:
    print(_harmless(text))


def say_json(fields: object) -> None:
    print(json.dumps(fields))


def complain(text: str) -> None:
    print(f"zotak: {_harmless(text)}", file=sys.stderr)


def say_table(rows: Iterable[Sequence[object]]) -> None:
    """The first column is set to the left, and the rest to the right."""
    # rich takes longer to import than `zotak history` takes to run, so only tables pay for it.
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*(Text(_harmless(str(cell))) for cell in row))
    for column in table.columns[1:]:
        column.justify = "right"
    Console(width=WIDEST_TABLE).print(table)


def _harmless(text: str) -> str:
    """A file's name or a supervisor's reason must not be able to steer the terminal."""
    return CONTROL_CHARACTERS.sub(lambda found: repr(found[0])[1:-1], text)
