"""A thief has a copy of the table's state folder, and its key is then replaced."""

import shutil

import pytest

from tests.feed.test_follower import STATUS, Listener, heartbeats, signed_again
from tests.support import hand_of, zotak
from zotak_pi.errors import ZotakError
from zotak_pi.feed.deliveries import Forked, Rejected
from zotak_pi.feed.keys import parse_keys
from zotak_pi.journal.rotation import rotate_key

HAND = hand_of("9h", "Kc")


@pytest.fixture
def tables(table, new_table, tmp_path):
    """The true table after the rotation, and the thief's."""
    table.steps(HAND).close()
    shutil.copytree(table.state, tmp_path / "stolen")
    rotate_key(table.state)
    return new_table().steps(HAND), new_table("stolen").steps(hand_of("2s", "2c"))


def test_old_events_still_verify_and_a_thief_can_sign_nothing_new(tables, new_table, tmp_path):
    ours, thief = tables
    (tmp_path / "afresh").mkdir()
    shutil.copy(thief.state / "identity.json", tmp_path / "afresh")
    forged = [*thief.bodies, *new_table("afresh").bodies, signed_again(thief, 3, type="other")]
    listener = Listener(ours.keys).hear(forged).hear_live(heartbeats(thief, 3)[0])
    assert not listener.follower.heartbeat("t1", 0) and listener.of(Rejected)
    assert listener.hear(ours.bodies).bodies == ours.bodies and not listener.of(Forked)
    assert listener.hear_live(heartbeats(ours, 2)[0]).follower.heartbeat("t1", 0)


def test_a_thief_cannot_end_the_old_history_another_way(tables):
    ours, thief = tables
    last = (
        next(at for at, each in enumerate(ours.events) if each["keyid"] != ours.events[0]["keyid"])
        - 1
    )
    lie = signed_again(thief, last, time="2026-01-02T00:00:00.000Z")
    listener = Listener(ours.keys).hear([*ours.bodies[:last], lie, *ours.bodies[last:]])
    assert listener.bodies == ours.bodies and len(listener.of(Rejected)) == 1


def test_a_subscriber_catches_up_once_it_has_the_new_lines(tables):
    ours, thief = tables
    listener = Listener(thief.keys).hear(ours.bodies)
    listener.follower.use_keys(ours.keys)
    listener.hear(heartbeats(ours, 1)[0], STATUS)
    assert list(listener.follower.requests(1)) and listener.hear(ours.bodies).bodies == ours.bodies


def test_the_command_prints_every_key_and_needs_the_table_stopped(table, new_table, tmp_path):
    first = zotak("key", "--state", table.state).stdout
    assert "stop it first" in zotak("key", "--state", table.state, "--rotate", status=1).stderr
    table.close()
    for _ in range(2):
        lines = zotak("key", "--state", table.state, "--rotate").stdout
    assert lines == zotak("key", "--state", table.state).stdout and len(lines.splitlines()) == 3
    assert parse_keys(first + lines, "") == parse_keys(lines, "")
    with pytest.raises(ZotakError, match="line 2: t1 already has another key"):
        parse_keys(first + lines.splitlines()[-1], "")
    new_table().steps(HAND).close()
    (tmp_path / "keys").write_text(lines)
    (tmp_path / "export").write_text(zotak("export", "--state", table.state).stdout)
    zotak("verify", "--state", table.state)
    zotak("verify", tmp_path / "export", "--keys", tmp_path / "keys")
