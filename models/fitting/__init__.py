"""Fits every decision to the trained networks, on scenes whose fonts and seeds they never saw."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2

from models import shards
from models.fitting.naming import fit_trust
from models.fitting.regression import Example, fit_regression
from models.generator.scenes import Scene
from models.tasks.examples import ENOUGH_SHOWN
from zotak_pi.vision.board.reader import BoardReader
from zotak_pi.vision.decisions import Decisions, Regression
from zotak_pi.vision.detect import Detector
from zotak_pi.vision.geometry import Quad
from zotak_pi.vision.images import Photo
from zotak_pi.vision.recogniser import Recogniser

FOR_NAMING = {"true-cards": 8, "drawn-decks": 3}
FOR_BOXES = dict.fromkeys(("scenes", "print", "fingers", "edges", "chips", "piles", "aces"), 1)
FOR_BOARDS = {"boards": 1, "untidy-boards": 1}
HELD_OUT = FOR_NAMING | FOR_BOXES | FOR_BOARDS
"""How many shards of each kind of scene are drawn."""

MISNAMED = 1 / 2000
"""Of the cards that are named."""
HEAPS_MISSED = 1 / 20
"""Of the heaps that are outlined as one card."""
PARTS_MISSED = 1 / 10
"""Of the cards that are not outlined at all."""
FACES_MISSED = 1 / 50
"""Of the face-up cards that are outlined on a board."""


def fit(weights: Path, held_out: dict[str, list[Path]]) -> Decisions:
    def scenes(kinds: Iterable[str]) -> Iterator[Scene]:
        return (scene for kind in kinds for each in held_out[kind] for scene in shards.load(each))

    detector = Detector(weights)
    overlaps, parts = box_examples(detector, scenes([*FOR_BOXES, "drawn-decks"]))
    decisions = Decisions(
        trust=fit_trust(detector, weights, scenes(FOR_NAMING), MISNAMED),
        overlap=fit_regression("overlap", overlaps, HEAPS_MISSED),
        part=fit_regression("part", parts, PARTS_MISSED),
        face=Regression(),
    )
    reader = BoardReader(Recogniser(weights=weights, decisions=decisions))
    faces = [each for scene in scenes(FOR_BOARDS) for each in face_examples(reader, scene)]
    return decisions.model_copy(update={"face": fit_regression("face", faces, FACES_MISSED)})


def box_examples(
    detector: Detector, scenes: Iterable[Scene]
) -> tuple[list[Example], list[Example]]:
    """For the scenes in which one card is outlined, and for those in which none is."""
    overlaps, parts = [], []
    for scene in scenes:
        photo = Photo(scene.picture)
        outlines = detector.outlines(photo, [photo.square])
        if not outlines:
            parts.append((detector.finder.part_features(photo), bool(scene.subjects)))
        elif len(outlines) == 1 and scene.subjects:
            overlaps.append((detector.overlap_features(photo, outlines[0]), scene.overlapping))
    return overlaps, parts


def face_examples(reader: BoardReader, scene: Scene) -> Iterator[Example]:
    """An outline of a card that is mostly hidden is neither right nor wrong, so it is left out."""
    photo = Photo(scene.picture)
    found = [reader.examine(photo, outline) for outline in reader.find(photo, search=True)]
    cards = zip(scene.subjects, scene.quads, scene.shown, strict=False)
    faces = [(quad, shown) for subject, quad, shown in cards if not subject.is_back]
    for each in found:
        shares = [shown for quad, shown in faces if _are_one(quad, each.quad)]
        if not shares or max(shares) > ENOUGH_SHOWN:
            yield each.features_among([other for other in found if other is not each]), bool(shares)


def _are_one(first: Quad, second: Quad) -> bool:
    shared = cv2.intersectConvexConvex(first, second)[0]
    return bool(shared > max(map(cv2.contourArea, (first, second))) / 2)
