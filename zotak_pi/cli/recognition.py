"""`zotak read`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from zotak_pi.cli.learnt import learnt_in
from zotak_pi.cli.options import AsJson, LearntIn, Weights
from zotak_pi.cli.output import say, say_json
from zotak_pi.config.calibration import framings
from zotak_pi.config.loading import load_config
from zotak_pi.errors import ZotakError
from zotak_pi.evaluation.recordings import (
    WHOLE_PICTURE,
    FileReading,
    find_files,
    read_file,
)
from zotak_pi.files import unused_path
from zotak_pi.vision.annotation import annotate
from zotak_pi.vision.learnt import load_learnt
from zotak_pi.vision.network import WEIGHTS
from zotak_pi.vision.pictures import jpeg
from zotak_pi.vision.recogniser import Recogniser

app = Typer()

NO_STUDY: dict[str, object] = {"witnesses": {}, "runner_up": None}


@app.command()
def read(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Pictures, videos and folders.")],
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Read each box's region, as this table would.")
    ] = None,
    annotated: Annotated[
        Path | None, Option("--annotate", metavar="DIR", help="Draw each reading into this folder.")
    ] = None,
    state: LearntIn = None,
    weights: Weights = WEIGHTS,
    as_json: AsJson = False,
) -> None:
    """Name the card in each picture, or say why not."""
    boxes, learnt = WHOLE_PICTURE, learnt_in(state)
    if config:
        table = load_config(config)
        boxes = {box.number: framing for box, framing in framings(table).items()}
        learnt = learnt if state else load_learnt(table.state)
    if not boxes:
        raise ZotakError(f"{config} names no camera: leave --config out")
    recogniser, outcomes = Recogniser(learnt.album(), weights), set()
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


def _print_reading(path: Path, found: FileReading, *, as_json: bool) -> None:
    reading = found.reading
    place = {"box": found.box, "seconds": found.seconds and round(found.seconds, 2)}
    place = {name: value for name, value in place.items() if value is not None}
    if as_json:
        card, confidence = reading.card and str(reading.card), round(reading.confidence, 4)
        say_json(
            {"file": str(path), "card": card, "confidence": confidence, "reason": reading.reason}
            | place
            | (reading.study.explain(reading.card) if reading.study else NO_STUDY)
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
    stem = path.stem[:50]
    target = unused_path(folder, lambda copy: f"{stem}{f'-{copy}' * (copy > 1)}.read.jpg")
    target.write_bytes(jpeg(annotate(found.picture, found.reading), 1000))
