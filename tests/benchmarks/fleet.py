"""One `zotak subscribe` that follows 500 tables at 60 hands an hour, heartbeats included."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.figures import Figure, cpu_seconds
from tests.benchmarks.latency import paho
from tests.simulation.network import Wire
from tests.support import ZOTAK, Background, Played, eventually, hand_of
from zotak_pi.feed.messages import HEARTBEAT_SECONDS
from zotak_pi.sim.mosquitto import Mosquitto

TABLES, SECONDS = 500, 60


def one_minute(folder, number):
    """What a real table sends in a minute that holds one hand, and its line for the keys file."""
    table = Played(folder / f"t{number}", f"t{number}")
    table.table.connect(wire := Wire())
    table.steps(hand_of("9h", "Kc"))
    while sum(topic.endswith("status") for topic, _ in wire.sent) < SECONDS / HEARTBEAT_SECONDS + 2:
        table.steps("wait 0")
    table.close()
    return wire.sent, table.table.recorder.signer.keys_line


def subscriber(folder, broker):
    places = ["--state", folder / "own", "--keys", folder / "keys"]
    return Background(
        [*ZOTAK, "subscribe", "--broker", broker.url, *places, "--simulated", "--json"]
    )


def measure():
    with TemporaryDirectory() as name, Mosquitto(folder := Path(name)) as broker:
        sent, lines = zip(*(one_minute(folder, number) for number in range(TABLES)), strict=True)
        (folder / "keys").write_text("\n".join(lines))
        schedule = sorted(
            ((at + number / TABLES) / len(messages) * SECONDS, *message)
            for number, messages in enumerate(sent)
            for at, message in enumerate(messages)
        )
        running, client = subscriber(folder, broker), paho(broker.port)
        try:
            time.sleep(2)
            started, before = time.monotonic(), cpu_seconds(running.process.pid)
            for due, topic, payload in schedule:
                time.sleep(max(started + due - time.monotonic(), 0))
                client.publish(topic, payload, 1)
            eventually(
                lambda: (
                    len(running.out) == sum(topic.endswith("events") for _, topic, _ in schedule)
                )
            )
            yield Figure("messages", len(schedule))
            yield Figure(
                "per cent of a core",
                (cpu_seconds(running.process.pid) - before) / SECONDS * 100,
                50,
            )
        finally:
            running.stop()
