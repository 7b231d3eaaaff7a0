"""What a backup and a restore of 10,000 hands write, and the processor time that they take."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.figures import Figure, seconds_for
from tests.support import Played, hand_of
from zotak_pi.daemon.backups.encryption import make_key
from zotak_pi.daemon.backups.restoring import restore
from zotak_pi.daemon.backups.saving import back_up

PLAYED, COPIES, PICTURE_BYTES = 500, 20, 10_000
"""The rows of the hands that are played are copied, and each burn gets a picture of noise."""
COPIED_HAND = "substr(hand, 1, 28) || printf('%04x', :copy)"
CONFIGURATION = """table = "t1"
simulated = true
state = "state"
broker.url = "mqtt://127.0.0.1"
box2 = { kind = "pn532", port = "a" }
box3 = { kind = "pn532", port = "b" }
"""


def build(folder):
    table = Played(folder / "state").steps(";".join([hand_of("9h", "Kc")] * PLAYED) + "; close")
    database = table.table.journal.database
    (events,), (inputs,) = (
        database.execute(f"SELECT count(*) FROM {each}").fetchone() for each in ("events", "inputs")
    )
    with database:
        # The copies go before the real events, since a restore checks the chain of the newest ones.
        for copy in range(1, COPIES):
            database.execute(
                f"""INSERT INTO events SELECT position - :copy * {events}, :copy, sequence,
                {COPIED_HAND}, type, time, body FROM events WHERE position > 0""",
                {"copy": copy},
            )
            database.execute(
                f"""INSERT INTO inputs SELECT NULL, {COPIED_HAND}, follows, time, seconds, source,
                what, details FROM inputs WHERE position <= {inputs}""",
                {"copy": copy},
            )
        database.execute(
            f"""INSERT INTO evidence SELECT hand, data ->> '$.data.box', time, 'image/jpeg',
            randomblob({PICTURE_BYTES})
            FROM (SELECT *, CAST(body AS TEXT) AS data FROM events)
            WHERE type = 'zotak.hand.laid'"""
        )
    table.close()
    (config := folder / "zotak.toml").write_text(CONFIGURATION)
    return config


def written_megabytes():
    return int(Path("/proc/self/io").read_text().split("wchar:")[1].split()[0]) / 10**6


def cost(work):
    """The MB that it writes, and its seconds of processor time."""
    before = written_megabytes()
    seconds = seconds_for(work, time.process_time)
    return written_megabytes() - before, seconds


def measure():
    with TemporaryDirectory() as name:
        config = build(folder := Path(name))
        yield Figure("MB in the journal", (folder / "state/journal.sqlite").stat().st_size / 10**6)
        yield from both_ways(config, folder / "plain.zip", [], None)
        key = folder / "key"
        yield from both_ways(config, folder / "encrypted.zip.age", [make_key(key)], key)


def both_ways(config, backup, public_keys, key):
    kind = backup.name.partition(".")[0]
    written, seconds = cost(lambda: back_up(config, backup, public_keys))
    yield Figure(f"MB in the {kind} backup", size := backup.stat().st_size / 10**6)
    yield Figure("MB written to make it", written, round(size * 1.05))
    yield Figure("processor seconds to make it", seconds)
    new_config = backup.parent / kind / "zotak.toml"
    written, seconds = cost(lambda: restore(backup, new_config, key_file=key))
    yield Figure("MB written to restore it", written)
    yield Figure("processor seconds to restore it", seconds)
