"""`zotak read` and `zotak evaluate`."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

from rich.console import Console
from rich.progress import track
from typer import Argument, Exit, Option, Typer

from zotak_pi.cli.options import AsJson
from zotak_pi.cli.output import complain, say, say_json, say_table
from zotak_pi.config.calibration import framings
from zotak_pi.config.loading import load_config
from zotak_pi.errors import ZotakError
from zotak_pi.evaluation.labels import Labelled, find_labelled
from zotak_pi.evaluation.recordings import (
    WHOLE_PICTURE,
    FileReading,
    find_files,
    read_file,
    read_picture,
)
from zotak_pi.evaluation.scores import Scores
from zotak_pi.vision.annotation import annotate
from zotak_pi.vision.pictures import jpeg
from zotak_pi.vision.recogniser import Recogniser

app = Typer()


@app.command()
def read(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Pictures, videos and folders.")],
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Read each box's region, as this table would.")
    ] = None,
    annotated: Annotated[
        Path | None, Option("--annotate", metavar="DIR", help="Draw each reading into this folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Name the card in each picture, or say why not."""
    boxes = WHOLE_PICTURE
    if config:
        boxes = {box.number: framing for box, framing in framings(load_config(config)).items()}
    if not boxes:
        raise ZotakError(f"{config} names no camera: leave --config out")
    recogniser, outcomes = Recogniser(), set()
    # This run's own drawings may land in a folder that it has yet to read.
    drawn = annotated.resolve() if annotated else None
    for path in find_files(paths):
        if path not in paths and path.name.endswith(".read.jpg") and path.resolve().parent == drawn:
            continue
        for found in read_file(recogniser, path, boxes):
            outcomes.add(found.is_broken)
            _print_reading(path, found, as_json=as_json)
            if annotated:
                _draw(annotated, path, found)
    if not outcomes:
        raise ZotakError("there is no picture or video there: check the path")
    raise Exit(any(outcomes))


@app.command()
def evaluate(
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help="Labelled pictures, folders, or CSV files.")
    ],
    report: Annotated[Path, Option(metavar="FILE", help="The HTML report.")] = Path(
        "evaluation.html"
    ),
    as_json: AsJson = False,
) -> None:
    """Score the recogniser on labelled pictures. Fails if it reads any card wrongly."""
    total = _count_labelled(paths)
    report.touch()
    recogniser, progress = Recogniser(), Console(stderr=True)
    with TemporaryFile("w+") as spool:
        scores = Scores(spool)
        pictures = (each for each in _all_labelled(paths) if each.label)
        for labelled in track(pictures, "Reading", total, console=progress, transient=True):
            found = read_picture(recogniser, labelled.path)
            if (grade := scores.add(labelled, found)) in ("wrong", "broken"):
                detail = (
                    f"read as {found.reading.card}" if grade == "wrong" else found.reading.reason
                )
                complain(f"{labelled.path} ({labelled.label}): {detail}")
        scores.write_report(report)
    groups = {"source": sorted(scores.by_source.items()), "card": scores.in_deck_order()}
    for by, tallies in groups.items():
        if as_json:
            for name, tally in tallies:
                say_json({"by": by, "name": name} | asdict(tally))
        else:
            rows = [(name, each.right, each.unsure, each.wrong) for name, each in tallies]
            say_table([(by.capitalize(), "Right", "Unsure", "Wrong"), *rows])
            say()
    if as_json:
        say_json({"by": "total", "name": "all"} | asdict(scores.total))
    else:
        say(f"{scores.total}. The report is in {report}")
    raise Exit(bool(scores.total.wrong or scores.total.broken))


def _all_labelled(paths: list[Path]) -> Iterator[Labelled]:
    return (labelled for path in paths for labelled in find_labelled(path))


def _count_labelled(paths: list[Path]) -> int:
    total = 0
    for labelled in _all_labelled(paths):
        total += bool(labelled.label)
        if not labelled.label:
            complain(f"skipping {labelled.path}: its name and folder do not give one label")
    if not total:
        raise ZotakError("no picture has a label: name them like 9h_1.jpg, or give a CSV file")
    return total


def _print_reading(path: Path, found: FileReading, *, as_json: bool) -> None:
    reading = found.reading
    place = {"box": found.box, "seconds": found.seconds and round(found.seconds, 2)}
    place = {name: value for name, value in place.items() if value is not None}
    if as_json:
        card, confidence = reading.card and str(reading.card), round(reading.confidence, 4)
        say_json(
            {"file": str(path), "card": card, "confidence": confidence, "reason": reading.reason}
            | place
        )
        return
    verdict = f"{reading.card} ({reading.confidence:.0%})" if reading.card else reading.reason
    prefix = "" if reading.card else "error: " if found.is_broken else "unsure: "
    where = (f", box {found.box}" if found.box else "") + (
        f", {place['seconds']} s" if "seconds" in place else ""
    )
    say(f"{path}{where}: {prefix}{verdict}".replace("\n", "\\n"))


def _draw(folder: Path, path: Path, found: FileReading) -> None:
    if found.picture is None:
        return
    folder.mkdir(parents=True, exist_ok=True)
    # Pictures from different folders can share a name, and nothing is overwritten.
    names = (f"{path.stem[:50]}{f'-{copy}' if copy > 1 else ''}.read.jpg" for copy in count(1))
    target = next(folder / name for name in names if not (folder / name).exists())
    target.write_bytes(jpeg(annotate(found.picture, found.reading), 1000))
