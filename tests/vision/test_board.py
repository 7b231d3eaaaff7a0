from random import Random

import cv2
import numpy as np
import pytest

from models.generator.obstacles import draw_chips
from tests.board_footage import Film, play_hand
from tests.footage import picture_of_a_rune, save, write_video
from tests.support import data_of, json_lines, write_scenario, zotak
from tests.vision.boards import Result, read_boards
from zotak_pi.config.loading import parse_config
from zotak_pi.devices.place_monitor import PlaceMonitor
from zotak_pi.errors import ZotakError
from zotak_pi.game.cards import DECK, Card
from zotak_pi.game.places import Place
from zotak_pi.sim.staged_sensors import face_of, lay_face
from zotak_pi.vision.board.reader import BoardReader
from zotak_pi.vision.board.rows import region_around_row
from zotak_pi.vision.board.watcher import BoardWatcher
from zotak_pi.vision.checks import examine_board
from zotak_pi.vision.framing import Framing
from zotak_pi.vision.geometry import Crop
from zotak_pi.vision.picture_files import load_picture
from zotak_pi.vision.recogniser import Recogniser
from zotak_pi.vision.region import Region
from zotak_pi.vision.templates.matching import TemplateSet

FELT = np.full((420, 900, 3), (60, 95, 25), np.uint8)
FLOP = "As 7c 4h"
RIVER = f"{FLOP} 2d Kc"
IN_REGION = Framing(Region(left=0.01, right=0.99))


def board_of(names, pitch_px=135, on=FELT, down_px=210, first_px=180):
    for place, name in enumerate(names.split()):
        centre = (first_px + place * pitch_px, down_px)
        on = lay_face(on, face_of(Card.parse(name)), centre, 2 - place, 165)
    return on


def untidy(names, downs, degrees, on=FELT):
    """Each card lies `downs` of its length below the picture's middle, turned by `degrees`."""
    left_px, length_px = 60, 130
    for name, down, turn in zip(names.split(), downs, degrees, strict=False):
        width_px = np.abs([np.cos(np.radians(turn)), np.sin(np.radians(turn))]) @ (93, length_px)
        centre = (left_px + width_px / 2, 210 + down * length_px)
        on = lay_face(on, face_of(Card.parse(name)), centre, turn, length_px)
        left_px += width_px + 10
    return on


def covered(picture, colour, left=0, right=900):
    return cv2.rectangle(picture.copy(), (left, 90), (right, 330), colour, cv2.FILLED)


class CachingReader(BoardReader):
    """Most frames in these tests repeat the one before, so each picture is worked on only once."""

    def __init__(self, recogniser):
        super().__init__(recogniser)
        self._outlines, self._candidates = {}, {}

    def find_outlines(self, photo, *, search=False):
        key = (photo.cut(Crop(0, 0, 1, 1, 128, 128), photo.square).tobytes(), search)
        if key not in self._outlines:
            self._outlines[key] = super().find_outlines(photo, search=search)
        return self._outlines[key]

    def classify(self, photo, outline):
        if id(outline) not in self._candidates:
            self._candidates[id(outline)] = super().classify(photo, outline)
        return self._candidates[id(outline)]


@pytest.fixture
def reader(recogniser):
    return CachingReader(recogniser)


def test_photographs_of_boards_are_counted_and_named(shared, recogniser):
    results = read_boards(recogniser, shared / "boards")
    assert len(results) == 26
    assert [
        each.file for each in results if len(each.cards) != len(each.labels) or each.wrong
    ] == []
    assert sum(each.named for each in results) >= 0.95 * sum(len(each.labels) for each in results)


@pytest.mark.parametrize("in_region", [True, False])
def test_photographs_of_staggered_and_sideways_boards_count_five(shared, reader, in_region):
    paths = sorted((shared / "hard/boards").glob("*.jpg"))
    assert len(paths) == 2
    for path in paths:
        reading = reader.read(load_picture(path), in_region=in_region)
        result = Result.of(path.name, path.stem.split("_"), reading)
        assert (len(result.cards), result.wrong) == (5, 0) and result.named >= 4


@pytest.mark.parametrize(
    ("downs", "degrees"),
    [
        ((0.5, -0.5, 0.5, -0.5, 0.5), (0, 0, 0, 0, 0)),
        ((-0.8, -0.4, 0, 0.4, 0.8), (90, 0, 20, 0, 90)),
        ((0, 0, 0.5, 0, -0.5), (90, 90, 90, 45, 90)),
    ],
)
def test_staggered_and_sideways_cards_count_and_can_calibrate_the_board(reader, downs, degrees):
    picture = untidy(RIVER, downs, degrees)
    whole = reader.read(picture)
    corners = (region_around_row(whole.quads) / picture.shape[1::-1]).clip(0, 1)
    region = Framing(Region(corners=corners.tolist())).picture_in(picture)
    assert str(whole) == str(reader.read(region, in_region=True)) == RIVER


def test_a_card_that_sticks_out_of_the_region_counts_and_one_that_sticks_in_does_not(reader):
    picture = untidy(RIVER, (0, 0, 0, 0.55, -1.1), (0,) * 5)[106:314]
    assert str(reader.read(picture, in_region=True)) == f"{FLOP} 2d"


def test_a_card_off_the_row_counts_only_in_a_region_where_a_sixth_comes_last(reader):
    picture = untidy("9s", [0.8], [90], on=untidy(RIVER, (-0.8,) * 5, (0,) * 5))
    reading, checks = examine_board(reader, IN_REGION, picture)
    assert (str(reading), str(reader.read(picture))) == (f"{RIVER} 9s", RIVER)
    assert (checks[0].name, checks[0].passed) == ("count", False)


