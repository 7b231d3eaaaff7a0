import json
import subprocess
import sys
from random import Random

import pytest

from tests.support import ROOT
from zotak_pi.devices.rfid.bridge import FAULTS, SILENT_SECONDS, LineParser, parse_scan
from zotak_pi.sim.rfid.board import TICKS_PERIOD, Board
from zotak_pi.sim.rfid.pico import load_firmware
from zotak_pi.sim.rfid.tags import tag_with

SOURCES = sorted((ROOT / "firmware").glob("*.py"))
NTAG, ICODE = "040E3BD2286B85", "E0040150B59414C4"


def scans_in(text):
    return [scan for line in LineParser().feed(text.encode()) if (scan := parse_scan(line))]


class Bench:
    def __init__(self, *uids, now=0):
        self.board, self.output = Board(), []
        self.board.now, self.chip = now, self.board.chips[0]
        self.chip.tags = [tag_with(uid) for uid in uids]
        self.bridge = load_firmware("bridge", self.board, self.output.append).Bridge()

    def scan(self, antenna=0):
        self.output.clear()
        while not (
            found := [each for each in scans_in("".join(self.output)) if each.antenna == antenna]
        ):
            self.bridge.scan_all()
        return found[0]


@pytest.mark.parametrize(
    "uids",
    [
        [],
        [NTAG],
        [ICODE],
        ["1ADA7444"],
        ["04112233445566778899"],
        [NTAG, "040F43D2286B85"],
        [NTAG, "040E3BD2286B05"],
        [NTAG, "1ADA7444", ICODE],
        ["E0040150B5941400", "E0040150B5941410", "E0040150B5941500"],
        [ICODE, "E0040151B59414C4"],
    ],
)
def test_every_tag_in_the_field_is_listed_in_every_scan(uids):
    bench = Bench(*uids)
    assert [sorted(bench.scan().uids) for _ in range(3)] == [sorted(uids)] * 3
    assert (bench.scan(1).uids, bench.board.most_fields_on) == ((), 1)


@pytest.mark.parametrize("seed", range(30))
def test_anticollision_parts_any_three_tags(seed):
    rng = Random(seed)
    uids = [
        start + rng.randbytes(length).hex().upper()
        for start, length in rng.choices([("04", 6), ("E004", 6), ("1A", 3)], k=3)
    ]
    assert sorted(Bench(*uids).scan().uids) == sorted(uids)


@pytest.mark.parametrize("uids", [(ICODE, "E0040150B5941400"), (NTAG, "040F43D2286B85")])
def test_a_strong_tag_does_not_hide_a_weak_one(uids):
    bench = Bench(*uids)
    bench.chip.tags[1].is_weak = True
    assert bench.scan().uids == uids


@pytest.mark.parametrize("uid", [NTAG, ICODE])
@pytest.mark.parametrize(
    ("failure", "fault"),
    [
        ("absent", "absent"),
        ("stuck", "busy"),
        ("no_field", "no_field"),
        ("overheated", "overheated"),
        ("noise", "noise"),
        ("nonsense_length", "noise"),
        ("cut_short", "noise"),
    ],
)
def test_a_failing_reader_is_reported_reset_and_recovered(uid, failure, fault):
    bench = Bench(uid)
    bench.scan()
    bench.chip.failure = failure
    assert bench.scan().fault == FAULTS[fault]
    assert not bench.scan(1).fault
    bench.chip.failure = None
    assert (bench.scan().uids, bench.chip.resets > 1, bench.board.most_fields_on) == (
        (uid,),
        True,
        1,
    )


@pytest.mark.parametrize("uid", [NTAG, ICODE])
@pytest.mark.parametrize("frames_before_it_leaves", range(1, 6))
def test_a_card_that_leaves_in_mid_scan_hangs_nothing(uid, frames_before_it_leaves):
    bench, frames = Bench(uid), iter(range(100))
    answer = bench.chip.tags[0].answer
    bench.chip.tags[0].answer = lambda *frame: (
        answer(*frame) if next(frames) < frames_before_it_leaves else None
    )
    scans = [bench.scan() for _ in range(6)]
    assert {scan.uids for scan in scans} <= {(), (uid,)} and not any(scan.fault for scan in scans)


