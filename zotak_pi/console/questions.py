"""Puts questions to a journal: through its daemon while one runs, and directly otherwise."""

from pathlib import Path
from typing import Any

from zotak_pi.audit.records import Ask, answer
from zotak_pi.console.client import Client, NotRunningError


def questioner(state: Path) -> Ask:
    def ask(question: str, /, **arguments: Any) -> Any:
        try:
            return Client(state).post(f"records/{question}", **arguments)
        except NotRunningError:
            return answer(state, question, **arguments)

    return ask
