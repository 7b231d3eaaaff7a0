"""The state from which a table goes on after a restart. A change to any field needs a migration."""

import hashlib
import json
import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

from pydantic import TypeAdapter

from zotak_pi.feed.payloads import (
    AccountChanged,
    BetsClosed,
    DealerChanged,
    HandOpened,
    Limits,
    LimitsChanged,
    Payload,
)
from zotak_pi.game.cards import Card
from zotak_pi.game.names import name_key
from zotak_pi.game.state import State
from zotak_pi.journal.errors import UnreadableStateError

UNKNOWN_SECRET = ""


@dataclass(frozen=True)
class LimitsInForce:
    """The stake limits that are in force. A new field here or in `Limits` needs a migration."""

    this_hand: Limits | None = None
    """The limits with which the newest hand opened. They never change for that hand."""
    next_hand: Limits | None = None
    supervisor: str | None = None
    """Who set the next hand's limits. None if they come from the configuration file."""
    configured: Limits | None = None
    """The limits that were in the configuration file when the table last started."""

    def after_start(self, configured: Limits | None) -> Self:
        """Return the limits in force when the table starts with `configured` in its file.

        Limits that a supervisor has set are kept, unless the limits in the file have changed.
        """
        if self.supervisor and configured == self.configured:
            return self
        return replace(self, next_hand=configured, supervisor=None, configured=configured)

    def after(self, payload: Payload | None) -> Self:
        """Return the limits in force after an event with this payload."""
        match payload:
            case HandOpened(limits=limits):
                return replace(self, this_hand=limits)
            case LimitsChanged(limits=limits, supervisor=supervisor):
                return replace(self, next_hand=limits, supervisor=supervisor)
        return self

    def events_at_start(self, configured: Limits | None) -> list[LimitsChanged]:
        """Return the event, if any, that a table must publish when it starts with these limits."""
        new = self.after_start(configured)
        if (new.next_hand, new.supervisor) == (self.next_hand, self.supervisor):
            return []
        return [LimitsChanged(limits=configured, supervisor=None, reason=None)]


@dataclass(frozen=True)
class RecordedAccount:
    name: str
    fingerprint: str = field(repr=False)
    """It changes whenever the secret does. No event carries it."""
    position: int | None
    """The position of the event that announced this secret, or None if the secret was set before
    the table's first hand."""


@dataclass(frozen=True)
class RecordedStaff:
    """The supervisors' accounts and the dealer, as the table's events have announced them."""

    accounts: dict[str, RecordedAccount] = field(default_factory=dict)
    """The accounts, by the `name_key` of their names."""
    last_change: str | None = None
    """The id of the newest change in the accounts' file that the table has seen."""
    is_set_up: bool = False
    """Whether a hand has been dealt since the first account was recorded. From then on, a
    supervisor cannot be one of the two on an order until their secret is a day old."""
    dealer: str | None = None
    hands_dealer: str | None = None
    """Who dealt the current hand. It differs from `dealer` if the dealer changed while a finished
    hand was waiting for a supervisor."""

    def with_account(self, name: str, fingerprint: str | None, position: int) -> Self:
        """Add or change an account or, if `fingerprint` is None, remove it."""
        accounts = {key: account for key, account in self.accounts.items() if key != name_key(name)}
        if fingerprint is not None:
            since = position if self.is_set_up else None
            accounts[name_key(name)] = RecordedAccount(name, fingerprint, since)
        return replace(self, accounts=accounts)

    def with_setup_ended(self) -> Self:
        """Set `is_set_up`, unless there is no account yet."""
        return replace(self, is_set_up=self.is_set_up or bool(self.accounts))

    def after(self, payload: Payload | None) -> Self:
        """Return the staff after one of a hand's events."""
        match payload:
            case HandOpened():
                return replace(self, hands_dealer=self.dealer)
            case BetsClosed():
                return self.with_setup_ended()
        return self

    def after_copied(self, payload: Payload | None, position: int) -> Self:
        """Return the staff after an event that a restore has taken from a copy.

        The backup lacks any secret that was set after it was made. Such an account gets a
        fingerprint that matches no secret, so the restored table announces a change when it starts.
        """
        match payload:
            case AccountChanged(supervisor=name, change=change):
                fingerprint = None if change == "removed" else UNKNOWN_SECRET
                return self.with_account(name, fingerprint, position)
            case DealerChanged(dealer=dealer):
                return replace(self, dealer=dealer, hands_dealer=dealer)
        return self.after(payload)


@dataclass(frozen=True)
class DealerTasks:
    """What the dealer has been told to do about hands that are over."""

    to_settle: tuple[str, ...] = ()
    """The hands that have ended since the last Deal, and that the dealer has not marked as done."""
    offered: str | None = None
    """The hand that the dealer is told to pay now. It is cleared for good once play moves on."""
    corrected: dict[str, int] = field(default_factory=dict)
    """For each hand with a correction that the dealer has not seen, the last revision of its result
    that the dealer did see."""
    must_check_deck: bool = False
    """A card of the last hand could not be read."""
    must_learn_deck: bool = False
    """A burn of the last hand was of a design that has not been learnt."""


@dataclass(frozen=True)
class Snapshot:
    state: State = field(default_factory=State)
    faults: dict[str, str] = field(default_factory=dict)
    """The faults that have been announced and have not yet cleared, by the part that failed."""
    placeholders: tuple[Card, ...] = field(default=(), repr=False)
    """The cards that have a placeholder in this hand. The first one's is 1."""
    dealer_tasks: DealerTasks = field(default_factory=DealerTasks)
    events_taken: int | None = None
    """How many events the last restore took from a copy. None if it was given no copy."""
    limits: LimitsInForce = field(default_factory=LimitsInForce)
    staff: RecordedStaff = field(default_factory=RecordedStaff)


_FORMAT = TypeAdapter(Snapshot)


def snapshot_columns(snapshot: Snapshot) -> tuple[bytes, str, str | None]:
    """Return the values for the `snapshot`, `checksum` and `live_hand` columns of `head`."""
    stored = _FORMAT.dump_json(snapshot)
    return stored, hashlib.sha256(stored).hexdigest(), snapshot.state.live_hand


def write_snapshot(database: sqlite3.Connection, snapshot: Snapshot) -> None:
    query = "UPDATE head SET snapshot = ?, checksum = ?, live_hand = ?"
    database.execute(query, snapshot_columns(snapshot))


def read_snapshot(database: sqlite3.Connection) -> Snapshot:
    query = "SELECT CAST(snapshot AS BLOB), checksum, position FROM head"
    stored, checksum, position = database.execute(query).fetchone()
    if not stored and not position:
        return Snapshot()
    if stored and hashlib.sha256(stored).hexdigest() == checksum:
        with suppress(ValueError):
            snapshot = _FORMAT.validate_json(stored, strict=True)
            # Parsing must not have dropped a field or filled in a default, so compare it again.
            if _FORMAT.dump_python(snapshot, mode="json") == json.loads(stored):
                return snapshot
    raise UnreadableStateError
