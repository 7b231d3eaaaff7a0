"""A calibrated box, on composites whose truth is where the cards were drawn."""

from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pytest

from tests.composites import OVERHEAD, WELL, Laid, back, calibrated, drawn_face, smudged
from tests.support import json_lines, zotak
from tests.unread_frames import reports_of
from zotak_pi.config.calibration import Calibration, framings
from zotak_pi.config.loading import load_config
from zotak_pi.errors import ZotakError
from zotak_pi.game.cards import DECK
from zotak_pi.game.places import Place
from zotak_pi.vision.box.masks import masked_to_box
from zotak_pi.vision.box.seated import read_frame
from zotak_pi.vision.calibrating import frame_box, learn_empty
from zotak_pi.vision.checks import examine_box
from zotak_pi.vision.framing import with_neighbours
from zotak_pi.vision.images import Photo
from zotak_pi.vision.picture_files import load_picture

BOTH = pytest.mark.parametrize("camera", [WELL, OVERHEAD], ids=["well", "overhead"])
NINE, QUEEN = drawn_face("9h"), drawn_face("Qs")
CONFIG = """
table = "t1"
state = "state"
broker.url = "mqtt://localhost"
box2 = {kind = "usb", device = "/dev/video0"}
box3 = {kind = "usb", device = "/dev/video2"}
"""


def shape(camera, *cards, **conditions):
    return calibrated(camera).seat.measure(camera.sees(*cards, **conditions)).shape


@BOTH
def test_a_seated_card_is_read_in_any_light(recogniser, camera):
    for name, light, *place in (("9h", 1, 1, -1, 0), ("Qs", 0.75, -1, 1, 1), ("Ac", 1.3, 0, 0, -1)):
        frame = camera.sees(Laid(drawn_face(name), *place), light=light)
        assert str(read_frame(recogniser, calibrated(camera), frame)[0].card) == name


def test_a_card_is_read_through_a_mirror(recogniser):
    frame = cv2.flip(WELL.sees(Laid(NINE, 1, 1)), 1)
    assert str(read_frame(recogniser, calibrated(WELL, mirror=True), frame)[0].card) == "9h"


@BOTH
def test_two_cards_3_mm_apart_or_turned_by_4_degrees_are_not_one(camera):
    turns = np.radians(range(0, 180, 30))
    halves = [(1.5 * np.cos(turn), 1.5 * np.sin(turn), 0) for turn in turns] + [(0, 0, 2)]
    for half in np.array(halves):
        assert shape(camera, Laid(QUEEN, *-half), Laid(NINE, *half)) == "several", half


@BOTH
def test_one_card_out_of_place_is_only_to_be_straightened(camera):
    for place in ((0, 25, 0), (45, 0, 0), (-50, -35, 0), (0, 0, 30), (20, 10, 90)):
        assert {shape(camera, Laid(face, *place)) for face in (NINE, QUEEN)} == {"askew"}, place


@BOTH
def test_an_empty_box_is_empty_in_any_light_and_when_it_shakes(camera):
    for light, shift_px in ((0.7, (2, 0)), (1.2, (0, -2)), (1.5, (2, 2))):
        assert shape(camera, light=light, shift_px=shift_px) == "nothing"


@BOTH
def test_a_resting_arm_is_no_card_and_no_second_card(camera):
    def under_an_arm(frame):
        ends = np.int32(camera.pixels([(5, -150), (15, 150)]))
        return cv2.line(frame, *ends, (90, 120, 175), round(50 * camera.pixels_a_mm))

    seat = calibrated(camera).seat
    assert seat.measure(under_an_arm(camera.sees())).shape == "other_object"
    assert seat.measure(under_an_arm(camera.sees(Laid(back())))).shape != "several"


def test_a_face_on_a_back_with_no_border_is_seldom_named(recogniser):
    places = product((-20, 0, 15), (-25, 0, 20), (20, 60, 90))
    frames = [OVERHEAD.sees(Laid(back(border_mm=0), *place), Laid(NINE)) for place in places]
    sights = [read_frame(recogniser, calibrated(OVERHEAD), frame)[0].sight for frame in frames]
    assert sights.count("several") >= 0.8 * len(sights)


