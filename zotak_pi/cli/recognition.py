"""`zotak read`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from zotak_pi.cli.learnt import learnt_in
from zotak_pi.cli.options import AsJson, LearntIn, Weights
from zotak_pi.cli.output import say, say_json
from zotak_pi.config.calibration import framings
from zotak_pi.config.loading import load_config
from zotak_pi.config.model import Config
from zotak_pi.errors import ZotakError
from zotak_pi.evaluation.boards import read_boards
from zotak_pi.evaluation.recordings import (
    WHOLE_PICTURE,
    FileReading,
    Framings,
    find_files,
    read_file,
)
from zotak_pi.files import unused_path
from zotak_pi.game.inputs import names_of
from zotak_pi.game.places import BOXES, Place
from zotak_pi.vision.annotation import annotate, annotate_board
from zotak_pi.vision.board.reader import BoardReader
from zotak_pi.vision.framing import Framing
from zotak_pi.vision.images import Picture
from zotak_pi.vision.networks import WEIGHTS
from zotak_pi.vision.picture_files import jpeg
from zotak_pi.vision.recogniser import Recogniser
from zotak_pi.vision.templates.storage import load_learnt

app = Typer()

NO_CLASSIFICATION: dict[str, object] = {"witnesses": {}, "runner_up": None, "unfamiliar": False}


@app.command()
def read(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Pictures, videos and folders.")],
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Read each region, as this table would.")
    ] = None,
    annotated: Annotated[
        Path | None, Option("--annotate", metavar="DIR", help="Draw each reading into this folder.")
    ] = None,
    board: Annotated[
        bool, Option("--board", help="Read a row of community cards, not one card.")
    ] = False,
    state: LearntIn = None,
    weights: Weights = WEIGHTS,
    as_json: AsJson = False,
) -> None:
    """Name the card in each picture, or say why not."""
    learnt, table = learnt_in(state), load_config(config) if config else None
    if table and not state:
        learnt = load_learnt(table.state)
    recogniser = Recogniser(learnt.templates(), weights)
    if board:
        read_one = partial(_read_boards, BoardReader(recogniser), _board_of(table))
    else:
        read_one = partial(_read_boxes, recogniser, _boxes_of(table))
    # This run's own drawings may land in a folder that it has yet to read.
    drawn = annotated.resolve() if annotated else None
    are_whole = [
        read_one(path, annotated, as_json=as_json)
        for path in find_files(paths)
        if path in paths or not (path.name.endswith(".read.jpg") and path.resolve().parent == drawn)
    ]
    if not are_whole:
        raise ZotakError("there is no picture or video there: check the path")
    raise Exit(not all(are_whole))


def _boxes_of(table: Config | None) -> Framings:
    if not table:
        return WHOLE_PICTURE
    if not (boxes := {box.number: each for box, each in framings(table).items() if box in BOXES}):
        raise ZotakError("that table's boxes have no camera: leave --config out")
    return dict(boxes.items())


def _board_of(table: Config | None) -> Framing:
    if table and not table.board:
        raise ZotakError("that table has no [board]: leave --config out")
    return framings(table)[Place.BOARD] if table else Framing()


def _read_boxes(
    recogniser: Recogniser, boxes: Framings, path: Path, annotated: Path | None, *, as_json: bool
) -> bool:
    """Returns whether the file is whole."""
    is_whole = True
    for found in read_file(recogniser, path, boxes):
        is_whole &= not found.is_broken
        _print_reading(path, found, as_json=as_json)
        if annotated and found.picture is not None:
            _save(annotated, path, annotate(found.picture, found.reading))
    return is_whole


def _read_boards(
    reader: BoardReader, framing: Framing, path: Path, annotated: Path | None, *, as_json: bool
) -> bool:
    def tell(fields: dict[str, object], words: str) -> None:
        say_json({"file": str(path)} | fields) if as_json else _say_of(path, words)

    try:
        for found in read_boards(reader, path, framing):
            board = found.reading
            cards: dict[str, object] = {"cards": names_of(board.cards), "reasons": board.reasons}
            whys = (f"card {at}: {why}" for at, why in enumerate(board.reasons, start=1) if why)
            words = "; ".join([str(board), *whys])
            if board.warning:
                cards["warning"], words = board.warning, f"{words}; {board.warning}"
            if found.seconds is None:
                tell(cards, f": {words}")
            else:
                seconds = round(found.seconds, 2)
                tell(cards | {"seconds": seconds}, f", {seconds} s: {words}")
            if annotated:
                _save(annotated, path, annotate_board(found.picture, board))
    except ZotakError as error:
        tell({"cards": None, "reason": str(error)}, f": error: {error}")
        return False
    return True


def _print_reading(path: Path, found: FileReading, *, as_json: bool) -> None:
    reading = found.reading
    place = {"box": found.box, "seconds": found.seconds and round(found.seconds, 2)}
    place = {name: value for name, value in place.items() if value is not None}
    if as_json:
        card, confidence = reading.card and str(reading.card), round(reading.confidence, 4)
        say_json(
            {"file": str(path), "card": card, "confidence": confidence, "reason": reading.reason}
            | {"sight": None if found.is_broken else reading.sight}
            | place
            | (
                reading.classification.explain(reading.card)
                if reading.classification
                else NO_CLASSIFICATION
            )
        )
        return
    verdict = f"{reading.card} ({reading.confidence:.0%})" if reading.card else reading.reason
    prefix = "" if reading.card else "error: " if found.is_broken else "unsure: "
    where = (f", box {found.box}" if found.box else "") + (
        f", {place['seconds']} s" if "seconds" in place else ""
    )
    _say_of(path, f"{where}: {prefix}{verdict}")


def _say_of(path: Path, words: str) -> None:
    say(f"{path}{words}".replace("\n", "\\n"))


def _save(folder: Path, source: Path, drawing: Picture) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # Pictures from different folders can share a name, and nothing is overwritten.
    stem = source.stem[:50]
    target = unused_path(folder, lambda copy: f"{stem}{f'-{copy}' * (copy > 1)}.read.jpg")
    target.write_bytes(jpeg(drawing, 1000))
