import json
import os
import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.footage import picture_of, save, write_video
from tests.support import json_lines, zotak
from zotak_pi.evaluation.inventory import take_inventory
from zotak_pi.sim.staged_sensors import room
from zotak_pi.vision.networks import WEIGHTS, model_digest
from zotak_pi.vision.picture_files import load_picture

CARD = picture_of("9h")
IMAGE = Image.fromarray(CARD[..., ::-1])


def read(*arguments, status=0):
    return json_lines(zotak("read", *arguments, "--json", status=status).stdout)


def test_pictures_as_people_save_them_read_alike(tmp_path):
    for suffix in ("JPG", "png", "webp", "bmp", "tiff"):
        IMAGE.save(tmp_path / f"plain.{suffix}")
    (mirrored := Image.Exif())[0x0112] = 5
    IMAGE.transpose(Image.Transpose.TRANSPOSE).save(tmp_path / "exif.jpg", exif=mirrored)
    IMAGE.convert("L").save(tmp_path / "grey.jpg")
    IMAGE.convert("CMYK").save(tmp_path / "cmyk.jpg")
    IMAGE.convert("P").save(tmp_path / "palette.png")
    Image.fromarray(np.asarray(IMAGE.convert("L"), np.uint16) * 257).save(tmp_path / "deep.png")
    Image.fromarray(
        np.dstack([CARD[..., ::-1], (room() != CARD).any(axis=2) * np.uint8(255)])
    ).save(tmp_path / "alpha.png")
    IMAGE.resize((8200, 6150)).save(tmp_path / "50 megapixels.jpg")
    for name in ("é 🂡 %03d.png", "line\nbreak.jpg", os.fsdecode(b"\xff.jpg")):
        IMAGE.save(tmp_path / name, "PNG")
    (tmp_path / "notes.txt").write_text("not a picture")
    lines = read(tmp_path)
    assert len(lines) == 15 and [line["file"] for line in lines if line["card"] != "9h"] == []
    assert len(zotak("read", tmp_path).stdout.splitlines()) == 15


@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_obeyed(tmp_path, suffix, orientation):
    (exif := Image.Exif())[0x0112] = orientation
    IMAGE.resize((40, 30)).save(path := tmp_path / f"card.{suffix}", exif=exif)
    assert (load_picture(path)[..., ::-1] == ImageOps.exif_transpose(Image.open(path))).all()


def test_a_broken_file_gets_its_own_line_and_the_run_goes_on(tmp_path):
    whole = save(tmp_path / "z.jpg", CARD).read_bytes()
    (tmp_path / "cut.jpg").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "empty.png").touch()
    (tmp_path / "film.mp4").write_text("not a video")
    Image.new("1", (12_000, 11_000)).save(tmp_path / "huge.png")
    lines = read(tmp_path / "absent.jpg", tmp_path, status=1)
    assert [line["card"] for line in lines] == [None] * 5 + ["9h"]
    reasons = ["No such file", "damaged", "not a JPEG", "not a video", "120 megapixels"]
    assert all(words in line["reason"] for words, line in zip(reasons, lines, strict=False))


def test_a_video_is_read_box_by_box_with_a_tables_configuration(tmp_path):
    one = picture_of("9h", (160, 240))
    video = write_video(
        tmp_path / "table.avi", (room(), 1), (one, 1), (picture_of("Kc", (480, 240), on=one), 1)
    )
    (tmp_path / "zotak.toml").write_text(
        'table = "t1"\nstate = "state"\nbroker.url = "mqtt://127.0.0.1"\n'
        'box2 = { kind = "ribbon", region.right = 0.5 }\n'
        'box3 = { kind = "ribbon", region.left = 0.5 }\n'
    )
    lines = read(video, "--config", tmp_path / "zotak.toml", "--annotate", tmp_path / "drawn")
    assert [(line["box"], line["card"], int(line["seconds"])) for line in lines] == [
        (2, None, 0),
        (3, None, 0),
        (2, "9h", 1),
        (3, "Kc", 2),
    ]
    assert len(list((tmp_path / "drawn").iterdir())) == 4


def test_labels_come_from_names_folders_or_a_csv(tmp_path):
    names = {
        "10D_3.png": "Td",
        "deck/Queen of Hearts/1.png": "Qh",
        "deck/as/2.png": "As",
        "joker-1.png": "none",
    }
    for name in [*names, "IMG_1.png", "9h/Kc.png"]:
        save(tmp_path / name, CARD[:2, :2])
    media = take_inventory([tmp_path]).media
    found = {str(each.path.relative_to(tmp_path)): each.label for each in media}
    assert found == names | {"IMG_1.png": None, "9h/Kc.png": None}
    (tmp_path / "labels.csv").write_bytes(
        b"\xef\xbb\xbfLabel;File\r\n\r\n 10d ;deck\\a.png\r\nNONE;b.png\r\n;\r\n"
    )
    labelled = take_inventory([tmp_path]).labelled
    assert [(each.path, each.label, each.source) for each in labelled] == [
        (tmp_path / "deck/a.png", "Td", "deck"),
        (tmp_path / "b.png", "none", tmp_path.name),
    ]


