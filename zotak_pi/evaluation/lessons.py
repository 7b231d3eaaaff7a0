"""Gathers a deck's cards from pictures and videos, to be learnt."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from zotak_pi.devices.frames import VideoFile
from zotak_pi.errors import ZotakError
from zotak_pi.evaluation.labels import NO_CARD, NOT_MEDIA, Labelled, list_set
from zotak_pi.evaluation.recordings import is_video, read_picture
from zotak_pi.game.cards import Card
from zotak_pi.vision.recogniser import Recogniser
from zotak_pi.vision.templates.lesson import Lesson, Sample

GLIMPSE_SECONDS = 0.2
"""A video is looked at this often, so each card must lie still for about half a second."""


@dataclass
class Gathered:
    lesson: Lesson = field(default_factory=Lesson)
    left_out: list[str] = field(default_factory=list)
    """Each picture that gave no card, and why."""


def gather(paths: list[Path], recogniser: Recogniser) -> Gathered:
    listed, others = list_set(paths)
    gathered = Gathered(left_out=[f"{other}: {NOT_MEDIA}" for other in others])
    for labelled in listed:
        if labelled.label == NO_CARD:
            continue
        if is_video(labelled.path):
            for specimen in _glimpses(labelled, recogniser):
                gathered.lesson.glimpse(specimen)
            continue
        found = read_picture(recogniser, labelled.path)
        if found.is_broken:
            raise ZotakError(f"{labelled.path}: {found.reading.reason}")
        if study := found.reading.study:
            gathered.lesson.add(Sample(str(labelled.path), study, _card(labelled)))
        else:
            gathered.left_out.append(f"{labelled.path}: {found.reading.reason}")
    return gathered


def _glimpses(video: Labelled, recogniser: Recogniser) -> Iterator[Sample | None]:
    due_at = 0.0
    for frame in VideoFile(video.path).unpaced():
        if (seconds := frame.taken_at or 0) >= due_at - 1e-6:
            due_at = seconds + GLIMPSE_SECONDS
            study = recogniser.read(frame.picture, search=False).study
            yield Sample(f"{video.path} at {seconds:.1f} s", study) if study else None


def _card(labelled: Labelled) -> Card | None:
    return Card.parse(labelled.label) if labelled.label else None