def test_a_network_cannot_make_the_table_report_several_cards(recogniser):
    # The dealer's screen shows that report before End, so it must not depend on the face.
    framing = calibrated(OVERHEAD)
    frame = OVERHEAD.sees(Laid(back(border_mm=0), 15, 20, 20), Laid(NINE))
    assert framing.seat.measure(frame).shape == "seated"
    assert read_frame(recogniser, framing, frame)[0].sight == "several"
    reports = reports_of(recogniser, framing, ([frame], 4))
    assert [report.sight for report in reports] == ["unidentified"]


def test_a_face_is_named_though_an_arm_rests_beside_it(recogniser):
    framing = calibrated(OVERHEAD)
    ends = np.int32(OVERHEAD.pixels([(5, 55), (40, 150)]))
    frame = cv2.line(OVERHEAD.sees(Laid(NINE)), *ends, (90, 120, 175), 70)
    assert framing.seat.measure(frame).is_crowded
    assert str(read_frame(recogniser, framing, frame)[0].card) == "9h"


def test_a_face_on_a_back_is_judged_alike_in_the_frame_that_is_kept(recogniser):
    framing = calibrated(OVERHEAD)
    frame = OVERHEAD.sees(Laid(back(border_mm=0), 25, 25, 20), Laid(NINE))
    (quad,) = framing.seat.measure(frame).quads
    whole, kept = (
        recogniser.detector.overlap_log_odds(Photo(each, framing.seat.in_view), quad)
        for each in (frame, masked_to_box(framing, frame))
    )
    assert whole == kept


def test_a_lamp_behind_the_window_is_no_card():
    lamp = cv2.rectangle(
        np.zeros_like(empty := WELL.sees()), (330, 180), (540, 280), (170,) * 3, -1
    )
    frame = cv2.add(empty, cv2.GaussianBlur(lamp, (0, 0), 9))
    assert calibrated(WELL).seat.measure(frame).shape in ("nothing", "other_object")


def test_a_turned_card_whose_corners_are_hidden_is_not_several():
    camera = WELL.but(size_px=(640, 480), pixels_a_mm=3.6, ceiling=55)
    for degrees, face in product((-15, -13, 7, 11), (NINE, QUEEN)):
        assert shape(camera, Laid(face, 0, 0, degrees)) in ("askew", "seated"), degrees


def test_calibration_refuses_a_card_that_is_cut_short_or_lies_on_another(recogniser):
    for cards in ([Laid(NINE, 12)], [Laid(QUEEN, 0, 0, -2.5), Laid(NINE, 0, 0, 2.5)]):
        with pytest.raises(ZotakError):
            learn_empty(
                recogniser, frame_box(recogniser, WELL.sees(*cards), mirror=False), WELL.sees()
            )


def test_the_silhouette_is_the_same_for_every_face():
    camera = OVERHEAD.but(is_in_a_well=True, pixels_a_mm=2.4)
    faces = [back(), smudged(QUEEN), *(drawn_face(str(card)) for card in DECK)]
    for place, expected in (
        ((1, -1, 0), "seated"),
        ((10, 0, 0), "askew"),
        ((-30, 20, 25), "askew"),
    ):
        assert {shape(camera, Laid(face, *place)) for face in faces} == {expected}, place


def test_a_burn_in_the_next_box_is_not_in_this_one(recogniser):
    camera = OVERHEAD.but(is_in_a_well=True, pixels_a_mm=1.8, neighbour_mm=72, size_px=(400, 420))
    empty, boxes = camera.sees(), {}
    for box, across_mm in ((Place.BOX_2, 0), (Place.BOX_3, 72)):
        framing = frame_box(recogniser, camera.sees(Laid(NINE, 0, across_mm)), mirror=False)
        boxes[box] = learn_empty(recogniser, framing, empty)
    seats = [with_neighbours(box, boxes).seat for box in boxes]
    one, both = camera.sees(Laid(QUEEN)), camera.sees(Laid(QUEEN), Laid(NINE, 0, 71))
    assert [seat.measure(one).shape for seat in seats] == ["seated", "nothing"]
    assert [seat.measure(both).shape for seat in seats] == ["seated", "seated"]


