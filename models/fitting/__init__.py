"""Fits `decisions.json` to the trained networks, on scenes whose fonts and seeds they never saw."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2

from models import shards
from models.fitting.naming import cases_in, fit_pooling
from models.fitting.regression import Cases
from models.generator.scenes import Scene
from models.tasks.examples import ENOUGH_SHOWN
from zotak_pi.vision.board.reader import BoardReader
from zotak_pi.vision.classify import Classifiers
from zotak_pi.vision.decisions import FEATURES, Decisions, Regression
from zotak_pi.vision.detect import Detector
from zotak_pi.vision.geometry import Quad
from zotak_pi.vision.images import Photo
from zotak_pi.vision.recogniser import Recogniser

FOR_NAMING = {"true-cards": 8, "drawn-decks": 3}
FOR_OUTLINES = dict.fromkeys(("scenes", *shards.HARD_BOXES, "side-by-side", "layouts"), 1)
FOR_PARTS = FOR_OUTLINES | {"look-alikes": 1, "printed-boxes": 1, "aces": 1, "drawn-decks": 3}
FOR_OVERLAPS = FOR_PARTS | {"crosses": 1}
"""Crossed cards are nearly always found, so in `FOR_PARTS` they would only move its threshold."""
FOR_BOARDS = {"boards": 1, "untidy-boards": 1}
HELD_OUT = FOR_NAMING | FOR_OVERLAPS | FOR_BOARDS
"""How many shards of each kind of scene are drawn."""

# Each threshold is chosen to give one of these error rates on the held-out scenes.
MISNAMED = 1 / 2500
"""The share of the named cards that may be named wrongly."""
ACES_MISNAMED = 1 / 5000
"""The same for aces. It is stricter, since makers draw their suits in unforeseen ways."""
OUTLINES_MISSED = 1 / 30
"""The share of the cards that are outlined in a box that may be taken for something else."""
SECOND_CARDS_MISSED = 1 / 9
"""The share of the pictures with several cards in them that may be taken for one card."""
CARDS_MISSED = 1 / 100
"""The share of the pictures with a card in them that may be taken for empty."""
FACES_MISSED = 1 / 50
"""The share of the face-up cards outlined on a board that may be taken for something else."""


def fit(weights: Path, held_out: dict[str, list[Path]]) -> Decisions:
    def scenes(kinds: Iterable[str]) -> Iterator[Scene]:
        for kind in kinds:
            for shard in held_out[kind]:
                yield from shards.load(shard)

    detector = Detector(weights)
    cases = list(cases_in(detector, Classifiers(weights), scenes(FOR_NAMING)))
    card = card_cases(detector, scenes(FOR_OUTLINES)).fit("card", OUTLINES_MISSED)
    overlap = overlap_cases(detector, card, scenes(FOR_OVERLAPS))
    part = part_cases(detector, card, scenes(FOR_PARTS))
    decisions = Decisions(
        pooling=fit_pooling(cases, MISNAMED, ACES_MISNAMED),
        card=card,
        overlap=overlap.fit("overlap", SECOND_CARDS_MISSED),
        part=part.fit("part", CARDS_MISSED),
        # The reader needs a score to choose between two turns of an outline, so it gets a sum.
        face=Regression(weights=dict.fromkeys(FEATURES["face"], 1), bias=0, threshold=0),
    )
    reader = BoardReader(Recogniser(weights=weights, decisions=decisions))
    face = face_cases(reader, scenes(FOR_BOARDS))
    return decisions.model_copy(update={"face": face.fit("face", FACES_MISSED)})


def card_cases(detector: Detector, scenes: Iterable[Scene]) -> Cases:
    """Gather every outline in these boxes, with whether it is a card.

    Heaps and cards that are mostly hidden are left out, since they have no one right outline.
    """
    card = Cases()
    for scene in (scene for scene in scenes if not (scene.overlapping or scene.is_cut_off)):
        photo, quads = Photo(scene.picture), scene.quads[: len(scene.subjects)]
        for outline in detector.outlines(photo, [photo.square]):
            card.add(outline.features, any(_are_one_card(quad, outline.quad) for quad in quads))
    return card


def overlap_cases(detector: Detector, card: Regression, scenes: Iterable[Scene]) -> Cases:
    """Gather the boxes in which one card is found, with whether there are really more."""
    overlap = Cases()
    for scene in (scene for scene in scenes if scene.subjects):
        photo, has_several = Photo(scene.picture), len(scene.subjects) > 1
        cards = detector.cards(photo, [photo.square], card)
        if len(cards) == 1:
            overlap.add(detector.overlap_features(photo, cards[0]), has_several)
        elif cards and has_several:
            overlap.caught_earlier += 1
    return overlap


def part_cases(detector: Detector, card: Regression, scenes: Iterable[Scene]) -> Cases:
    """Gather the boxes in which no card is found, with whether there really is one."""
    part = Cases()
    for scene in scenes:
        photo, has_a_card = Photo(scene.picture), bool(scene.subjects)
        if not detector.cards(photo, [photo.square], card):
            part.add(detector.finder.part_features(photo), has_a_card)
        elif has_a_card:
            part.caught_earlier += 1
    return part


def face_cases(reader: BoardReader, scenes: Iterable[Scene]) -> Cases:
    """Gather every outline on these boards, with whether it is a face-up card."""
    face = Cases()
    for scene in scenes:
        photo = Photo(scene.picture)
        outlines = reader.find_outlines(photo, search=True)
        candidates = [reader.classify(photo, outline) for outline in outlines]
        cards = zip(scene.subjects, scene.quads, scene.shown, strict=False)
        faces = [(quad, shown) for subject, quad, shown in cards if not subject.is_back]
        for candidate in candidates:
            shares = [shown for quad, shown in faces if _are_one_card(quad, candidate.quad)]
            # Counting a card that is mostly hidden is neither right nor wrong.
            if not shares or max(shares) > ENOUGH_SHOWN:
                others = [other for other in candidates if other is not candidate]
                face.add(candidate.features_among(others), bool(shares))
    return face


def _are_one_card(first: Quad, second: Quad) -> bool:
    shared = cv2.intersectConvexConvex(first, second)[0]
    return bool(shared > max(map(cv2.contourArea, (first, second))) / 2)
