"""Each way in which MQTT loses, doubles or hides a message, against a real broker."""

import json
import signal
import sqlite3
import subprocess
import time

import pytest
from paho.mqtt import publish, subscribe

from tests.support import ROOT, data_of, eventually, hand_of, write_scenario, zotak
from zotak_pi.feed.broker import Broker
from zotak_pi.feed.deliveries import Delivered, Trouble
from zotak_pi.feed.link import MqttLink
from zotak_pi.feed.subscriber import Subscriber
from zotak_pi.sim.mosquitto import Mosquitto
from zotak_pi.table.recorder import mint
from zotak_pi.table.replays import Replays

HAND = hand_of("9h", "Kc")
ASK = Replays.ask


class Floor:
    """Tables and subscribers on real connections, all stepped from the test's thread."""

    def __init__(self, opened):
        self._opened, self._turns = opened, []

    def connect(self, table, broker, client_id=None):
        name = table.view.table
        topics = [f"zotak/v1/{name}/replay", f"zotak/v1/{name}/status"]
        table.link = MqttLink(broker, client_id or mint(), topics, table.table.inbox.wake)
        table.link.open(table.table.connect(table.link).will)
        self._opened.callback(table.link.close)
        table.clock.seconds = time.monotonic
        self._turns.append(lambda: (table.table.inbox.wait(0.01), table.table.step()))
        return table

    def follow(self, table, broker):
        heard, database = [], sqlite3.connect(":memory:")
        subscriber = Subscriber(broker, database, table.keys, heard.append, simulated=True)
        self._opened.enter_context(subscriber)
        self._turns.append(lambda: subscriber.poll(0.001))
        subscriber.heard = heard
        subscriber.bodies = lambda: [
            each.canonical for each in heard if isinstance(each, Delivered)
        ]
        return subscriber

    def until(self, condition):
        return eventually(condition, meanwhile=lambda: [turn() for turn in self._turns])

    def until_fault(self, table, name):
        self.until(lambda: table.view.faults.get("feed", "").startswith(name))

    def until_caught_up(self, subscriber, table):
        self.until(lambda: len(subscriber.bodies()) == table.table.journal.newest)
        assert subscriber.bodies() == table.bodies


@pytest.fixture
def floor(opened):
    return Floor(opened)


@pytest.fixture
def place(broker):
    return Broker.at(broker.url)


def test_the_table_plays_on_without_a_broker_and_then_sends_its_backlog(
    floor, table, broker, place
):
    broker.kill()
    floor.connect(table, place)
    floor.until_fault(table, "broker_unreachable")
    assert len(table.steps(";".join([HAND] * 10)).results) == 10
    broker.start()
    floor.until(lambda: table.view.connected and not table.view.backlog and not table.view.faults)
    floor.until_caught_up(floor.follow(table, place), table)


def test_acknowledged_events_that_a_killed_broker_lost_are_fetched(floor, table, broker, place):
    floor.connect(table.steps(HAND), place)
    floor.until(lambda: table.view.connected and not table.view.backlog)
    broker.kill()
    subscriber = floor.follow(table, place)
    floor.until(lambda: any(isinstance(each, Trouble) for each in subscriber.heard))
    broker.start()
    floor.until_caught_up(subscriber, table)


def test_a_subscriber_that_missed_more_than_the_brokers_queue_gets_it_all(floor, table, place):
    floor.connect(table.steps(";".join(["deal; noflop"] * 400)), place)
    floor.until(lambda: table.view.connected and not table.view.backlog)
    assert table.table.journal.newest > 1200
    floor.until_caught_up(floor.follow(table, place), table)


def test_a_broker_that_hangs_is_a_named_fault(floor, table, broker, place, monkeypatch):
    monkeypatch.setattr("zotak_pi.table.publisher.ACKNOWLEDGE_SECONDS", 1)
    floor.connect(table, place)
    floor.until(lambda: table.view.connected)
    broker.process.send_signal(signal.SIGSTOP)
    table.steps(HAND)
    floor.until_fault(table, "broker_silent")
    broker.process.send_signal(signal.SIGCONT)
    floor.until_caught_up(floor.follow(table, place), table)


def test_bad_retained_and_flooding_requests_harm_nothing(floor, table, broker, place, monkeypatch):
    epoch, topic = table.steps(HAND).events[0]["epoch"], "zotak/v1/t1/replay"
    everything = json.dumps({"epoch": epoch, "first": 1, "count": 10**9})
    publish.single(topic, everything, 1, retain=True, port=broker.port)
    table.table.journal.delivered = table.table.journal.newest
    answered = []
    monkeypatch.setattr(Replays, "ask", lambda *asked: (answered.append(asked), ASK(*asked)))
    floor.connect(table, place)
    floor.until(lambda: table.view.connected and table.table.publisher.is_idle)
    assert not answered
    subscriber = floor.follow(table, place)
    floor.until_caught_up(subscriber, table)

    junk = [
        b"",
        b"{",
        b"\xff",
        b"[" * 5000,
        everything.replace('"first": 1', f'"first": {10**30}'),
        b'{"action":"void"}',
    ]
    flood = [everything.replace('"first": 1', f'"first": {1 + n % 9}') for n in range(600)]
    publish.multiple([(topic, payload) for payload in junk + flood], port=broker.port)
    table.steps(HAND)
    floor.until_caught_up(subscriber, table)
    assert [result["outcome"] for result in table.results] == [
        "resolved"
    ] * 2 and not table.view.faults