@BOTH
def test_learn_empty_refuses_all_but_the_empty_box(recogniser, camera):
    framing = replace(calibrated(camera), seat=None)
    refused = {
        "a face": camera.sees(Laid(NINE)),
        "a back": camera.sees(Laid(back(), 1, 1)),
        "a back that is off its seat": camera.sees(Laid(back(), 4, 4)),
        "a back that is further off": camera.sees(Laid(back(), 6, 6)),
        "a dark card": camera.sees(Laid(np.full_like(NINE, 20))),
        "a dark card that is off its seat": camera.sees(Laid(np.full_like(NINE, 20), 4)),
        "a dark card that is further off": camera.sees(Laid(np.full_like(NINE, 20), 5)),
        "a covered lens": camera.sees(light=0.03),
        "a knocked camera": camera.sees(shift_px=(14, 11)),
        "another camera": camera.sees()[:200],
    }
    for name, frame in refused.items():
        with pytest.raises(ZotakError):
            learn_empty(recogniser, framing, frame)
            pytest.fail(name)
    assert learn_empty(recogniser, framing, camera.sees(light=1.4, seed=2)).seat


@pytest.mark.parametrize("place", [(0.9, 0.4), (1, 1), (-1, 1, 0.5)])
def test_a_well_is_learnt_empty_though_its_card_lay_a_little_off_centre(recogniser, place):
    framing = frame_box(recogniser, WELL.sees(Laid(NINE, *place)), mirror=False)
    assert learn_empty(recogniser, framing, WELL.sees()).seat


@BOTH
@pytest.mark.parametrize(
    ("conditions", "words"),
    [
        ({"shift_px": (9, 0)}, "moved"),
        ({"shift_px": (0, -9)}, "moved"),
        ({"blur_px": 4}, "blurred"),
    ],
)
def test_set_up_says_that_the_camera_has_moved_or_blurred(recogniser, camera, conditions, words):
    found = examine_box(recogniser, calibrated(camera), camera.sees(**conditions))
    assert found.reading.sight == "empty" and words in found.checks[0].advice


@BOTH
def test_set_up_finds_nothing_wrong_with_a_box_that_is_only_lit_differently(recogniser, camera):
    checks = examine_box(recogniser, calibrated(camera), camera.sees(light=1.3)).checks
    assert all(check.passed for check in checks)


def sights(config, *pictures):
    lines = json_lines(zotak("read", *pictures, "--config", config, "--json").stdout)
    return [(line["sight"], line["card"]) for line in lines if line["box"] == 2]


def test_a_box_is_calibrated_from_saved_frames_and_an_old_calibration_still_reads(tmp_path):
    (config := tmp_path / "zotak.toml").write_text(CONFIG)
    frames = {"card": [Laid(NINE)], "empty": [], "out": [Laid(QUEEN, 10)]}
    frames["two"] = [Laid(QUEEN, -1.5), Laid(NINE, 1.5)]
    for name, cards in frames.items():
        cv2.imwrite(str(tmp_path / f"{name}.png"), WELL.sees(*cards))
    card, empty, *_ = paths = [tmp_path / f"{name}.png" for name in frames]
    command = ["calibrate", "box2", "--config", config, "--card", card]
    assert "--empty" in zotak(*command, status=1).stderr
    zotak(*command, "--empty", empty)
    expected = [("card", "9h"), ("empty", None), ("unidentified", None), ("several", None)]
    assert sights(config, *paths) == expected

    stored = Calibration.model_validate_json(
        (path := tmp_path / "state" / "calibration.json").read_bytes()
    )
    path.write_text(stored.model_dump_json(exclude={"views"}))
    assert sights(config, card, empty) == expected[:2]
    assert not framings(load_config(config))[Place.BOX_2].seat


def test_a_real_window_reads_every_card_and_knows_that_its_camera_later_moved(recogniser, shared):
    frames = {path.stem: load_picture(path) for path in (shared / "decks/window/1").glob("*.jpg")}
    framing = frame_box(recogniser, frames["9h_1"], mirror=False)
    framing = learn_empty(recogniser, framing, frames["none_1"])
    for name, frame in frames.items():
        reading, _ = read_frame(recogniser, framing, frame)
        assert str(reading.card or reading.sight) == name[:-2].replace("none", "empty")
