import os
import subprocess
from contextlib import closing, suppress
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import json_lines, zotak
from zotak_pi.devices.rfid import pn532
from zotak_pi.devices.rfid.pn532_frames import ACK, FrameParser, frame
from zotak_pi.devices.rfid.scans import ReaderError
from zotak_pi.sim.rfid.pn532 import Pn532

FIRST, SECOND = "040E3BD2286B85", "04101B9A776B85"
TWO_CARDS = f"00 00 FF 1B E5 D5 4B 02 01 00 44 00 07 {FIRST} 02 00 44 00 07 {SECOND} DE 00"


@pytest.fixture
def chip(tmp_path, opened):
    chip = opened.enter_context(Pn532(tmp_path / "pn532"))
    chip.uids = [FIRST]
    return chip


@pytest.fixture
def scans(chip, opened):
    return opened.enter_context(closing(pn532.scans(chip.port)))


def uids_in(stream):
    found = []
    for content in FrameParser().feed(stream):
        with suppress(ReaderError):
            found += pn532.parse_targets(content[2:]) if content.startswith(b"\xd5\x4b") else ()
    return found


@pytest.mark.parametrize(
    ("content", "captured"),
    [
        (b"\xd4\x02", "00 00 FF 02 FE D4 02 2A 00"),
        (b"\xd5\x03\x32\x01\x06\x07", "00 00 FF 06 FA D5 03 32 01 06 07 E8 00"),
        (b"\xd4" + pn532.NORMAL_MODE, "00 00 FF 05 FB D4 14 01 14 01 02 00"),
        (b"\xd5\x15", "00 00 FF 02 FE D5 15 16 00"),
        (b"\xd4" + pn532.FIELD_OFF, "00 00 FF 04 FC D4 32 01 00 F9 00"),
        (b"\xd5\x33", "00 00 FF 02 FE D5 33 F8 00"),
        (b"\xd4\x4a\x01\x00", "00 00 FF 04 FC D4 4A 01 00 E1 00"),
        (b"\xd4" + pn532.LIST_TWO_CARDS, "00 00 FF 04 FC D4 4A 02 00 E0 00"),
        (b"\xd5\x4b\x00", "00 00 FF 03 FD D5 4B 00 E0 00"),
        (b"\x7f", "00 00 FF 01 FF 7F 81 00"),
    ],
)
def test_captured_frames(content, captured):
    assert frame(content) == bytes.fromhex(captured)
    assert list(FrameParser().feed(ACK + bytes.fromhex(captured))) == [b"", content]


@pytest.mark.parametrize(
    ("captured", "uids"),
    [
        ("00 00 FF 0C F4 D5 4B 01 01 00 04 08 04 1A DA 74 44 22 00", ["1ADA7444"]),
        ("00 00 FF 0F F1 D5 4B 01 01 00 44 00 07 04 16 C6 C2 D7 38 81 61 00", ["0416C6C2D73881"]),
        (TWO_CARDS, [FIRST, SECOND]),
        (
            frame(bytes.fromhex("D54B02 01034420041ADA7444 037577 02000408040A0B0C0D")).hex(),
            ["1ADA7444", "0A0B0C0D"],
        ),
    ],
)
def test_lists_of_cards(captured, uids):
    assert uids_in(bytes.fromhex(captured)) == uids


@given(st.binary(max_size=60), st.integers(0, 33), st.integers(1, 255), st.binary(max_size=60))
def test_a_damaged_frame_never_invents_a_tag(before, at, flips, after):
    damaged = bytearray.fromhex(TWO_CARDS)
    damaged[at] ^= flips
    assert uids_in(before + damaged + after) in ([], [FIRST, SECOND])


@given(st.binary(max_size=40))
def test_any_reply_gives_whole_uids_or_an_error(reply):
    with suppress(ReaderError):
        assert all(
            len(uid) in (8, 14, 20) and bytes.fromhex(uid) in reply
            for uid in pn532.parse_targets(reply)
        )


def test_libnfc_accepts_the_simulator(chip):
    chip.uids = [FIRST, "1ADA7444"]
    env = os.environ | {
        "LIBNFC_DEVICE": f"pn532_uart:{chip.port.resolve()}",
        "LIBNFC_AUTO_SCAN": "false",
    }
    listed = (
        subprocess.check_output(["nfc-list", "-t", "1"], env=env, text=True)
        .replace(" ", "")
        .upper()
    )
    assert "2ISO14443A" in listed and FIRST in listed and "1ADA7444" in listed


def test_a_resting_card_shows_in_every_scan(chip):
    chip.uids = [FIRST, SECOND]
    lines = json_lines(zotak("tags", "--pn532", chip.port, "--scans", 4, "--json").stdout)
    assert [line["uids"] for line in lines] == [[FIRST, SECOND]] * 4


@pytest.mark.parametrize(
    "garble",
    [
        lambda sent: [bytes([byte]) for byte in sent],
        lambda sent: [b"\x13\x00\xff\x07\x00\x37", sent, b"\xff\x00"],
        lambda sent: [bytes.fromhex(TWO_CARDS) if sent == ACK else b"", sent],
    ],
    ids=["split", "junk", "stale reply"],
)
def test_a_bad_wire_changes_no_scan(chip, scans, garble):
    chip.garble = garble
    assert [scan.uids for scan in islice(scans, 3)] == [(FIRST,)] * 3


def test_a_rebooted_reader_is_woken_again(chip, scans):
    next(scans)
    chip.uids = []
    chip.reboot()
    assert next(scans).uids == ()


def test_a_silent_or_unplugged_reader_is_an_error(chip, scans):
    next(scans)
    chip.garble = lambda sent: []
    with pytest.raises(ReaderError, match="does not answer"):
        next(scans)
    chip.unplug()
    assert "plug the reader in" in zotak("tags", "--pn532", chip.port, status=1).stderr


def test_a_reader_that_is_in_use_is_left_alone(chip, scans):
    next(scans)
    assert "stop any table" in zotak("tags", "--pn532", chip.port, status=1).stderr
