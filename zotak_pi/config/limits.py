"""Reads, describes and edits a table's stake limits, for the commands."""

from pathlib import Path
from typing import Any

from zotak_pi.config.model import Config
from zotak_pi.config.money import stake_ranges
from zotak_pi.feed.payloads import Limits
from zotak_pi.journal import database
from zotak_pi.journal.reader import read_journal
from zotak_pi.journal.snapshot import LimitsInForce, read_snapshot


def limits_in_force(state: Path) -> LimitsInForce | None:
    """Read the limits in force from a table's journal. Returns None if it has never run."""
    if not (state / database.FILE_NAME).exists():
        return None
    with read_journal(state) as journal:
        return read_snapshot(journal.database).limits


def limits_at_next_start(config: Config) -> Limits | None:
    """Return the limits that the table will use once it runs with this configuration."""
    current = limits_in_force(config.state) or LimitsInForce()
    return current.after_start(config.stake_limits).next_hand


def in_words(limits: Limits | None) -> str:
    """Describe limits, with each square under the id that commands take.

    >>> own = {"pair_2": {"maximum": 250}}
    >>> in_words(Limits(minimum=100, maximum=5000, currency="GBP", squares=own))
    '£1 to £50 (pair_2: £1 to £2.50)'
    """
    return stake_ranges(limits.model_dump(), {}) if limits else "no limits"


def next_hand_in_words(current: LimitsInForce) -> str:
    source = f"set by {current.supervisor}" if current.supervisor else "from the file"
    return f"{in_words(current.next_hand)}, {source}"


def with_table(limits: Limits, changes: dict[str, Any]) -> dict[str, Any]:
    """Change the table's own limits, and return them all in the form of a `[limits]` section.

    A square's maximum that equals the table's is lowered with it. It is never raised with it,
    because it may be a separate cap that only happens to be equal.
    """
    section = _as_section(limits) | changes
    for square, own in limits.squares.items():
        if own.maximum == limits.maximum:
            section[square]["maximum"] = min(own.maximum, section["maximum"])
    return section


def with_squares(limits: Limits, squares: list[str], changes: dict[str, Any]) -> dict[str, Any]:
    """Change these squares' limits, and return all the limits in the form of a `[limits]` section.

    With no changes, the squares lose their own limits and follow the table's.
    """
    section = _as_section(limits)
    for square in squares:
        section[square] = (section.get(square, {}) | changes) if changes else {}
    return section


def _as_section(limits: Limits) -> dict[str, Any]:
    """Convert limits to a `[limits]` section.

    A square's minimum that equals the table's is left out, so that it follows the table's.
    """
    section = limits.model_dump(exclude={"squares"})
    for square, own in limits.squares.items():
        section[square] = own.model_dump()
        if own.minimum == limits.minimum:
            del section[square]["minimum"]
    return section
