"""Writes a new table's configuration, with comments."""

import json
from pathlib import Path

from jinja2 import Template

TEMPLATE = Path(__file__).with_name("starter.toml.jinja")


def starter_text(table: str, state: Path, broker: str, kind: str, *, simulated: bool) -> str:
    # A JSON string is a TOML string too.
    quoted_state = json.dumps(str(state), ensure_ascii=False)
    template: Template = Template(
        TEMPLATE.read_text(), trim_blocks=True, keep_trailing_newline=True
    )
    return template.render(
        table=table, state=quoted_state, broker=broker, kind=kind, simulated=simulated
    )
