"""Scans each antenna in turn, and tells the Pi of every scan."""

import sys
import time
from binascii import crc32, hexlify

import iso14443a
import iso15693
from machine import SPI, WDT, Pin
from pn5180 import ChipError, Pn5180

PROTOCOL = 1
SCK, MOSI, MISO = 2, 3, 4
ANTENNAS = ((5, 6, 7), (9, 10, 11), (13, 14, 15))
"""The NSS, BUSY and RST pins of each."""
MOST_TAGS = 4
RETRY_MS = 300
WATCHDOG_MS = 3_000
FIELD_REST_MS = 6


class Antenna:
    def __init__(self, spi: SPI, select: int, busy: int, reset: int) -> None:
        self.reader = Pn5180(
            spi,
            Pin(select, Pin.OUT, value=1),
            Pin(busy, Pin.IN, Pin.PULL_DOWN),
            Pin(reset, Pin.OUT, value=0),
        )
        self.rests_until = time.ticks_ms()

    def scan(self) -> "list[bytes]":
        reader = self.reader
        if not reader.is_started:
            reader.start()
        reader.speak(*iso14443a.RF_CONFIGURATION)
        reader.field_on()
        uids = iso14443a.inventory(reader, MOST_TAGS)
        reader.speak(*iso15693.RF_CONFIGURATION)
        uids += iso15693.inventory(reader, MOST_TAGS)
        reader.field_off()
        return uids


class Bridge:
    def __init__(self) -> None:
        spi = SPI(0, 2_000_000, polarity=0, phase=0, sck=Pin(SCK), mosi=Pin(MOSI), miso=Pin(MISO))
        self._antennas = [Antenna(spi, *pins) for pins in ANTENNAS]
        self._watchdog = WDT(timeout=WATCHDOG_MS)
        self._number = 0
        self._say("HELLO %d" % len(ANTENNAS))

    def scan_all(self) -> None:
        """Only one field is ever on, since antennas that are on together hear each other's tags."""
        for at, antenna in enumerate(self._antennas):
            self._watchdog.feed()
            if time.ticks_diff(time.ticks_ms(), antenna.rests_until) < 0:
                time.sleep_us(500)
                continue
            try:
                uids = "".join(" " + hexlify(uid).decode().upper() for uid in antenna.scan())
                report, rest_ms = "SCAN %d%s" % (at, uids), FIELD_REST_MS
            except ChipError as fault:
                antenna.reader.hold_in_reset()
                report, rest_ms = "FAULT %d %s" % (at, fault.args[0]), RETRY_MS
            antenna.rests_until = time.ticks_add(time.ticks_ms(), rest_ms)
            self._say(report)

    def _say(self, text: str) -> None:
        line = "ZOTAK%d %d %s" % (PROTOCOL, self._number, text)
        self._number = (self._number + 1) % 1_000_000
        sys.stdout.write("$%s*%08X\n" % (line, crc32(line.encode())))
