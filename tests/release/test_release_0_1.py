"""Runs release 0.1.0 itself, from the repository's history, beside this one."""

import shutil
import subprocess
import sys

import pytest

from tests import oracle
from tests.support import (
    CLEAR,
    RIVER,
    data_of,
    eventually,
    hand_of,
    json_lines,
    write_scenario,
    zotak,
)

HISTORY = (
    f"{hand_of('2s', '2d')}; correct 2s 2h; deal; noflop; deal; flop; box2 5d; void fouled; end; "
    f"{CLEAR}; deal; flop; box2 As; box3 unreadable; end; enter As Ad; {CLEAR}"
)
SETTLE = """
import sqlite3, sys
from pathlib import Path
from docs.examples.ledger import Ledger
from zotak_pi.feed.deliveries import Delivered
from zotak_pi.feed.follower import Follower
from zotak_pi.feed.signing import read_keys

def handle(delivery):
    assert isinstance(delivery, Delivered), delivery
    ledger.handle(delivery)
    if (event := delivery.event).type == "zotak.hand.opened":
        query = "INSERT INTO wagers VALUES (?1, 1, 'both_black', 100, ?2, 't1', ?1)"
        ledger.database.execute(query, (event.subject, event.time.isoformat()))

ledger = Ledger(sqlite3.connect(":memory:"))
follower = Follower(ledger.database, read_keys(Path(sys.argv[1])), handle, simulated=True)
for line in sys.stdin.buffer:
    follower.receive("zotak/v1/t1/events", line, retained=False, seconds=0)
print(*(paid for (paid,) in ledger.database.execute("SELECT amount FROM payments")))
"""


def replay(state, steps, *options, **how):
    scenario = write_scenario(state.with_suffix(".txt"), steps)
    done = zotak("replay", scenario, "--state", state, "--table", "t1", "--json", *options, **how)
    return json_lines(done.stdout)


@pytest.mark.parametrize(
    ("before", "after", "outcomes"),
    [
        (f"{HISTORY}; deal; flop; box2 9h; box3 fault", "box3 Kc; end", ["resolved"]),
        ("deal; draw 9h 5d Kc; flop; box2 9h", "draw 2c; box3 Kc; end", ["resolved"]),
        (f"{RIVER}; box3 5d; end", "enter 2s 5d", ["resolved"]),
        (f"{RIVER}; box3 5d; end", "wait 60; resume; enter 9h 5d", ["resolved"]),
        ("deal; flop; box2 9h; box3 unreadable; end", "box3 9d; enter 9h Kc", ["resolved"]),
        (f"{RIVER}; void x", f"end; {CLEAR}; deal; noflop", ["returned"]),
    ],
)
def test_a_state_folder_opens_whole_and_plays_on(released, tmp_path, before, after, outcomes):
    def records(**how):
        history = json_lines(zotak("history", "--state", state, "--json", **how).stdout)
        finished = [hand | {"unsure_reads": None} for hand in history if hand["outcome"]]
        return finished, zotak("export", "--state", state, **how).stdout

    replay(state := tmp_path / "state", before, **released)
    hands, export = records(**released)
    events = replay(state, after)
    assert [result["outcome"] for result in data_of(events)] == outcomes
    assert len(data_of(events, "table.recovered")) == before.count("fault")
    now = records()
    assert all(old.items() <= new.items() for old, new in zip(hands, now[0], strict=False))
    assert len(now[0]) >= len(hands) and now[1].startswith(export)
    zotak("verify", "--state", state)


def test_the_releases_hands_replay_from_their_scenarios(released, tmp_path):
    results = data_of(replay(state := tmp_path / "state", HISTORY, **released))
    hands = json_lines(zotak("history", "--state", state, "--json").stdout)
    printed = (zotak("show", each["hand"], "--state", state, "--scenario").stdout for each in hands)
    replayed = data_of(replay(tmp_path / "again", "".join(printed)))
    assert [each["squares"] for each in replayed] == [each["squares"] for each in results]


def test_a_backup_is_restored(released, tmp_path):
    (folder := tmp_path / "site").mkdir()
    config, state = ["--config", folder / "zotak.toml"], folder / "state"
    options = ["--broker", "mqtt://127.0.0.1", "--simulated", "--state", state, *config]
    zotak("init", "--table", "t1", *options, **released)
    replay(state, f"{HISTORY}; {RIVER}", **released)
    zotak("backup", tmp_path / "t1.zip", *config, **released)
    export = zotak("export", "--state", state, **released).stdout
    shutil.rmtree(folder)
    zotak("restore", tmp_path / "t1.zip", *config)
    events = replay(state, f"end; {hand_of('9h', 'Kc')}")
    assert [result["burns"] for result in data_of(events)] == [[], ["9h", "Kc"]]
    assert zotak("export", "--state", state).stdout.startswith(export)
    zotak("verify", "--state", state)


def test_a_subscribers_folder_goes_on_from_mid_hand(released, tmp_path, broker, background):
    def follow(steps, awaited, **how):
        table = background("replay", write_scenario(tmp_path / "steps", steps), *serving, **how)
        eventually(lambda: table.said("started"))
        (tmp_path / "keys").write_text(zotak("key", "--state", state).stdout)
        subscriber = background("subscribe", *following, **how)
        eventually(lambda: subscriber.said(awaited))
        assert (subscriber.stop(), table.stop()) == (0, 0)
        return [int(event["sequence"]) for event in subscriber.events]

    state = tmp_path / "state"
    serving = ["--state", state, "--broker", broker.url, "--stay"]
    following = ["--broker", broker.url, "--state", tmp_path / "own", "--keys", tmp_path / "keys"]
    following += ["--simulated", "--json"]
    numbers = follow("deal; flop; box2 9h", "zotak.hand.burn", **released)
    numbers += follow("box3 Kc; end", '"burns":["9h","Kc"]')
    assert numbers == list(range(1, len(numbers) + 1))


def test_the_releases_subscriber_and_ledger_settle_from_this_table(released, table, tmp_path):
    hands = [
        hand_of("2s", "9c"),
        f"deal; flop; box2 unreadable; box3 Kc; end; box2 3s; {CLEAR}",
        f"deal; flop; box2 4s; box3 5d; box3 empty; end; enter 4s 4c; {CLEAR}",
        f"{RIVER}; end; deal; {CLEAR}; end",
        "wait 1; flop; end",
        "wait 1; deal; void fouled; end",
    ]
    table.steps(f"wait 1; {'; '.join(hands)}")
    (tmp_path / "keys").write_text(table.table.recorder.signer.keys_line)
    command, feed = [sys.executable, "-c", SETTLE, tmp_path / "keys"], b"\n".join(table.bodies)
    paid = subprocess.check_output(command, input=feed, **released).split()
    assert len(table.results) == len(hands)
    assert list(map(int, paid)) == [
        oracle.due(each["burns"], "both_black", 100) for each in table.results
    ]