@pytest.mark.parametrize("pitch_px", [170, 135, 118, 108])
@pytest.mark.parametrize("names", ["Kh", FLOP, "9h Qc Td 2s Jd"])
def test_cards_that_lie_apart_touch_or_overlap_are_counted(reader, names, pitch_px):
    cards = reader.read(board_of(names, pitch_px, first_px=110)).cards
    assert all(str(card) in (name, "None") for card, name in zip(cards, names.split(), strict=True))
    assert all(cards) or pitch_px < 118


@pytest.mark.parametrize(
    ("names", "pitch_px", "shadow_px"), [("4c 9s 7h", 108, 244), ("9s 8s Jd", 100, 297)]
)
def test_a_card_that_a_shadow_cuts_is_outlined_whole(reader, names, pitch_px, shadow_px):
    picture = board_of(names, pitch_px)
    picture[:, :shadow_px] = picture[:, :shadow_px] * 0.3
    assert str(reader.read(picture, in_region=True)) == names


def busy_layout(seed):
    rng, picture = Random(seed), cv2.resize(FELT, (1280, 720))
    for _ in range(25):
        left, top = rng.randrange(1200), rng.randrange(600)
        cv2.rectangle(picture, (left, top), (left + 85, top + 115), (230, 230, 230), 2)
        place = (rng.randrange(1100), rng.randrange(720))
        cv2.putText(picture, "PAYS 8 TO 1", place, 0, rng.uniform(0.6, 1.5), (150, 215, 230), 3)
        draw_chips(rng, picture, np.array([rng.randrange(1280), rng.randrange(720)]), 90)
        left, top = rng.randrange(1200), rng.randrange(600)
        picture[top : top + rng.randint(30, 60), left : left + rng.randint(20, 45)] = 230
    return picture


@pytest.mark.parametrize("seed", range(6))
def test_a_small_board_is_found_on_a_busy_layout_whose_print_is_no_card(reader, seed):
    picture = busy_layout(seed)
    assert str(reader.read(picture)) == "empty"
    for place, name in enumerate(RIVER.split()):
        picture = lay_face(picture, face_of(Card.parse(name)), (480 + 75 * place, 360), 0, 90)
    assert len(reader.read(picture).cards) == 5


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
    faces = {
        card: recogniser.read(picture_of_a_rune(str(card))).classification.template
        for card in DECK[:4]
    }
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


def test_in_a_region_later_cards_count_wherever_they_lie_in_the_order_they_came(reader):
    shots = [(untidy(FLOP, (-0.9, -0.4, -0.9), (0, 90, 0)), 0.7)]
    for name, centre, degrees in (
        ("2d", (780, 300), 90),
        ("Kc", (110, 320), 0),
        ("9s", (480, 110), 30),
    ):
        shots.append((lay_face(shots[-1][0], face_of(Card.parse(name)), centre, degrees, 130), 0.7))
    boards = [FLOP, f"{FLOP} 2d", RIVER, f"{RIVER} 9s", "empty"]
    assert told(reader, *shots, (FELT, 0.7), framing=IN_REGION) == boards


def test_hole_cards_that_stay_in_the_region_do_not_hide_the_sweep(reader):
    holes = board_of("Kd Qd", down_px=320)
    first, second = (board_of(flop, on=holes, down_px=110) for flop in (FLOP, "9h 2c Jd"))
    shots = [(board_of(FLOP, down_px=110), 0.7), (first, 0.7), (holes, 0.7), (second, 0.7)]
    assert told(reader, *shots, framing=IN_REGION) == [FLOP, f"{FLOP} Kd Qd", "empty", "9h 2c Jd"]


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
    monitor = PlaceMonitor(Place.BOARD, film.framing, recogniser, table.table.inbox.report)
    delays = play_hand(film, table, monitor, 3 + seed)
    (result,) = table.results
    assert all(delay and delay <= 1 for delay in delays) and table.view.betting_open
    assert all(
        name in (str(card), None)
        for name, card in zip(result["board"], cards[: 3 + seed], strict=True)
    )


def test_nothing_outside_the_region_is_kept(recogniser):
    frame, reports = covered(board_of(FLOP), (255, 0, 255), left=620), []
    framing = Framing(Region(corners=((0.66, 0.2), (0.1, 0.22), (0.1, 0.8), (0.65, 0.78))))
    monitor = PlaceMonitor(Place.BOARD, framing, recogniser, reports.append)
    for at in range(10):
        monitor.look(frame, at / 10, is_live=False)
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


def test_the_command_counts_every_card_in_a_configured_region_and_warns_of_a_sixth(tmp_path):
    picture, config = tmp_path / "a.jpg", tmp_path / "zotak.toml"
    save(picture, untidy("9s", [0.8], [90], on=untidy(RIVER, (-0.8,) * 5, (0,) * 5)))
    config.write_text(config_with('kind = "ribbon", camera = 3, region.top = 0'))
    said = zotak("read", picture, "--board", "--config", config).stdout
    assert f"{RIVER} 9s; 6 cards lie face up, but a board has only five" in said
    config.write_text(config_with('kind = "ribbon", camera = 3'))
    (line,) = json_lines(zotak("read", picture, "--board", "--json", "--config", config).stdout)
    assert line["cards"] == RIVER.split() and "warning" not in line


def config_with(board):
    boxes = 'box2 = { kind = "ribbon" }\nbox3 = { kind = "ribbon", camera = 1 }'
    return f'table = "t1"\nbroker.url = "mqtt://x"\n{boxes}\nboard = {{ {board} }}'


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
    with pytest.raises(ZotakError, match=words):
        parse_config(config_with(board), tmp_path / "zotak.toml")
