"""Where the deck commands see cards: on a reader, in a video, or in box 2 of a closed table."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from zotak_pi.cli.options import ask_secret
from zotak_pi.cli.tags import open_reader
from zotak_pi.console.client import Client
from zotak_pi.devices.frames import VideoFile
from zotak_pi.devices.rfid.presence import Presence
from zotak_pi.errors import ZotakError
from zotak_pi.vision.recogniser import Recogniser
from zotak_pi.vision.region import Region
from zotak_pi.vision.watcher import BoxWatcher


@dataclass(frozen=True)
class Shown:
    """What lies there: tags, or the card that a camera reads, or nothing."""

    uids: tuple[str, ...] = ()
    card: str | None = None


def on_reader(pn532_port: Path | None, bridge_port: Path | None, antenna: int) -> Iterator[Shown]:
    presence = Presence()
    for scan in open_reader(pn532_port, bridge_port):
        if scan.antenna == antenna:
            if scan.fault:
                raise ZotakError(f"antenna {antenna}: {scan.fault}")
            if (uids := presence.hear(scan.uids)) is not None:
                yield Shown(tuple(uids))


def in_video(path: Path) -> Iterator[Shown]:
    watcher = BoxWatcher(Recogniser(), Region())
    for frame in VideoFile(path).unpaced():
        if sighting := watcher.watch(frame.picture, frame.taken_at or 0):
            yield Shown(card=str(sighting.reading.card) if sighting.reading.card else None)


def at_table(state: Path, supervisor: str | None) -> Iterator[Shown]:
    if not supervisor:
        raise ZotakError(
            "give --as NAME to use box 2 of the closed table, or name a reader of its own"
        )
    client = Client(state)
    client.view()
    client.log_in(supervisor, ask_secret(f"Secret of {supervisor}: "))
    before = None
    while True:
        seen = client.post("look", box=2)
        if seen.get("fault"):
            raise ZotakError(f"box 2: {seen['fault']}")
        shown = Shown(tuple(seen["uids"])) if seen["kind"] == "rfid" else Shown(card=seen["card"])
        if shown == before:
            yield shown
        before = shown
        time.sleep(0.1)


def arrivals(sights: Iterator[Shown]) -> Iterator[Shown]:
    """Each thing that is laid, once, however long it stays."""
    before = Shown()
    for shown in sights:
        # Lifting one of two cards does not lay the other.
        if shown not in (before, Shown()) and not (
            shown.uids and set(shown.uids) < set(before.uids)
        ):
            yield shown
        before = shown