@pytest.mark.parametrize(("label", "status"), [("9h", 0), ("9d", 1)])
def test_evaluate_fails_only_on_a_wrong_read_and_shows_each_failure(tmp_path, label, status):
    for name, picture in {label: CARD, "Kc <i>": room(), "none": room()}.items():
        save(tmp_path / "set/ours" / f"{name}.jpg", picture)
    report = tmp_path / "report.html"
    lines = json_lines(
        zotak("evaluate", tmp_path / "set", "--report", report, "--json", status=status).stdout
    )
    assert lines[0] == {
        "by": "source",
        "name": "ours",
        "right": 2 - status,
        "unsure": 1,
        "wrong": status,
        "broken": 0,
    }
    assert (
        report.read_text().count("data:image/jpeg") == 1 + status
        and "<i>" not in report.read_text()
    )


def test_read_gives_each_classifiers_answer_and_the_runner_up(tmp_path):
    card, nothing = read(save(tmp_path / "a.jpg", CARD), save(tmp_path / "b.jpg", room()))
    answers = {name: witness["answer"] for name, witness in card["witnesses"].items()}
    assert (answers["rank_1"], answers["suit_2"], answers["body"]) == ("9", "h", "9")
    assert card["runner_up"]["card"] != "9h" and card["runner_up"]["probability"] < 0.001
    assert (nothing["witnesses"], nothing["runner_up"]) == ({}, None)


def test_evaluate_scores_clips_accounts_for_every_file_and_holds_to_a_least_share(tmp_path):
    (folder := tmp_path / "set").mkdir()
    write_video(folder / "9h.avi", (room(), 1), (CARD, 1), (room(), 1))
    write_video(folder / "Kc.avi", (room(), 1))
    save(folder / "unnamed.jpg", CARD)
    (folder / "notes.txt").write_text("not a picture")
    options = ["--report", tmp_path / "report.html", "--json", "--min-read"]
    done = zotak("evaluate", folder, *options, 0.5)
    total = json_lines(done.stdout)[-1]
    assert (total["right"], total["unsure"], total["skipped"]) == (1, 1, 2)
    assert "unnamed.jpg" in done.stderr and "notes.txt" in done.stderr
    assert total["read_rate"] == pytest.approx(
        {"share": 0.5, "low": 0.01258, "high": 0.98742, "of": 2}, abs=1e-5
    )
    assert (total["worst_rank"]["rank"], total["model"]) == ("K", model_digest())
    assert "--min-read" in zotak("evaluate", folder, *options, 0.51, status=1).stderr

    write_video(folder / "Kc.avi", (picture_of("Kc"), 1), (CARD, 1))
    assert "read as 9h" in zotak("evaluate", folder, *options, 0, status=1).stderr


def test_a_least_share_is_not_met_by_a_set_that_cannot_show_it(tmp_path):
    options = [tmp_path / "set", "--report", tmp_path / "report.html", "--min-read", 0.5]
    save(tmp_path / "set/none.jpg", room())
    assert "nothing to judge" in zotak("evaluate", *options, status=1).stderr
    for name in ("9h", "one", "more", "again"):
        save(tmp_path / f"set/{name}.jpg", CARD)
    assert "have no label" in zotak("evaluate", *options, status=1).stderr


def test_other_weights_are_compared_with_the_shipped_ones(tmp_path):
    weights = shutil.copytree(WEIGHTS, tmp_path / "weights")
    decisions = json.loads((weights / "decisions.json").read_text())
    decisions["pooling"] = dict.fromkeys(decisions["pooling"], 0.01)
    (weights / "decisions.json").write_text(json.dumps(decisions))
    picture = save(tmp_path / "9h.jpg", CARD)
    options = ["--weights", weights, "--report", tmp_path / "report.html", "--json"]
    *_, change, total = json_lines(zotak("evaluate", picture, *options).stdout)
    assert change == {"by": "change", "name": str(picture), "shipped": "right", "tried": "unsure"}
    assert total["model"] != model_digest()


def test_the_report_never_overwrites_the_labels(tmp_path):
    save(tmp_path / "a.jpg", CARD)
    (labels := tmp_path / "labels.csv").write_text("file,label\na.jpg,9h\n")
    assert "is not a report" in zotak("evaluate", tmp_path, "--report", labels, status=1).stderr
    assert labels.read_text().startswith("file")