def test_damaged_replies_lose_a_scan_but_never_fault_the_antenna():
    bench, rng = Bench(NTAG), Random(1)
    answer = bench.chip.tags[0].answer

    def damaged(*frame):
        reply = answer(*frame)
        return reply + b"\xff" if reply and rng.random() < 0.15 else reply

    bench.chip.tags[0].answer = damaged
    scans = [bench.scan() for _ in range(150)]
    assert {(scan.uids, scan.fault) for scan in scans} == {((NTAG,), None)}
    assert bench.chip.resets == 1


def test_a_new_tag_is_scanned_again_at_once_and_then_in_its_turn():
    bench = Bench(NTAG)
    bench.bridge.scan_all()
    bench.bridge.scan_all()
    assert [scan.antenna for scan in scans_in("".join(bench.output))] == [0] * 5 + [1, 2, 0, 1, 2]


def test_a_tag_that_will_not_stay_quiet_is_listed_once():
    bench = Bench(ICODE)
    tag, answer = bench.chip.tags[0], bench.chip.tags[0].answer
    tag.answer = lambda *frame: (tag.lose_power(), answer(*frame))[1]
    assert bench.scan().uids == (ICODE,)


def test_noise_on_one_antenna_does_not_silence_the_bridge():
    bench = Bench(ICODE)
    bench.chip.tags[0].answer = lambda *_: b"garbled"
    assert bench.scan().fault == FAULTS["noise"] and bench.board.now < SILENT_SECONDS * 10**6


def test_the_watchdog_is_fed_and_the_tick_counter_may_wrap():
    bench = Bench(NTAG, now=TICKS_PERIOD * 1000 - 500_000)
    until = bench.board.now + 2 * bench.board.watchdog_us
    while bench.board.now < until:
        assert bench.scan().uids == (NTAG,)


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.name)
def test_it_compiles_for_the_pico(source, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "mpy_cross", "-march=armv6m", source, "-o", tmp_path / "out"],
        check=True,
    )
    assert (tmp_path / "out").stat().st_size


def test_it_runs_under_the_real_micropython():
    files = {path.name: path.read_text() for path in SOURCES}
    files |= {
        f"{package}/__init__.py": ""
        for package in ("zotak_pi", "zotak_pi/sim", "zotak_pi/sim/rfid")
    }
    files |= {
        name: (ROOT / name).read_text()
        for name in (f"zotak_pi/sim/rfid/{each}.py" for each in ("board", "pn5180", "tags"))
    }
    tags = [[NTAG, "040F43D2286B85"], [ICODE, "E0040150B5941400"]]
    files["program.py"] = f"""
import sys
from zotak_pi.sim.rfid.board import Board
from zotak_pi.sim.rfid.tags import tag_with
assert sys.implementation.name == "micropython"
board = Board()
for chip, uids in zip(board.chips, {tags}):
    chip.tags = [tag_with(uid) for uid in uids]
board.chips[2].failure = "stuck"
sys.modules["machine"] = board
import bridge, iso14443a, iso15693, pn5180
bridge.time = iso14443a.time = iso15693.time = pn5180.time = board
bridge.Bridge().scan_all()
"""
    command = ["node", ROOT / "tests/node/micropython.js"]
    done = subprocess.run(command, input=json.dumps(files), capture_output=True, text=True)
    scans = scans_in(done.stdout)
    found = {scan.antenna: sorted(scan.uids) for scan in scans}
    assert list(found.values()) == [*map(sorted, tags), []], done.stderr[-1500:]
    assert scans[-1].fault == FAULTS["busy"]
