import cv2
import pytest

from tests.footage import picture_of
from zotak_pi.vision.calibrating import frame_box
from zotak_pi.vision.checks import judge_setup
from zotak_pi.vision.framing import Framing

GOOD = picture_of("9h")


@pytest.mark.parametrize(
    ("picture", "failing"),
    [
        (GOOD, []),
        (picture_of("Ac"), []),
        (picture_of("Kd"), []),
        (cv2.GaussianBlur(GOOD, (0, 0), 2.5), ["focus"]),
        (GOOD // 4, ["light"]),
        (
            cv2.circle(
                cv2.convertScaleAbs(GOOD, alpha=0.7), (320, 200), 40, (255, 255, 255), cv2.FILLED
            ),
            ["glare"],
        ),
    ],
)
def test_each_fault_of_a_set_up_is_named(recogniser, picture, failing):
    (quad,) = recogniser.read(GOOD).quads
    assert [check.name for check in judge_setup(picture, quad) if not check.passed] == failing


@pytest.mark.parametrize("mirror", [False, True])
def test_a_calibrated_region_holds_the_card(recogniser, mirror):
    true_way = picture_of("9h", (170, 240))
    frame = cv2.flip(true_way, 1) if mirror else true_way
    region = frame_box(recogniser, frame, mirror=mirror).region
    assert region.right - region.left < 0.6 and region.card_size == pytest.approx(
        300 / 480, rel=0.04
    )
    assert str(recogniser.read(Framing(region, mirror).picture_in(frame)).card) == "9h"
