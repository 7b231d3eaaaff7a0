"""Finds picture and video files, and reads what they show."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from zotak_pi.devices.camera import BoxView
from zotak_pi.devices.frames import VIDEO_SUFFIXES, VideoFile
from zotak_pi.errors import ZotakError
from zotak_pi.game.inputs import Box, Sight
from zotak_pi.vision.pictures import SUFFIXES, load_picture
from zotak_pi.vision.recogniser import Reading, Recogniser
from zotak_pi.vision.views import Picture
from zotak_pi.vision.watcher import BoxWatcher


@dataclass(frozen=True)
class Finding:
    reading: Reading
    picture: Picture | None = None
    """What was read. None if the file is broken."""
    box: Box | None = None
    seconds: float | None = None
    """How far into a video."""

    @property
    def is_broken(self) -> bool:
        return self.reading.sight is Sight.FAULT


def find_files(
    paths: Iterable[Path], suffixes: tuple[str, ...] = SUFFIXES + VIDEO_SUFFIXES
) -> Iterator[Path]:
    """A file that is named is always tried. In folders, hidden files and other kinds are not."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        visited: set[Path] = set()
        for folder, folders, names in os.walk(path, onerror=_raise, followlinks=True):
            if (real := Path(folder).resolve()) in visited:
                folders.clear()
                continue
            visited.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in sorted(names):
                if name.lower().endswith(suffixes) and not name.startswith("."):
                    yield Path(folder, name)


def read_picture(recogniser: Recogniser, path: Path) -> Finding:
    try:
        return Finding(recogniser.read(picture := load_picture(path)), picture)
    except ZotakError as error:
        return Finding(Reading(Sight.FAULT, str(error)))


def read_file(
    recogniser: Recogniser, path: Path, views: Mapping[Box | None, BoxView]
) -> Iterator[Finding]:
    """For each view: a picture's one finding, or each change that a table would see in a video."""
    try:
        if path.suffix.lower() in VIDEO_SUFFIXES:
            yield from _read_video(recogniser, path, views)
            return
        whole = load_picture(path)
        for box, view in views.items():
            picture = view.region.crop(whole, mirror=view.mirror)
            yield Finding(recogniser.read(picture), picture, box)
    except ZotakError as error:
        yield Finding(Reading(Sight.FAULT, str(error)))


def _raise(error: OSError) -> None:
    raise error


def _read_video(
    recogniser: Recogniser, path: Path, views: Mapping[Box | None, BoxView]
) -> Iterator[Finding]:
    watchers = {
        box: BoxWatcher(recogniser, view.region, mirror=view.mirror) for box, view in views.items()
    }
    has_settled = False
    for frame in VideoFile(path).unpaced():
        for box, watcher in watchers.items():
            if sighting := watcher.watch(frame.picture, frame.taken_at or 0):
                has_settled = True
                picture = views[box].region.crop(frame.picture, mirror=views[box].mirror)
                yield Finding(sighting.reading, picture, box, frame.taken_at)
    if not has_settled:
        yield Finding(
            Reading(Sight.UNIDENTIFIED, "nothing lay still for long enough"), frame.picture
        )
