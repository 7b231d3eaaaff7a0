"""Brings an old journal up to date, in one transaction.

A migration uses only SQL and JSON, and never the current classes, which will change after it is
written. The keys of old formats keep the words of their time, and must not be renamed. `_from_N`
migrates from version N, and any other name that ends in a number belongs to that version.
"""

import hashlib
import json
import secrets
import sqlite3
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from zotak_pi.journal.errors import UnreadableStateError

Json = dict[str, Any]


def migrate(database: sqlite3.Connection, version: int) -> None:
    migrations = (_from_1, _from_2, _from_3, _from_4, _from_5)
    database.execute("BEGIN IMMEDIATE")
    try:
        with database:
            for migration in migrations[version - 1 :]:
                migration(database)
            database.execute(f"PRAGMA user_version = {len(migrations) + 1}")
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UnreadableStateError from None


_TABLES_2 = """
DROP INDEX inputs_of_hand;
ALTER TABLE inputs RENAME TO inputs_1;
CREATE INDEX inputs_1_of_hand ON inputs_1 (hand);
CREATE TABLE inputs (
    position INTEGER PRIMARY KEY, hand TEXT, follows INTEGER NOT NULL, time TEXT NOT NULL,
    seconds REAL NOT NULL, source TEXT NOT NULL, what TEXT NOT NULL, details TEXT NOT NULL);
CREATE INDEX inputs_of_hand ON inputs (hand) WHERE hand IS NOT NULL;
CREATE TABLE unread_evidence (
    hand TEXT NOT NULL, box INTEGER NOT NULL, time TEXT NOT NULL, media_type TEXT NOT NULL,
    content BLOB NOT NULL, PRIMARY KEY (hand, box));
CREATE INDEX unread_pictures ON unread_evidence (time) WHERE media_type = 'image/jpeg';
ALTER TABLE head ADD COLUMN checksum TEXT;
ALTER TABLE head ADD COLUMN live_hand TEXT
"""
_LIVE_1 = ("preflop", "flop", "turn", "river", "voided")
_LAID_1 = {"turn": "2", "river": "23", "paid": "23"}


