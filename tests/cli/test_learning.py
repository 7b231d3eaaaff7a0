import os
import pty
import re
import shutil
import subprocess

import pytest

from tests.footage import picture_of, picture_of_a_rune, save, write_video
from tests.support import ZOTAK, data_of, hand_of, json_lines, write_scenario, zotak
from zotak_pi.game.cards import DECK
from zotak_pi.sim.staged_sensors import room
from zotak_pi.vision.networks import WEIGHTS
from zotak_pi.vision.templates.storage import load_learnt

DECISIONS = (WEIGHTS / "decisions.json").read_bytes()


@pytest.fixture(scope="module")
def runes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runes")
    for name in ("9h", "Kc", "2s"):
        save(folder / f"{name}.jpg", picture_of_a_rune(name))
    return folder


def cards_in(path, *options):
    return [line["card"] for line in json_lines(zotak("read", path, "--json", *options).stdout)]


def typing(keys, *command):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, keys.encode())
    done = subprocess.run(
        [*ZOTAK, *command], stdin=terminal, capture_output=True, text=True, timeout=120
    )
    os.close(keyboard)
    os.close(terminal)
    return done


def test_a_deck_is_learnt_from_a_video_into_a_folder_that_is_new(tmp_path):
    shots = [(picture_of(str(card), degrees=at % 9), 0.5) for at, card in enumerate(DECK[::-1])]
    video, state = write_video(tmp_path / "deck.avi", (room(), 1), *shots), tmp_path / "new"
    assert "52 of 52" in zotak("deck", "learn", "house", video, "--state", state).stdout
    assert json_lines(zotak("deck", "list", "--state", state, "--json").stdout) == [
        {"name": "house", "cards": 52, "standing": "in use", "known_by": "faces"}
    ]
    again = zotak("deck", "learn", "house", video, "--state", state, status=1)
    assert "already learnt" in again.stderr
    picture = save(tmp_path / "card.jpg", picture_of("Qd", degrees=170))
    (line,) = json_lines(zotak("read", picture, "--state", state, "--json").stdout)
    assert line["card"] == line["witnesses"]["face"]["answer"] == "Qd"


def test_a_labelled_design_is_read_named_at_start_up_and_retired(runes, tmp_path):
    state = ["--state", tmp_path / "state"]
    assert "lacks Ac" in zotak("deck", "learn", "runes", runes, *state).stderr
    assert (cards_in(runes), cards_in(runes, *state)) == ([None] * 3, ["2s", "9h", "Kc"])
    report = ["--report", tmp_path / "report.html", "--min-read", 1]
    scored = zotak("evaluate", runes, *report, *state)
    assert "Learnt decks: runes" in scored.stdout and "3 of these pictures" in scored.stderr

    scenario = write_scenario(tmp_path / "hand", hand_of(runes / "9h.jpg", runes / "Kc.jpg"))
    events = json_lines(zotak("replay", scenario, "--json", *state).stdout)
    assert list(data_of(events, "table.started")[0]["decks"]) == ["runes"]
    assert data_of(events)[0]["burns"] == ["9h", "Kc"]
    zotak("deck", "retire", "runes", *state)
    assert cards_in(runes, *state) == [None] * 3


def test_pictures_that_the_labels_do_not_list_are_learnt_or_named(tmp_path):
    for name, card in (("one.jpg", "9h"), ("two.jpg", "Kc")):
        save(tmp_path / name, picture_of(card))
    (tmp_path / "labels.csv").write_text("file,label\none.jpg,9h\n")
    (tmp_path / "three.heic").touch()
    done = zotak("deck", "learn", "house", tmp_path, "--state", tmp_path / "state")
    assert "2 of 52" in done.stdout and "leaving out" in done.stderr and "three.heic" in done.stderr


