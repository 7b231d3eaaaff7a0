import cv2
import numpy as np
import pytest
from threadpoolctl import threadpool_info

from tests.footage import picture_of, picture_of_a_back
from tests.vision.photographs import read_photographs, worst_rank
from zotak_pi.game.cards import DECK, Card
from zotak_pi.sim.staged_sensors import face_of, room
from zotak_pi.vision.picture_files import load_picture


@pytest.mark.parametrize(("folder", "counts"), [("cards", (973, 552, 0)), ("decks", (631, 405, 9))])
def test_real_photographs_are_read_and_never_wrongly(shared, recogniser, folder, counts):
    results = read_photographs(recogniser, shared / folder)
    casino = [each for each in results if each.is_casino_style]
    empty = [each.reading.sight for each in results if each.is_empty_box]
    assert (len(results), len(casino), len(empty)) == counts
    assert [each.file for each in results if each.is_wrong] == []
    assert sum(each.is_right for each in casino) >= 0.997 * len(casino)
    assert worst_rank(casino)[1] >= 0.98
    assert set(empty) <= {"empty"}
    assert [each.file for each in results if each.is_missed] == []


def test_a_real_empty_window_is_empty_however_the_camera_is_mounted(shared, recogniser):
    paths = [*(shared / "decks/window").rglob("none*"), *(shared / "decks/dim-well").rglob("none*")]
    pictures = [np.rot90(load_picture(path), turns) for path in paths for turns in range(4)]
    pictures += [each[:, ::-1] for each in pictures]
    assert [recogniser.read(each.copy(), search=False).sight for each in pictures] == ["empty"] * 72


def test_all_52_cards_read_at_any_angle(recogniser):
    read = [
        recogniser.read(picture_of(str(card), degrees=at * 47)).card for at, card in enumerate(DECK)
    ]
    assert read == list(DECK)


@pytest.mark.parametrize("offset_mm", [10, 20])
def test_a_second_card_just_off_the_first_is_seen(recogniser, offset_mm):
    sights = []
    for at, card in enumerate(DECK):
        way, reach = np.radians(at * 45), offset_mm / 88 * 300
        centre = (320 + reach * np.cos(way), 240 + reach * np.sin(way))
        picture = picture_of(str(card), centre, on=picture_of(str(DECK[at - 17])))
        sights.append(recogniser.read(picture).sight)
    assert sights == ["several"] * 52


@pytest.mark.parametrize(("under", "degrees"), [("face", 20), ("face", 90), ("back", 90)])
def test_a_card_that_lies_across_the_middle_of_another_is_not_named(recogniser, under, degrees):
    draw = {"face": picture_of, "back": picture_of_a_back}[under]
    pictures = [
        picture_of(str(card), degrees=4 + degrees, on=draw(str(DECK[at - 17])))
        for at, card in enumerate(DECK)
    ]
    assert [recogniser.read(each).card for each in pictures] == [None] * 52


def test_a_second_card_is_not_forgotten_after_a_quarter_turn(recogniser, monkeypatch):
    # A nearly square outline is also tried sideways. Here only the first try sees a second card.
    picture = picture_of("9h")
    assert str(recogniser.read(picture).card) == "9h"
    detector, odds = recogniser.detector, iter([9, -9])
    monkeypatch.setattr(detector, "overlap_features", lambda *_: {"overlap": next(odds)})
    monkeypatch.setattr(detector.framer, "turned", lambda photo, outline: outline)
    assert recogniser.read(picture).sight == "several"


def test_a_card_in_the_next_box_is_not_a_second_card(recogniser):
    beside = [picture_of("Kc", (across, 240), degrees=0) for across in (660, 690, 720)]
    cards = [recogniser.read(picture_of("9h", (300, 240), on=each)).card for each in beside]
    assert cards == [Card.parse("9h")] * 3


def test_a_card_beside_pale_print_is_read_and_one_on_face_down_cards_is_not(shared, recogniser):
    paths = sorted((shared / "hard/clutter").glob("*.jpg"))
    cards = {path.name[:2]: recogniser.read(load_picture(path)).card for path in paths}
    assert [label for label, card in cards.items() if card and str(card) != label] == []
    assert sum(map(bool, cards.values())) >= 0.95 * len(paths)
    assert recogniser.read(load_picture(shared / "hard/heap/none_1.jpg")).sight == "several"


def test_glare_on_one_corner_loses_no_card_that_has_pips(recogniser):
    # This deck's ace of spades is engraved, so it has no plain pip.
    cards = [card for card in DECK if str(card) != "As"]
    pictures = [picture_of(str(card), degrees=0) for card in cards]
    glaring = [cv2.ellipse(each, ((222, 130), (60, 120), 0), (255,) * 3, -1) for each in pictures]
    assert [recogniser.read(each).card for each in glaring] == cards


def test_reading_keeps_to_one_thread(recogniser):
    # On busy cores, more threads wait for each other for seconds.
    assert {pool["num_threads"] for pool in threadpool_info()} == {cv2.getNumThreads()} == {1}


def test_a_reading_does_not_print_its_card(recogniser):
    reading = recogniser.read(picture_of("9h"))
    assert reading.card and "Card(" not in repr(reading) and "9h" not in repr(reading)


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
        (with_body_of("7c", "7s"), "pips"),
        (with_corner_of("Qs", "Ks"), "corners"),
        (inked_red("6s"), "ink"),
    ],
    ids=["pip count", "court", "pip shape", "other corner", "ink"],
)
def test_any_one_classifier_can_refuse_a_card(recogniser, face, reason):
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
