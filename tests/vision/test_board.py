from random import Random

import cv2
import numpy as np
import pytest

from models.generator.obstacles import draw_chips
from tests.board_footage import Film, play_hand
from tests.footage import picture_of_a_rune, save, write_video
from tests.support import data_of, json_lines, write_scenario, zotak
from tests.vision.boards import read_boards
from zotak_pi.config.loading import parse_config
from zotak_pi.devices.camera import Lookout
from zotak_pi.errors import ZotakError
from zotak_pi.game.cards import DECK, Card
from zotak_pi.game.places import Place
from zotak_pi.sim.stage import face_of, lay_face
from zotak_pi.vision.board.reader import BoardReader
from zotak_pi.vision.board.watcher import BoardWatcher
from zotak_pi.vision.framing import Framing
from zotak_pi.vision.recogniser import Recogniser
from zotak_pi.vision.region import Region
from zotak_pi.vision.templates.matching import TemplateSet

FELT = np.full((420, 900, 3), (60, 95, 25), np.uint8)
FLOP = "As 7c 4h"


def board_of(names, pitch_px=135, on=FELT, down_px=210, first_px=180):
    for place, name in enumerate(names.split()):
        centre = (first_px + place * pitch_px, down_px)
        on = lay_face(on, face_of(Card.parse(name)), centre, 2 - place, 165)
    return on


def covered(picture, colour, left=0, right=900):
    return cv2.rectangle(picture.copy(), (left, 90), (right, 330), colour, cv2.FILLED)


@pytest.fixture
def reader(recogniser):
    return BoardReader(recogniser)


def test_photographs_of_boards_are_counted_and_named(shared, recogniser):
    results = read_boards(recogniser, shared / "boards")
    assert len(results) == 26
    assert [
        each.file for each in results if len(each.cards) != len(each.labels) or each.wrong
    ] == []
    assert sum(each.named for each in results) >= 0.95 * sum(len(each.labels) for each in results)


@pytest.mark.parametrize("pitch_px", [170, 135, 118, 108])
@pytest.mark.parametrize("names", ["Kh", FLOP, "9h Qc Td 2s Jd"])
def test_cards_that_lie_apart_touch_or_overlap_are_counted(reader, names, pitch_px):
    cards = reader.read(board_of(names, pitch_px, first_px=110)).cards
    assert all(str(card) in (name, "None") for card, name in zip(cards, names.split(), strict=True))
    assert all(cards) or pitch_px < 118


def test_hole_cards_near_the_board_are_not_counted(reader):
    picture = board_of("Kd Qd", 100, board_of(FLOP, down_px=120), down_px=320, first_px=480)
    assert str(reader.read(picture)) == FLOP and str(reader.read(FELT)) == "empty"


@pytest.mark.parametrize("first_px", [110, 300, 480, 620])
def test_no_row_runs_from_the_board_to_hole_cards_below_it(reader, first_px):
    picture = board_of("Kd Qd", 130, board_of(FLOP, down_px=110), down_px=300, first_px=first_px)
    assert str(reader.read(picture)) == FLOP


def test_a_name_that_comes_twice_is_given_to_neither(reader):
    reading = reader.read(board_of("9h 7c 9h"))
    assert (str(reading), reading.reasons[:2]) == ("? 7c ?", ("two cards read as 9h", None))


def test_a_learnt_deck_is_named_on_the_board(recogniser):
    faces = {card: recogniser.read(picture_of_a_rune(str(card))).study.face for card in DECK[:4]}
    picture = FELT
    for place, face in enumerate(faces.values()):
        picture = lay_face(picture, face.picture, (170 + 185 * place, 210), 2, 240)
    assert BoardReader(recogniser).read(picture).cards == (None,) * 4
    assert BoardReader(Recogniser(TemplateSet(faces.items()))).read(picture).cards == DECK[:4]


def told(reader, *shots, framing=None):
    watcher, frames = BoardWatcher(reader, framing or Framing()), []
    for picture, seconds in ((FELT, 1.5), *shots):
        frames += [picture] * round(seconds * 10)
    readings = (watcher.watch(frame, at / 10) for at, frame in enumerate(frames))
    return [str(each) for each in readings if each][1:]


def test_a_card_counts_only_once_it_lies_still(reader):
    sliding = [(board_of("As", first_px=100 + 25 * step), 0.1) for step in range(12)]
    assert told(reader, *sliding, (board_of("Kd"), 0.3), (FELT, 1)) == []


