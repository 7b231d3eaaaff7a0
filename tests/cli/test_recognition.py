import os

import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.footage import picture_of, save, write_video
from tests.support import json_lines, zotak
from zotak_pi.evaluation.labels import find_labelled
from zotak_pi.sim.stage import room
from zotak_pi.vision.pictures import load_picture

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
    found = {str(each.path.relative_to(tmp_path)): each.label for each in find_labelled(tmp_path)}
    assert found == names | {"IMG_1.png": None, "9h/Kc.png": None}
    (tmp_path / "labels.csv").write_bytes(
        b"\xef\xbb\xbfLabel;File\r\n\r\n 10d ;deck\\a.png\r\nNONE;b.png\r\n;\r\n"
    )
    assert [(each.path, each.label, each.source) for each in find_labelled(tmp_path)] == [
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