@pytest.mark.parametrize("client_id", [None, "same"])
def test_a_second_table_with_the_same_id_is_a_named_fault(floor, new_table, place, client_id):
    tables = [floor.connect(new_table(name), place, client_id) for name in ("one", "two")]
    floor.until(lambda: any("duplicate_table" in str(each.view.faults) for each in tables))


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_the_status_says_offline_however_the_table_stops(broker, background, tmp_path, stop):
    def status():
        message = subscribe.simple("zotak/v1/t1/status", port=broker.port)
        return json.loads(message.payload)

    scenario = write_scenario(tmp_path / "hand", HAND)
    replay = background(
        "replay",
        scenario,
        "--table",
        "t1",
        "--broker",
        broker.url,
        "--stay",
        "--state",
        tmp_path / "s",
    )
    assert status()["online"]
    replay.process.send_signal(stop)
    eventually(lambda: not status()["online"])


def test_subscribe_resumes_where_it_stopped(broker, background, tmp_path):
    scenario, keys = write_scenario(tmp_path / "hand", HAND), tmp_path / "keys"
    serving = ["replay", scenario, "--state", tmp_path / "table", "--broker", broker.url, "--json"]
    published, received = zotak(*serving).stdout.splitlines(), []
    keys.write_text(zotak("key", "--state", tmp_path / "table").stdout)
    for _ in range(2):
        replay = background(*serving, "--stay")
        subscriber = background(
            "subscribe",
            "--broker",
            broker.url,
            "--state",
            tmp_path / "sub",
            "--keys",
            keys,
            "--simulated",
            "--json",
        )
        eventually(
            lambda replay=replay, subscriber=subscriber: (
                len(replay.out) == 9 and replay.out[-1] in subscriber.out
            )
        )
        assert (subscriber.stop(), replay.stop()) == (0, 0)
        published += replay.out
        received += subscriber.out
    assert received == published


@pytest.fixture
def casino(tmp_path, opened, certificate):
    """A broker on the manual's own configuration, with its paths and port changed."""
    (tmp_path / "passwords").write_text(
        "t1:t1-secret\nt2:t2-secret\nsettlement:settlement-secret\n"
    )
    subprocess.run(
        ["mosquitto_passwd", "-U", tmp_path / "passwords"], check=True, capture_output=True
    )
    for name in ("server.crt", "server.key"):
        (tmp_path / name).write_text(certificate.read_text())
    examples = ROOT / "docs/examples"
    (tmp_path / "mosquitto.acl").write_text((examples / "mosquitto.acl").read_text())
    settings = (
        (examples / "mosquitto.conf").read_text().replace("/etc/mosquitto/zotak", str(tmp_path))
    )
    broker = opened.enter_context(Mosquitto(tmp_path, settings.replace("listener 8883", "")))

    def login(username, password=None, host="localhost", ca_file=certificate):
        (secret := tmp_path / "password").write_text(f"{password or username + '-secret'}\r\n")
        url = f"mqtts://{host}:{broker.port}"
        return Broker.at(url, username=username, password_file=secret, ca_file=ca_file)

    return login


def test_the_manuals_broker_carries_events_and_replays_over_tls(floor, table, casino):
    floor.connect(table.steps(HAND), casino("t1"))
    floor.until(lambda: table.view.connected and not table.view.backlog)
    floor.until_caught_up(floor.follow(table, casino("settlement")), table)
    assert not table.view.faults


@pytest.mark.parametrize(
    ("login", "fault"),
    [
        ({"username": "t1", "password": "wrong"}, "bad_login"),
        ({"username": "t1", "ca_file": None}, "bad_certificate"),
        ({"username": "t1", "host": "127.0.0.1"}, "bad_certificate"),
        ({"username": "t2"}, "publish_denied"),
    ],
)
def test_a_refusal_is_a_named_fault_and_loses_nothing(floor, table, casino, login, fault):
    floor.connect(table.steps(HAND), casino(**login))
    floor.until_fault(table, fault)
    assert table.table.journal.delivered == 0
    assert data_of(table.events, "table.fault")[-1]["fault"].startswith(fault)


def test_a_subscription_that_is_granted_but_forbidden_is_not_silent(
    floor, table, casino, monkeypatch
):
    monkeypatch.setattr("zotak_pi.feed.subscriber.STALE_SECONDS", 0.5)
    floor.connect(table, casino("t1"))
    subscriber = floor.follow(table, casino("t2"))
    floor.until(lambda: "no heartbeat from t1" in str(subscriber.heard))