@pytest.mark.parametrize("colour", [(240, 240, 240), (20, 20, 20), (120, 150, 200)])
def test_whatever_covers_the_board_changes_nothing_and_a_sweep_is_seen(reader, colour):
    flop = board_of(FLOP)
    shots = [(flop, 1), (covered(flop, colour), 5), (flop, 0.5), (FELT // 4 * 3, 1)]
    assert told(reader, *shots) == [FLOP, "empty"]


def test_the_turn_is_seen_while_the_flop_is_hidden(reader):
    turn = covered(board_of(f"{FLOP} 2d"), (20, 20, 20), right=380)
    assert told(reader, (board_of(FLOP), 1), (turn, 1)) == [FLOP, f"{FLOP} 2d"]


def test_a_sleeve_the_colour_of_the_felt_takes_no_card_away(reader):
    flop = board_of(FLOP)
    assert told(reader, (flop, 1), (covered(flop, (60, 95, 25), right=380), 2), (flop, 1)) == [FLOP]


def test_a_longer_row_of_hole_cards_does_not_take_the_flops_place(reader):
    flop = board_of(FLOP, down_px=110)
    shown = board_of("Kd Qd 2s 3s", on=flop, down_px=310)
    assert told(reader, (flop, 1), (shown, 1)) == [FLOP]


def test_hole_cards_that_outstay_the_board_are_no_board_and_it_leaves_no_names_behind(reader):
    holes = board_of("Kd Qd 2s", down_px=320)
    first, second = (board_of(flop, on=holes, down_px=110) for flop in (FLOP, "9h 2c Jd"))
    shots = [(board_of(FLOP, down_px=110), 0.8), (first, 0.8), (holes, 0.8), (second, 0.8)]
    assert told(reader, *shots) == [FLOP, "empty", "9h 2c Jd"]


def test_a_camera_that_starts_in_mid_hand_keeps_the_order_and_sees_the_sweep(reader):
    watcher, river = BoardWatcher(reader, Framing()), "Kd 2s Qc 7h 9c"
    waving = [covered(FELT, (120, 150, 200), left=800 + 40 * (at % 2)) for at in range(18)]
    frames = [board_of(river, 125, first_px=90)] * 4 + waving
    readings = (watcher.watch(frame, at / 5) for at, frame in enumerate(frames))
    assert [str(each) for each in readings if each] == [river, "empty"]


def test_the_printed_outlines_of_the_places_are_no_cards(reader):
    places = FELT.copy()
    for left in range(121, 750, 135):
        cv2.rectangle(places, (left, 128), (left + 118, 292), (235, 235, 235), cv2.FILLED)
    assert told(reader, (places, 2), (board_of(FLOP, on=places), 1), (places, 2)) == [FLOP, "empty"]


@pytest.mark.parametrize("seed", range(3))
def test_chips_are_no_cards_and_do_not_hide_a_sweep(reader, seed):
    def with_chips(picture):
        picture = picture.copy()
        for at, centre in enumerate([(180, 210), (330, 150), (600, 210), (720, 230)]):
            draw_chips(Random(4 * seed + at), picture, np.array(centre), 165)
        return picture

    flop = board_of(FLOP)
    shots = [(flop, 0.8), (with_chips(flop), 0.8), (with_chips(FELT), 0.8)]
    assert told(reader, *shots) == [FLOP, "empty"]


def test_cards_that_are_moved_are_not_counted_twice(reader):
    moved = covered(board_of(FLOP, first_px=450), (20, 20, 20), right=380)
    assert set(told(reader, (board_of(FLOP), 1), (moved, 1.5))) == {FLOP}


@pytest.mark.parametrize("seed", range(3))
def test_a_filmed_hand_is_followed_street_by_street(new_table, recogniser, seed):
    rng, table = Random(seed), new_table(has_board=True)
    cards = rng.sample(DECK, 9)
    film = Film(rng, [face_of(card) for card in cards[:7]], cards[7:], is_harsh=False)
    lookout = Lookout(Place.BOARD, film.framing, recogniser, table.table.inbox.report)
    delays = play_hand(film, table, lookout, 3 + seed)
    (result,) = table.results
    assert all(delay and delay <= 1 for delay in delays) and table.view.betting_open
    assert all(
        name in (str(card), None)
        for name, card in zip(result["board"], cards[: 3 + seed], strict=True)
    )


def test_nothing_outside_the_region_is_kept(recogniser):
    frame, reports = covered(board_of(FLOP), (255, 0, 255), left=620), []
    framing = Framing(Region(corners=((0.66, 0.2), (0.1, 0.22), (0.1, 0.8), (0.65, 0.78))))
    lookout = Lookout(Place.BOARD, framing, recogniser, reports.append)
    for at in range(10):
        lookout.look(frame, at / 10, is_live=False)
    kept = cv2.imdecode(np.frombuffer(reports[-1].evidence.content, np.uint8), cv2.IMREAD_COLOR)
    assert list(map(str, reports[-1].board)) == FLOP.split()
    assert not cv2.inRange(kept, (200, 0, 200), (255, 60, 255)).any()


def test_the_commands_read_boards_in_pictures_videos_and_scenarios(tmp_path):
    save(tmp_path / "a.jpg", board_of(FLOP))
    write_video(tmp_path / "b.avi", (FELT, 1), (board_of(FLOP), 1))
    (tmp_path / "c.jpg").touch()
    lines = json_lines(zotak("read", tmp_path, "--board", "--json", status=1).stdout)
    assert [line["cards"] for line in lines] == [FLOP.split(), [], FLOP.split(), None]
    scenario = write_scenario(tmp_path / "hand", "deal; board a.jpg; box2 9h; box3 Kc; end")
    (result,) = data_of(json_lines(zotak("replay", scenario, "--json").stdout))
    assert result["board"] == FLOP.split() and result["board_evidence"]


@pytest.mark.parametrize(
    ("board", "words"),
    [
        ('kind = "bridge", antenna = 2', "board.kind"),
        ('kind = "ribbon", region = {left = 0.5, corners = [[0,0], [1,0], [1,1], [0,1]]}', "both"),
        ('kind = "ribbon", width_px = 1280', "share a camera"),
        ('kind = "ribbon", camera = 3, region.corners = [[0, 0], [1, 1]]', "four corners"),
        ('kind = "ribbon", camera = 3, region.corners = [[0,0], [1,0], [1,1], [0.9,0.2]]', "apart"),
    ],
)
def test_a_board_that_cannot_work_is_refused(tmp_path, board, words):
    boxes = 'box2 = { kind = "ribbon" }\nbox3 = { kind = "ribbon", camera = 1 }'
    with pytest.raises(ZotakError, match=words):
        text = f'table = "t1"\nbroker.url = "mqtt://x"\n{boxes}\nboard = {{ {board} }}'
        parse_config(text, tmp_path / "zotak.toml")
