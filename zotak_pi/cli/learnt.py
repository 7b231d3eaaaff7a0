"""The learnt decks that a command reads with."""

from pathlib import Path

from zotak_pi.cli.output import complain
from zotak_pi.errors import ZotakError
from zotak_pi.vision.templates.storage import LearntDecks, load_learnt


def learnt_in(state: Path | None) -> LearntDecks:
    """For a command's `--state`, which must not be mistyped unnoticed."""
    if not state:
        return LearntDecks()
    if not state.is_dir():
        raise ZotakError(f"{state} is not a folder: check --state")
    if not (learnt := load_learnt(state)).in_use:
        complain(f"{state} has no learnt deck in use, so this reads without one")
    return learnt
