"""`zotak evaluate`, which scores the recogniser on pictures and clips whose cards are known."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, TypeAlias

from typer import Argument, Exit, Option

from zotak_pi.audit.escaping import plain
from zotak_pi.audit.periods import in_words
from zotak_pi.cli.engineers.reading_options import (
    DecksFolder,
    Jobs,
    Weights,
    load_given_decks,
    warnings_about_decks,
)
from zotak_pi.cli.options import AsJson
from zotak_pi.cli.output import complain, progress, say, say_json, say_table
from zotak_pi.devices.videos import Reached
from zotak_pi.errors import ZotakError
from zotak_pi.evaluation.grading import Grade, GradedFile, grade_board, grade_card
from zotak_pi.evaluation.inventory import Inventory, Labelled, take_inventory
from zotak_pi.evaluation.report import EvaluationReport
from zotak_pi.evaluation.scores import Scores
from zotak_pi.evaluation.sign_off import cautions, shortfalls
from zotak_pi.evaluation.workers import on_every_core
from zotak_pi.files import check_output_file
from zotak_pi.templates import PAGE_BEGINNING
from zotak_pi.vision.board.reader import BoardReader
from zotak_pi.vision.networks import WEIGHTS, model_digest
from zotak_pi.vision.recogniser import Recogniser
from zotak_pi.vision.templates.storage import LearntDecks

_Grader: TypeAlias = Callable[[Labelled, Reached], GradedFile]


def evaluate(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="PATH...",
            help="Pictures, clips and folders. The labels can be in the files' names, as in "
            "9h_1.jpg, or in YOLO, COCO, Pascal VOC or CSV files.",
        ),
    ],
    page: Annotated[
        Path, Option("--report", metavar="FILE", help="Write the HTML report to this file.")
    ] = Path("evaluation.html"),
    min_read: Annotated[
        float,
        Option(
            min=0,
            max=1,
            metavar="SHARE",
            help="Also fail if less than this share of the cards is read, such as 0.99.",
        ),
    ] = 0,
    whole_deck: Annotated[
        bool, Option("--whole-deck", help="Also fail if any of the 52 cards has no picture.")
    ] = False,
    board: Annotated[
        bool, Option("--board", help="Score rows of community cards, not single cards.")
    ] = False,
    state: DecksFolder = None,
    weights: Weights = WEIGHTS,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """This counts the right, unsure and wrong readings. It exits with status 1 if a card is read
    wrongly or a file is broken. With --weights, it compares those weights with the usual ones.

    Examples:
        zotak evaluate photos/
        zotak evaluate photos/ --min-read 0.99 --whole-deck --report red.html
    """
    inventory = take_inventory(paths, of_boards=board)
    learnt = load_given_decks(state)
    skipped = inventory.skipped
    for path, reason in skipped.items():
        complain(plain(f"skipping {path}: {reason}"))
    if not inventory.labelled:
        raise ZotakError(
            "no picture has a label that can be scored: name them like 9h_1.jpg, or give their "
            "YOLO, COCO, Pascal VOC or CSV labels"
        )
    check_output_file(page, PAGE_BEGINNING, "a report")
    grader = _grader(learnt, weights, board)
    model: dict[str, object] = {"model": model_digest(weights), "decks": learnt.digests()}
    score = partial(_score_files, inventory.labelled, jobs=jobs, as_json=as_json)
    with TemporaryFile("w+") as spool, TemporaryFile("w+") as shipped_spool:
        scores = Scores(spool, of_boards=board)
        score(grader, scores, prints_failures=True)
        facts = scores.summary() | _facts_about_files(inventory, scores)
        facts |= {"Model": str(model["model"]), "Learnt decks": ", ".join(learnt.in_use) or "none"}
        changes = []
        if weights != WEIGHTS:
            shipped = Scores(shipped_spool, of_boards=board)
            score(_grader(learnt, WEIGHTS, board), shipped, prints_failures=False)
            for name, fact in shipped.summary().items():
                facts[f"Shipped weights: {name.lower()}"] = fact
            changes = list(_changed_grades(inventory, shipped, scores))
        failings = shortfalls(inventory, scores, min_read, needs_whole_deck=whole_deck)
        warnings = warnings_about_decks(state, learnt) + cautions(scores)
        report = EvaluationReport(scores, facts, failings, warnings, skipped, changes)
        report.write(page, in_words(datetime.now(UTC)))
    if as_json:
        _print_json(report, model)
    else:
        _print_text(report)
        say(f"{scores.total}. The report is in {page}")
    for warning in cautions(scores) + failings:
        complain(warning)
    raise Exit(1 if report.has_failed else 0)


def _grader(learnt: LearntDecks, weights: Path, of_boards: bool) -> _Grader:
    recogniser = Recogniser(learnt.templates(), weights)
    if of_boards:
        return partial(grade_board, BoardReader(recogniser))
    return partial(grade_card, recogniser, learnt)


def _score_files(
    files: list[Labelled],
    grade: _Grader,
    scores: Scores,
    *,
    jobs: int | None,
    as_json: bool,
    prints_failures: bool,
) -> None:
    """Grades each file, and adds its grade to `scores`."""
    by_path = {labelled.path: labelled for labelled in files}

    def grade_path(path: Path, reached: Reached) -> list[GradedFile]:
        return [grade(by_path[path], reached)]

    with (
        progress("Reading", len(files), as_json=as_json) as advance,
        on_every_core(grade_path, list(by_path), jobs, advance) as results,
    ):
        for labelled, (graded,) in zip(files, results, strict=True):
            scores.add(labelled, graded)
            if prints_failures and graded.grade in (Grade.WRONG, Grade.BROKEN):
                is_wrong = graded.grade is Grade.WRONG
                detail = f"read as {graded.read}" if is_wrong else graded.reason
                complain(plain(f"{labelled.path} ({labelled.label}): {detail}"))


def _facts_about_files(inventory: Inventory, scores: Scores) -> dict[str, str]:
    total = scores.total
    origins = Counter(labelled.labelled_by for labelled in inventory.labelled)
    return {
        "Files": f"{total.scored} scored, {total.broken} broken, {len(inventory.skipped)} skipped",
        "Labels": ", ".join(f"{count} by {origin}" for origin, count in origins.items()),
    }


def _changed_grades(
    inventory: Inventory, shipped: Scores, tried: Scores
) -> Iterator[dict[str, str]]:
    for labelled, old, new in zip(inventory.labelled, shipped.grades, tried.grades, strict=True):
        if old != new:
            yield {"by": "change", "name": str(labelled.path), "shipped": old, "tried": new}


def _print_json(report: EvaluationReport, model: dict[str, object]) -> None:
    scores = report.scores
    for grouping, tallies in scores.groups().items():
        for name, tally in tallies:
            say_json({"by": grouping, "name": name} | asdict(tally))
    for change in report.changes:
        say_json(change)
    rank = scores.worst_rank()
    rates = {
        "read_rate": scores.read_rate().fields(),
        "misread_rate": scores.misread_rate().fields(),
        "worst_rank": {"rank": rank, **scores.read_rate(rank).fields()} if rank else None,
    }
    if scores.of_boards:
        rates["counted_rate"] = scores.counted_rate().fields()
    files = {"skipped": len(report.skipped), "lacks": scores.lacking()}
    say_json({"by": "total", "name": "all", **asdict(scores.total), **rates, **model, **files})


def _print_text(report: EvaluationReport) -> None:
    for grouping, tallies in report.scores.groups().items():
        rows = [(name, tally.right, tally.unsure, tally.wrong) for name, tally in tallies]
        say_table([(grouping.capitalize(), "Right", "Unsure", "Wrong"), *rows])
        say()
    for change in report.changes:
        say("{name}: {shipped} with the shipped weights, {tried} with these".format_map(change))
    for name, fact in report.facts.items():
        say(f"{name}: {fact}")
