"""The questions that staff can ask of a journal. No answer holds a secret."""

import hashlib
import json
from base64 import b64encode
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from zotak_pi.errors import ZotakError
from zotak_pi.journal import database
from zotak_pi.journal.reader import JournalReader

PAGE = 500
RESULTS = ("zotak.hand.result", "zotak.hand.corrected")
QUESTIONS = ("hands", "recent", "hand", "events", "head", "soundness", "evidence_hashes")

Json: TypeAlias = dict[str, Any]


class Ask(Protocol):
    """Puts one of `QUESTIONS` to a journal, directly or through its daemon."""

    def __call__(self, question: str, /, **arguments: Any) -> Any: ...


def answer(state: Path, question: str, /, **arguments: Any) -> Any:
    if question not in QUESTIONS:
        raise ZotakError(f"ask one of: {', '.join(QUESTIONS)}")
    with database.reading(state) as connection:
        return getattr(Records(JournalReader(connection)), question)(**arguments)


class Records:
    def __init__(self, journal: JournalReader) -> None:
        self._journal = journal

    def hands(self, after: int = 0) -> list[Json]:
        """A page of hands, oldest first."""
        return [self._summary(*each) for each in self._journal.hands_after(after, PAGE)]

    def recent(self, count: int, before: int | None = None) -> list[Json]:
        """Newest first."""
        hands = self._journal.hands(min(count, PAGE), before=before)
        return [self._summary(*each) for each in hands]

    def hand(self, hand: str) -> Json:
        """A hand with its timeline and evidence. The start of its id is enough."""
        matches = self._journal.hands_starting(hand.strip().lower())
        if len(matches) != 1:
            problem = "more than one hand starts with" if matches else "no hand has the id"
            raise ZotakError(f"{problem} {hand!r:.70}: `zotak history` lists the ids")
        events = self._events_of(hand := matches[0])
        is_released = _is_released(events)
        steps = [((position, 0), event["time"], _describe(event)) for position, event in events]
        for follows, time, what, card in self._journal.inputs_of(hand):
            steps.append(((follows, 1), time, f"{what} {card}" if card and is_released else what))
        steps.sort(key=lambda step: step[0])
        return self._summary(events[0][0], hand) | {
            "timeline": [{"time": time, "what": what} for _, time, what in steps],
            "evidence": self._evidence_notes(hand, events) if is_released else [],
        }

    def events(self, after: int = 0) -> list[Json]:
        """A page of signed events, each with the columns by which the journal finds it."""
        names = ("position", "epoch", "sequence", "subject", "type", "time")
        return [
            dict(zip(names, row, strict=False)) | {"body": row[-1].decode(errors="replace")}
            for row in self._journal.rows_after(after, PAGE)
        ]

    def head(self) -> Json:
        return vars(self._journal.read_head())

    def soundness(self) -> str:
        """SQLite's own verdict on the file, its indexes included."""
        return str(self._journal.database.execute("PRAGMA integrity_check(1)").fetchone()[0])

    def evidence_hashes(self, hands: list[str]) -> dict[str, str]:
        """By `HAND:BOX`, for hands that have a result."""
        return {
            f"{hand}:{box}": hashlib.sha256(evidence.content).hexdigest()
            for hand in hands[:PAGE]
            for box in (2, 3)
            if (evidence := self._journal.evidence(hand, box))
            and self._journal.newest_of(hand, *RESULTS)
        }

    def _events_of(self, hand: str) -> list[tuple[int, Json]]:
        return [(position, json.loads(body)) for position, body in self._journal.events_of(hand)]

    def _summary(self, position: int, hand: str) -> Json:
        events = [event for _, event in self._events_of(hand)]
        results = [event for event in events if event["type"] in RESULTS]
        result = results[-1]["data"] if results else {}
        inputs = self._journal.inputs_of(hand)
        return {
            "position": position,
            "hand": hand,
            "opened": events[0]["time"],
            "ended": results[0]["time"] if results else None,
            "has_begun": len(events) > 1,
            **{
                key: result.get(key)
                for key in ("outcome", "revision", "total", "supervisor", "reason")
            },
            "burns": result.get("burns", []),
            "winners": [
                each["id"] for each in result.get("squares", []) if each["result"] == "win"
            ],
            "holds": [
                each["data"]["cause"] for each in events if each["type"] == "zotak.hand.held"
            ],
            "irregularities": result.get("irregularities", []),
            "unsure_reads": sum(what.endswith("unidentified") for _, _, what, _ in inputs),
        }

    def _evidence_notes(self, hand: str, events: list[tuple[int, Json]]) -> list[Json]:
        result = next(event["data"] for _, event in events if event["type"] in RESULTS)
        notes = []
        for opening in filter(lambda each: each["evidence"], result["openings"]):
            note = {"box": opening["box"], "card": opening["card"], "sha256": opening["evidence"]}
            if not (evidence := self._journal.evidence(hand, opening["box"])):
                notes.append(note | {"kind": "expired"})
            elif evidence.media_type == "image/jpeg":
                notes.append(
                    note | {"kind": "picture", "jpeg": b64encode(evidence.content).decode()}
                )
            else:
                # The UID is left out: with its card, it is a line of the secret table of tags.
                reads = json.loads(evidence.content)
                notes.append(note | {"kind": "tag", "deck": reads["deck"], "reads": reads["reads"]})
        return notes


def _is_released(events: list[tuple[int, Json]]) -> bool:
    """Whether the hand was resolved, and still stands so."""
    outcomes = [event["data"]["outcome"] for _, event in events if event["type"] in RESULTS]
    return bool(outcomes) and outcomes[0] == outcomes[-1] == "resolved"


def _describe(event: Json) -> str:
    kind, data = event["type"].removeprefix("zotak.hand."), event["data"]
    words = {
        "opened": "betting opened",
        "bets_closed": f"betting closed by the {data.get('by')}",
        "flop": "flop dealt",
        "burn": f"burn locked in box {data.get('box')}",
        "held": f"held: {data.get('cause', '').replace('_', ' ')}",
        "result": " ".join([data.get("outcome", ""), *data.get("burns", [])]),
        "corrected": " ".join(["corrected to", data.get("outcome", ""), *data.get("burns", [])]),
    }.get(kind, kind)
    return (
        f"{words}, by {data['supervisor']}: {data['reason']}" if data.get("supervisor") else words
    )
