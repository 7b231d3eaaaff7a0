"""Turns the game's records into public payloads. It is the only way that a card gets out."""

import json
from datetime import datetime
from typing import Any

from zotak_pi.feed import payloads
from zotak_pi.feed.messages import commitment
from zotak_pi.feed.payloads import Corrected, HandResult, Limits, Payload
from zotak_pi.game import records
from zotak_pi.game.inputs import Ruling
from zotak_pi.game.results import Result
from zotak_pi.journal.reader import JournalReader


def announce(
    record: records.Record, journal: JournalReader, limits: Limits | None, time: str
) -> tuple[str | None, Payload]:
    """The record's hand, and its payload."""
    match record:
        case records.Opened(hand, odds):
            return hand, payloads.HandOpened(odds=dict(odds), limits=limits)
        case records.BetsClosed(hand, by_shoe):
            return hand, payloads.BetsClosed(by="shoe" if by_shoe else "dealer")
        case records.FlopDealt(hand):
            return hand, payloads.Flop()
        case records.BurnLocked(hand, box, burn):
            sealed = commitment(hand, box, str(burn.identity.card), burn.salt)
            return hand, payloads.BurnLocked(box=box.value, commitment=sealed)
        case records.Held(hand, cause):
            return hand, payloads.Held(cause=cause)
        case records.Resumed(hand, ruling):
            return hand, payloads.Resumed(**_signed_off(ruling))
        case records.Decided():
            return record.hand, _result(record, journal, time)
        case records.TableClosed(ruling):
            return None, payloads.TableClosed(**_signed_off(ruling))
        case records.TableOpened(ruling):
            return None, payloads.TableOpened(**_signed_off(ruling))


def result_fields(result: Result) -> dict[str, Any]:
    return {
        "outcome": result.outcome,
        "burns": [str(card) for card in result.burns],
        "total": result.total,
        "squares": [vars(square) for square in result.squares],
    }


def standing_result(journal: JournalReader, hand: str) -> HandResult | None:
    event = journal.newest_of(hand, HandResult.TYPE, Corrected.TYPE)
    return HandResult.model_validate(json.loads(event)["data"]) if event else None


def correction(standing: HandResult, result: Result, supervisor: str, reason: str) -> Corrected:
    changes = {"revision": standing.revision + 1, "supervisor": supervisor, "reason": reason}
    return Corrected.model_validate(
        standing.model_dump() | result_fields(result) | changes | {"openings": []}
    )


def _result(decided: records.Decided, journal: JournalReader, time: str) -> HandResult:
    closed = journal.newest_of(decided.hand, payloads.BetsClosed.TYPE)
    openings = [
        payloads.Opening(
            box=box.value,
            card=str(burn.identity.card),
            salt=burn.salt,
            evidence=burn.evidence,
        )
        for box, burn in sorted(decided.released.items())
    ]
    return HandResult(
        **result_fields(decided.result),
        **_signed_off(decided.ruling),
        revision=1,
        bets_closed_at=datetime.fromisoformat(json.loads(closed)["time"] if closed else time),
        openings=openings,
        irregularities=list(decided.irregularities),
    )


def _signed_off(ruling: Ruling | None) -> dict[str, Any]:
    return {"supervisor": ruling and ruling.supervisor, "reason": ruling and ruling.reason}