def _from_1(database: sqlite3.Connection) -> None:
    """Version 2 stores inputs as structured entries, and has a checksum on the snapshot."""
    for statement in _TABLES_2.split(";"):
        database.execute(statement)
    seen: list[str] = []
    query = "SELECT hand FROM events WHERE type = 'zotak.hand.opened' ORDER BY position"
    for (hand,) in database.execute(query).fetchall():
        rows = _entries_2(database, hand, seen := [])
        database.executemany("INSERT INTO inputs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows)
    database.execute("DROP TABLE inputs_1")

    stored, position = database.execute("SELECT snapshot, position FROM head").fetchone()
    if not stored and not position:
        return
    state = _state_2(database, json.loads(stored))
    is_undecided = state["phase"] not in ("voided", "ended", "closed")
    stand_ins = [{"rank": rank, "suit": suit, "deck": None} for rank, suit in map(list, seen)]
    snapshot = json.dumps(
        {"state": state, "faults": _open_faults(database), "stand_ins": stand_ins * is_undecided}
    ).encode()
    live_hand = state["hand"]["id"] if is_undecided or state["phase"] == "voided" else None
    database.execute(
        "UPDATE head SET snapshot = ?, checksum = ?, live_hand = ?",
        (snapshot, hashlib.sha256(snapshot).hexdigest(), live_hand),
    )


def _entries_2(database: sqlite3.Connection, hand: str, seen: list[str]) -> list[tuple[Any, ...]]:
    """Rebuild a hand's entries. Version 1 stored presses and reports as text, and no orders."""
    entries: list[tuple[int, str, str, str, Json]] = []
    query = "SELECT follows, time, what, card FROM inputs_1 WHERE hand = ? ORDER BY position"
    for follows, time, prose, card in database.execute(query, (hand,)):
        source = "dealer" if prose.startswith("pressed") else f"box{prose[4]}"
        seen += [card] if card and card not in seen else []
        details = {"stand_in": seen.index(card) + 1} if card else {}
        entries.append((follows, time, source, prose.split()[-1], details))

    query = """SELECT position, time, body FROM events WHERE hand = ?
        AND type IN ('zotak.hand.resumed', 'zotak.hand.result', 'zotak.hand.corrected')"""
    for position, time, body in database.execute(query, (hand,)):
        event = json.loads(body)
        for source, what, details in _order_behind(event["type"], event["data"]):
            entries.append((position - 1, time, source, what, details))
        if event["type"] == "zotak.hand.result" and entries:
            burns = [card for card in event["data"]["burns"] if card in seen]
            entries[-1][-1]["published"] = {card: seen.index(card) + 1 for card in burns}
    return [
        (hand, follows, time, _unix(time), source, what, json.dumps(details))
        for follows, time, source, what, details in sorted(entries, key=lambda entry: entry[0])
    ]


def _order_behind(kind: str, data: Json) -> Iterator[tuple[str, str, Json]]:
    """Yield the order that must have caused this event, if a supervisor did."""
    if not data["supervisor"]:
        return
    details: Json = {key: data[key] for key in ("reason", "burns", "outcome") if key in data}
    action = {"zotak.hand.resumed": "resume", "zotak.hand.corrected": "correct"}.get(kind)
    if not action:
        action = {"resolved": "enter", "void": "void", "returned": "close"}[data["outcome"]]
        details["leaves"] = {"enter": "ended", "void": "voided", "close": "closed"}[action]
    yield data["supervisor"], action, details


def _state_2(database: sqlite3.Connection, old: Json) -> Json:
    # Version 1 has two shapes. The earlier one has `was_voided` in place of two other fields.
    if old["hand"] and old["hand"].pop("was_voided", None) is not None:
        old["hand"].setdefault("ended_blind", False)
        old.setdefault("shrouded", [2, 3])
    phase, hand, boxes, shoe_up, shrouded = _exactly(old, "phase hand boxes shoe_up shrouded")
    return {
        "phase": phase,
        "hand": hand and _hand_2(database, hand, phase, boxes),
        "boxes": {f"box{box}": boxes[box]["sight"].replace("unidentified", "card") for box in "23"},
        "shoe_up": shoe_up,
        "poker_is_live": phase in _LIVE_1,
        "void_had_flop": False,
        "off_seconds": 0.0,
        "last_press": None,
        "clock_reference": None,
        "void_cards_in": [f"box{box}" for box in shrouded],
        "deck_in_doubt": False,
    }


def _hand_2(database: sqlite3.Connection, old: Json, phase: str, boxes: Json) -> Json:
    kept = "id odds holds irregularities box_ready boxes_disturbed ended_blind"
    changed = "burns end_prompted deal_owed drawn"
    burns, end_prompted, deal_owed, drawn, *values = _exactly(old, f"{changed} {kept}")
    query = "SELECT time FROM events WHERE hand = ? AND type = 'zotak.hand.bets_closed'"
    closed = database.execute(query, (old["id"],)).fetchone()
    return dict(zip(kept.split(), values, strict=True)) | {
        "closed_at": closed and _unix(closed[0]),
        "burns": {
            f"box{box}": _burn_2(burns.get(box), boxes[box]) for box in _LAID_1.get(phase, "")
        },
        "doubts": [],
        "out_of_turn": [],
        "is_left_behind": "button_out_of_turn" in old["holds"],
        "awaits_boxes": False,
        "is_unproven": False,
        "end_pressed_at": 0.0 if end_prompted else None,
        "deal_owed_since": 0.0 if deal_owed else None,
        "drawn": [_card_2(card) for card in drawn],
    }


def _burn_2(old: Json | None, box: Json) -> Json:
    """An unread burn becomes lost, since version 1 did not record whether it stayed in sight."""
    unread = (None, secrets.token_hex(16), None)
    identity, salt, evidence = _exactly(old, "identity salt evidence") if old else unread
    return {
        "salt": salt,
        "sealed": None,
        "card": _card_2(identity),
        "evidence": evidence,
        "showing": _card_2(box["identity"]),
        "lifted_at": None,
        "is_lost": not old,
    }


def _card_2(identity: Json | None) -> Json | None:
    if not identity:
        return None
    card, deck = _exactly(identity, "card deck")
    return {**card, "deck": deck}


def _from_2(database: sqlite3.Connection) -> None:
    """Version 3 can have a board, and remembers what the dealer has yet to settle."""
    if not (snapshot := _read_snapshot(database)):
        return
    state = snapshot["state"]
    snapshot |= {"duties": {"to_settle": [], "corrected": {}}, "events_taken": None}
    state |= {"board_camera": "none", "board": []}
    if hand := state["hand"]:
        has_flop = state["phase"] in ("flop", "turn", "river", "paid")
        hand |= dict.fromkeys(("board_evidence", "board_ahead_since"))
        hand |= {"board": [], "board_excused": 0, "is_swept": False, "is_flop_unseen": False}
        hand["flop_known_by"] = "button" if has_flop else None
    _write_snapshot(database, snapshot)


def _from_3(database: sqlite3.Connection) -> None:
    """Version 4 has a few small state machines in place of many flags."""
    if not (snapshot := _read_snapshot(database)):
        return
    old = snapshot["state"]
    # The dealer is not told to pay the last result again, since it may have been paid.
    snapshot["dealer_tasks"] = snapshot.pop("duties") | {
        "offered": None,
        "must_check_deck": old["deck_in_doubt"],
        "must_learn_deck": False,
    }
    snapshot["placeholders"] = snapshot.pop("stand_ins")
    snapshot["state"] = _state_4(old)
    _write_snapshot(database, snapshot)


_TABLES_5 = """
CREATE TABLE unread_reports (
    hand TEXT NOT NULL, entry INTEGER NOT NULL, explanation TEXT NOT NULL, withheld TEXT,
    PRIMARY KEY (hand, entry));
CREATE TABLE unread_frames (
    hand TEXT NOT NULL, entry INTEGER NOT NULL, time TEXT NOT NULL, content BLOB NOT NULL,
    PRIMARY KEY (hand, entry));
CREATE INDEX unread_frames_by_time ON unread_frames (time)
"""


def _from_4(database: sqlite3.Connection) -> None:
    """Version 5 keeps the reasons and pictures of burns that were not read."""
    for statement in _TABLES_5.split(";"):
        database.execute(statement)


def _from_5(database: sqlite3.Connection) -> None:
    """Version 6 remembers the limits, since a supervisor can change them, and the staff."""
    if not (snapshot := _read_snapshot(database)):
        return
    query = "SELECT body FROM events WHERE type = 'zotak.hand.opened' ORDER BY position DESC"
    newest = database.execute(f"{query} LIMIT 1").fetchone()
    limits = newest and json.loads(newest[0])["data"]["limits"]
    limits = limits and {"squares": {}} | limits
    snapshot["limits"] = dict.fromkeys(("this_hand", "next_hand", "configured"), limits)
    snapshot["limits"]["supervisor"] = None
    snapshot["staff"] = dict.fromkeys(("last_change", "dealer", "hands_dealer"))
    snapshot["staff"] |= {"accounts": {}, "is_set_up": False}
    if hand := snapshot["state"]["hand"]:
        # Version 5 did not record this, so assume that a card may be another hand's.
        hand["was_out_of_step"] = snapshot["state"]["phase"] in _AFTER_THE_FLOP
    _write_snapshot(database, snapshot)


_AFTER_THE_FLOP = ("flop", "turn", "river", "paid")
_BOARD_SIGHTS = {"starting": None, "up": "empty", "down": "fault"}
_LONG_OUTAGE_SECONDS = 3600.0


def _state_4(old: Json) -> Json:
    phase, hand = old["phase"], old["hand"]
    sights = old["boxes"] | {"shoe": "empty" if old["shoe_up"] else "fault"}
    if old["board_camera"] != "none":
        sights["board"] = "card" if old["board"] else _BOARD_SIGHTS[old["board_camera"]]
    # Version 4 never holds a hand before its flop, but returns the wagers. So a hand that was held
    # then is marked as having had a long outage, which returns them at start-up.
    is_in_doubt = phase in ("open", "preflop") and any(
        hand[key] for key in ("holds", "is_left_behind", "is_unproven")
    )
    # A hand that was still waiting for matching cards after an outage starts that check again.
    is_in_doubt |= phase in _AFTER_THE_FLOP and hand["is_unproven"]
    poker, since = _poker_4(old)
    return {
        **{key: old[key] for key in ("phase", "board", "clock_reference", "void_cards_in")},
        "hand": hand and _hand_4(hand, phase),
        "poker": poker,
        "poker_since": since or 0.0,
        "sights": sights,
        "askew": [],
        "early_draws": [],
        "off_seconds": _LONG_OUTAGE_SECONDS if is_in_doubt else old["off_seconds"],
        "last_press": None,
    }


def _poker_4(old: Json) -> tuple[str, float | None]:
    phase, hand = old["phase"], old["hand"]
    if phase not in ("open", "preflop", *_AFTER_THE_FLOP):
        live = "void_after_flop" if old["void_had_flop"] else "other_hand"
        return live if old["poker_is_live"] else "in_step", None
    if hand["is_left_behind"]:
        return "other_hand" if old["poker_is_live"] else "other_hand_over", None
    if phase == "open":
        return "box_covered" if hand["boxes_disturbed"] else "may_be_dealt", None
    if phase != "paid" and hand["end_pressed_at"] is not None:
        return "over_unseen" if hand["ended_blind"] else "said_over", hand["end_pressed_at"]
    if hand["is_flop_unseen"]:
        return "flop_unseen", None
    if phase == "preflop" and hand["deal_owed_since"] is not None:
        return "deal_owed", hand["deal_owed_since"]
    return "in_step", hand["end_pressed_at"]


def _hand_4(old: Json, phase: str) -> Json:
    burns = {box: _burn_4(burn) for box, burn in old["burns"].items()}
    if old["box_ready"] and (box := {"flop": "box2", "turn": "box3"}.get(phase)):
        burns[box] = {"status": "due", "salt": "", "sealed": _face_4(None, None)}
        burns[box] |= {"read": None, "left_at": None}
    holds = [hold for cause in old["holds"] for hold in _holds_4(cause, old)]
    return {
        **{key: old[key] for key in ("id", "odds", "closed_at", "irregularities")},
        "burns": burns,
        "board": {
            "cards": old["board"],
            "evidence": old["board_evidence"],
            "flop_known_by": old["flop_known_by"],
            "is_swept": old["is_swept"],
            "ahead_since": old["board_ahead_since"],
        },
        "drawn": old["drawn"] + [None] * ("shoe_down" in old["irregularities"]),
        "cards_to_match": 0,
        "holds": holds if phase in _AFTER_THE_FLOP else [],
        "deferred_holds": [hold for cause in old["doubts"] for hold in _holds_4(cause, old)],
    }


def _holds_4(cause: str, hand: Json) -> list[Json]:
    """Convert a hold. Version 3 did not record which box or button it was for."""
    plain: Json = {"cause": cause, "box": None, "button": None}
    if cause == "button_out_of_turn":
        return [plain | {"button": button} for button in hand["out_of_turn"]] or [plain]
    if cause == "no_flop_in_doubt":
        return [plain | {"cause": "button_out_of_turn", "button": "noflop"}]
    if cause == "board_before_deal":
        return [plain | {"cause": "next_hand_begun"}]
    if cause == "burn_out_of_sight":
        lost = [box for box, burn in hand["burns"].items() if burn["is_lost"]]
        return [plain | {"box": box} for box in lost] or [plain]
    return [plain]


def _burn_4(old: Json) -> Json:
    read = _face_4(old["card"], old["evidence"])
    if old["card"]:
        status = "read" if old["showing"] == old["card"] else "disturbed"
    else:
        status = "lost" if old["is_lost"] or old["lifted_at"] is not None else "laid"
    return {
        "status": status,
        "salt": old["salt"],
        # Release 0.1.0 made no seals. It committed to each burn as it was read.
        "sealed": _face_4(**old["sealed"]) if old["sealed"] else read,
        "read": read if old["card"] else None,
        "left_at": None,
    }


def _face_4(card: Json | None, evidence: str | None) -> Json:
    return {"card": card, "evidence": evidence, "is_unfamiliar": False}


def _read_snapshot(database: sqlite3.Connection) -> Json | None:
    query = "SELECT CAST(snapshot AS BLOB), checksum FROM head"
    stored, checksum = database.execute(query).fetchone()
    if stored and hashlib.sha256(stored).hexdigest() != checksum:
        raise ValueError("the snapshot is damaged")
    return json.loads(stored) if stored else None


def _write_snapshot(database: sqlite3.Connection, snapshot: Json) -> None:
    stored = json.dumps(snapshot).encode()
    database.execute(
        "UPDATE head SET snapshot = ?, checksum = ?", (stored, hashlib.sha256(stored).hexdigest())
    )


def _open_faults(database: sqlite3.Connection) -> dict[str, str]:
    query = """SELECT body FROM events
        WHERE type IN ('zotak.table.fault', 'zotak.table.recovered') ORDER BY position"""
    changes = (json.loads(body)["data"] for (body,) in database.execute(query))
    latest = {change["part"]: change.get("fault") for change in changes}
    return {part: fault for part, fault in latest.items() if fault}


def _exactly(fields: Json, names: str) -> list[Any]:
    """Return the values of these keys. Raises `ValueError` unless they are the only keys."""
    if fields.keys() != set(names.split()):
        raise ValueError("a field is unknown or missing")
    return [fields[name] for name in names.split()]


def _unix(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()
