import csv

import cv2
import numpy as np
import pytest

from tests.footage import picture_of
from zotak_pi.game.cards import DECK, Card
from zotak_pi.sim.stage import face_of, room
from zotak_pi.vision.pictures import load_picture

CASINO_STYLE = (
    "blackwatertepes",
    "edje",
    "filipciesielski7",
    "foltysm",
    "franciscovargas",
    "gavinwhite03",
)


def test_real_photographs_are_read_and_never_wrongly(shared, recogniser):
    with (shared / "cards/labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        row["read"] = str(
            recogniser.read(load_picture(shared / "cards" / row["file"])).card or "none"
        )
    casino = [row for row in rows if row["kind"] == "whole" and row["source"] in CASINO_STYLE]
    assert (len(rows), len(casino)) == (973, 552)
    assert [row["file"] for row in rows if row["read"] not in (row["label"], "none")] == []
    assert sum(row["read"] == row["label"] for row in casino) >= 0.995 * 552


def test_all_52_cards_read_at_any_angle(recogniser):
    read = [
        recogniser.read(picture_of(str(card), degrees=at * 47)).card for at, card in enumerate(DECK)
    ]
    assert read == list(DECK)


def with_body_of(name, other):
    face = face_of(Card.parse(name)).copy()
    face[:, 42:-42] = face_of(Card.parse(other))[:, 42:-42]
    return face


def with_corner_of(name, other):
    face = face_of(Card.parse(name)).copy()
    face[:95, :42] = face_of(Card.parse(other))[:95, :42]
    return face


def inked_red(name):
    face = face_of(Card.parse(name)).copy()
    face[..., 2] = np.maximum(face[..., 2], 215)
    return face


@pytest.mark.parametrize(
    ("face", "reason"),
    [
        (with_body_of("5s", "3s"), "middle of the card"),
        (with_body_of("8h", "Kh"), "middle of the card"),
        (with_body_of("7s", "7c"), "pips"),
        (with_corner_of("Qs", "Ks"), "corners"),
        (inked_red("6s"), "ink"),
    ],
    ids=["pip count", "court", "pip shape", "other corner", "ink"],
)
def test_any_one_witness_can_refuse_a_card(recogniser, face, reason):
    reading = recogniser.read(
        cv2.copyMakeBorder(face, *[60] * 4, cv2.BORDER_CONSTANT, value=(40, 80, 20))
    )
    assert reading.card is None and reason in reading.reason


@pytest.mark.parametrize(
    ("picture", "sights"),
    [
        (room(), "empty"),
        (np.zeros((1, 1, 3), np.uint8), "empty"),
        (np.zeros((3, 4000, 3), np.uint8), "empty"),
        (picture_of("9h", (470, 240), on=picture_of("Kc", (170, 240))), "several"),
        (picture_of("9h", (350, 240), on=picture_of("Kc", (270, 240), -12)), "several"),
        (picture_of("9h")[:, ::-1], "unidentified"),
        (picture_of("9h") // 12, "unidentified empty"),
        (picture_of("9h", card_px=70), "unidentified empty"),
        (cv2.GaussianBlur(picture_of("9h"), (0, 0), 12), "unidentified empty"),
    ],
    ids=["room", "dot", "strip", "two", "overlapping", "mirrored", "dark", "small", "blurred"],
)
def test_what_is_not_one_readable_card_is_refused(recogniser, picture, sights):
    reading = recogniser.read(picture)
    assert reading.card is None and reading.sight in sights.split()


def test_a_small_card_in_a_large_picture_is_found(recogniser):
    picture = picture_of("Qd", (1900, 400), card_px=200, on=room(2400, 1800))
    assert str(recogniser.read(picture).card) == "Qd"
