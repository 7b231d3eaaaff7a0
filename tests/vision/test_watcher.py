import cv2
import pytest

from tests.footage import picture_of
from zotak_pi.sim.stage import room
from zotak_pi.vision.region import Region
from zotak_pi.vision.watcher import BoxWatcher

ROOM, CARD = room(), picture_of("9h")
CALIBRATED = Region(card_size=300 / 480)


def still(picture, seconds):
    return [picture] * round(seconds * 30)


def sliding(name, on=None, step=12):
    return [picture_of(name, (x, 240), on=on) for x in range(120, 520, step)]


def under_a_hand(picture):
    return cv2.ellipse(
        picture.copy(), (320, 240), (190, 230), 0, 0, 360, (120, 150, 200), cv2.FILLED
    )


@pytest.fixture
def seen(recogniser):
    def watch(frames, region=CALIBRATED, **options):
        watcher = BoxWatcher(recogniser, region, **options)
        sightings = (
            watcher.watch(frame, at / 30) for at, frame in enumerate(still(ROOM, 0.5) + frames)
        )
        return [str(each.reading.card or each.observation.sight) for each in sightings if each][1:]

    return watch


def test_a_card_locks_within_six_frames_of_lying_still_and_not_within_three(seen):
    assert seen([CARD] * 3 + still(ROOM, 1)) == []
    assert seen([CARD] * 6 + still(ROOM, 0.5)) == ["9h", "empty"]


@pytest.mark.parametrize("step", [2, 12])
def test_a_sliding_card_is_nothing(seen, step):
    assert seen(sliding("Kc", step=step)[:60] + still(ROOM, 1)) == []


def test_a_card_held_above_the_window_never_locks_and_is_not_empty_for_ever(seen):
    above = picture_of("Kc", card_px=230)
    assert (seen(still(above, 1.5)), seen(still(above, 3))) == ([], ["unidentified"])


def test_nothing_that_passes_disturbs_a_burn(seen):
    lights = [
        cv2.convertScaleAbs(CARD, alpha=gain)
        for gain in (0.8, 0.5, 0.3, 0.5, 1.1)
        for _ in range(8)
    ]
    frames = (
        still(CARD, 0.5)
        + sliding("Kc", on=CARD)
        + still(under_a_hand(CARD), 0.6)
        + lights
        + still(CARD, 1)
    )
    assert seen(frames) == ["9h"]


def test_a_hand_or_the_lights_over_an_empty_box_are_nothing(seen):
    assert seen(still(under_a_hand(ROOM), 1) + still(ROOM // 3, 1)) == []


def test_a_card_locks_while_the_room_behind_it_moves(seen):
    people = [
        cv2.circle(ROOM.copy(), (60 + 25 * at, 60), 90, (40, 40, 60), cv2.FILLED) for at in range(8)
    ]
    assert seen([picture_of("9h", on=each) for each in people]) == ["9h"]


def test_a_swap_and_a_second_card_are_seen(seen):
    two = picture_of("9h", (350, 240), on=picture_of("Kc", (270, 240), -12))
    assert seen(still(CARD, 0.5) + still(picture_of("9d"), 0.5) + still(two, 1.5)) == [
        "9h",
        "9d",
        "several",
    ]


def test_a_mirror_needs_its_setting(seen):
    frames = still(cv2.flip(CARD, 1), 1)
    assert (seen(frames), seen(frames, mirror=True)) == (["unidentified"], ["9h"])