@pytest.mark.parametrize(
    ("name", "contents", "complaint"),
    [
        ("index.onnx", (WEIGHTS / "body.onnx").read_bytes(), "is another network"),
        ("index.onnx", (WEIGHTS / "index.onnx").read_bytes()[:9000], "is not a network"),
        ("decisions.json", re.sub(rb'"rank": [\d.]+', b'"rank": NaN', DECISIONS), "is damaged"),
        ("decisions.json", re.sub(rb'"overlap": [\d.]+,', b"", DECISIONS), "is damaged"),
        ("decisions.json", None, "is missing"),
    ],
    ids=["under the wrong name", "cut short", "not a number", "a weight left out", "from 0.2.0"],
)
def test_weights_that_cannot_be_used_are_named(tmp_path, name, contents, complaint):
    weights = shutil.copytree(WEIGHTS, tmp_path / "weights")
    (weights / name).unlink()
    if contents:
        (weights / name).write_bytes(contents)
    pictures = [save(tmp_path / f"9h_{number}.jpg", picture_of("9h")) for number in (1, 2)]
    for command in ("read", "evaluate"):
        done = zotak(command, *pictures, "--weights", weights, status=1)
        assert f"{name} {complaint}" in done.stderr and not done.stdout


def test_the_networks_runtime_keeps_no_record_for_its_maker(tmp_path):
    # With telemetry on, it would leave a device's id and a queue of reports in the home folder.
    (home := tmp_path / "home").mkdir()
    picture = save(tmp_path / "card.jpg", picture_of("9h"))
    assert "9h" in zotak("read", picture, env={"HOME": str(home)}).stdout
    assert list(home.iterdir()) == []


def test_in_doubt_it_asks_on_a_terminal_and_otherwise_names_the_pictures(runes, tmp_path):
    (folder := tmp_path / "pictures").mkdir()
    shutil.copy(runes / "9h.jpg", folder / "first.jpg")
    command = ["deck", "learn", "runes", folder, "--state", tmp_path / "state"]
    assert "first.jpg" in zotak(*command, status=1).stderr and not (tmp_path / "state").exists()
    done = typing("nine\n 9H\n", *command)
    assert "is not a card" in done.stderr and "1 of 52" in done.stdout
    assert cards_in(folder, "--state", tmp_path / "state") == ["9h"]


def test_a_review_changes_an_answer_and_adds_a_picture_and_warns_that_it_is_small(runes, tmp_path):
    first = shutil.copy(runes / "9h.jpg", tmp_path / "first.jpg")
    small = save(tmp_path / "small.jpg", picture_of("Kc", card_px=110))
    keys = f"8h\n1\n9h\nno-such-file\n{small}\n\n"
    done = typing(keys, "deck", "learn", "runes", first, "--state", tmp_path, "--review")
    assert "deck.png" in done.stdout and "Kc: the card is small" in done.stderr
    assert set(load_learnt(tmp_path).decks["runes"].faces) == {"9h", "Kc"}


def test_a_wrong_label_stops_the_lesson(tmp_path):
    save(tmp_path / "pictures/9d.jpg", picture_of("9h"))
    done = zotak("deck", "learn", "x", tmp_path / "pictures", "--state", tmp_path, status=1)
    assert "9d.jpg: it is labelled 9d, but reads as 9h" in done.stderr


def test_a_mistyped_state_folder_is_an_error(runes, tmp_path):
    assert "not a folder" in zotak("read", runes, "--state", tmp_path / "x", status=1).stderr
    assert "not a folder" in zotak("deck", "list", "--state", tmp_path / "x", status=1).stderr
    assert "no learnt deck" in zotak("read", runes, "--state", tmp_path).stderr
    (tmp_path / "file").touch()
    command = ["deck", "learn", "runes", runes, "--state", tmp_path / "file"]
    assert "is a file" in zotak(*command, status=1).stderr


def test_two_designs_are_not_learnt_as_one_deck(tmp_path):
    for card in map(str, DECK[:2]):
        save(tmp_path / f"set/{card}-ours.jpg", picture_of(card))
        save(tmp_path / f"set/{card}-runes.jpg", picture_of_a_rune(card))
    done = zotak("deck", "learn", "both", tmp_path / "set", "--state", tmp_path, status=1)
    assert "two designs" in done.stderr and not (tmp_path / "faces.json").exists()
