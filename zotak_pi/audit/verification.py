"""Proves that a journal or an export is what the table signed, whole and in order."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, takewhile
from pathlib import Path

from zotak_pi.audit.history import all_events
from zotak_pi.audit.records import PAGE, Ask, Json
from zotak_pi.errors import ZotakError
from zotak_pi.feed.chain import BrokenChainError, follow
from zotak_pi.feed.cursors import Cursor
from zotak_pi.feed.messages import Event
from zotak_pi.feed.payloads import BurnLocked, HandResult, PicturesExpired, Started
from zotak_pi.feed.signing import LARGEST_MESSAGE_BYTES, BadMessageError, Keys, verify
from zotak_pi.feed.topics import source_of


class TamperedError(ZotakError):
    pass


@dataclass
class Chain:
    """One table's events, through all its epochs."""

    table: str
    keys: Keys
    cursor: Cursor | None = None
    count: int = 0
    simulated: bool = False

    def add(self, body: bytes, place: str) -> Event:
        try:
            verified = verify(body, Event, self.table, self.keys)
            event = verified.message
            if not self.cursor or event.epoch != self.cursor.epoch:
                self.cursor = self._next_epoch(event)
            follow(self.cursor, event)
        except (BadMessageError, BrokenChainError) as error:
            raise TamperedError(
                f"{place} fails: {error}. Compare it with a subscriber's copy"
            ) from None
        self.cursor.sequence, self.cursor.hash = event.number, verified.hash
        self.count, self.simulated = self.count + 1, event.simulated
        return event

    def _next_epoch(self, event: Event) -> Cursor:
        continues = event.payload.continues if isinstance(event.payload, Started) else None
        claimed = continues and (continues.epoch, int(continues.sequence))
        if claimed != (self.cursor and (self.cursor.epoch, self.cursor.sequence)):
            raise BrokenChainError("events are missing or out of order before its epoch")
        return Cursor(self.table, event.epoch)


def verify_export(path: Path, keys: Keys) -> list[Chain]:
    chains: dict[str, Chain] = {}
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(
            iter(lambda: file.readline(LARGEST_MESSAGE_BYTES), ""), start=1
        ):
            if line.strip():
                table = _table_named_in(line, f"line {number}")
                chains.setdefault(table, Chain(table, keys)).add(line.encode(), f"line {number}")
    if not chains:
        raise TamperedError(f"{path} holds no events: check that it is the export")
    return list(chains.values())


def verify_journal(ask: Ask, table: str, keys: Keys) -> Chain:
    if (soundness := ask("soundness")) != "ok":
        raise TamperedError(f"the journal is damaged ({soundness}): restore a backup")
    head, chain, evidence = ask("head"), Chain(table, keys), _EvidenceCheck(ask)
    rows = takewhile(lambda row: row["position"] <= head["position"], all_events(ask))
    for page in _batched(rows):
        events = [chain.add(row["body"].encode(), f"event {row['position']}") for row in page]
        for position, (row, event) in enumerate(
            zip(page, events, strict=True), chain.count - len(page) + 1
        ):
            filed = (row["position"], row["epoch"], row["sequence"], row["subject"], row["type"])
            if filed != (position, event.epoch, event.number, event.subject, event.type):
                raise TamperedError(f"event {row['position']} is filed wrongly: restore a backup")
        evidence.check(events)
    ends_at_head = not head["sequence"] or (chain.cursor and chain.cursor.hash == head["hash"])
    if chain.count != head["position"] or not ends_at_head or _has_strays(ask, chain):
        raise TamperedError(f"the journal should end at event {head['position']}, and does not")
    evidence.finish()
    return chain


class _EvidenceCheck:
    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self._locked_at: dict[int, datetime] = {}
        self._newest_missing: tuple[datetime, str] | None = None
        self._expiries: list[datetime] = []

    def check(self, events: list[Event]) -> None:
        hands = [event.subject for event in events if event.type == HandResult.TYPE]
        stored = self._ask("evidence_hashes", hands=hands)
        for event in events:
            match event.payload:
                case BurnLocked(box=box):
                    self._locked_at[box] = event.time
                case PicturesExpired(before=before):
                    self._expiries = [max([before, *self._expiries])]
                case HandResult(openings=openings):
                    for opening in openings:
                        found = stored.get(f"{event.subject}:{opening.box}")
                        name = f"the evidence for box {opening.box} of hand {event.subject}"
                        if found and found != opening.evidence:
                            raise TamperedError(f"{name} is not what the table signed")
                        if opening.evidence and not found:
                            missing = (self._locked_at[opening.box], name)
                            self._newest_missing = max(missing, self._newest_missing or missing)

    def finish(self) -> None:
        if (missing := self._newest_missing) and not any(
            missing[0] < each for each in self._expiries
        ):
            raise TamperedError(f"{missing[1]} is gone, and had not expired")


def _has_strays(ask: Ask, chain: Chain) -> bool:
    """Whether events lie beyond the head. On a running table, the head has then moved on too."""
    return bool(ask("events", after=chain.count)) and ask("head")["position"] == chain.count


def _batched(rows: Iterator[Json]) -> Iterator[list[Json]]:
    return iter(lambda: list(islice(rows, PAGE)), [])


def _table_named_in(line: str, place: str) -> str:
    try:
        return str(json.loads(line)["source"]).removeprefix(source_of(""))
    except (ValueError, KeyError, TypeError, RecursionError):
        raise TamperedError(f"{place} is not an event: check that this is the export") from None
