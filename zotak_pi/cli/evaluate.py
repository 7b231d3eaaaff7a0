"""`zotak evaluate`."""

from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

from rich.console import Console
from rich.progress import track
from typer import Argument, Exit, Option, Typer

from zotak_pi.audit.periods import in_words
from zotak_pi.cli.learnt import learnt_in
from zotak_pi.cli.options import AsJson, LearntIn, Weights
from zotak_pi.cli.output import complain, say, say_json, say_table
from zotak_pi.evaluation.scores import Scores
from zotak_pi.evaluation.sign_off import Inventory, read_labelled, shortfall, take_inventory
from zotak_pi.templates import check_page
from zotak_pi.vision.networks import WEIGHTS, model_digest
from zotak_pi.vision.recogniser import Recogniser

app = Typer()


@app.command()
def evaluate(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="Labelled pictures, clips, folders, or CSV files."),
    ],
    report: Annotated[Path, Option(metavar="FILE", help="The HTML report.")] = Path(
        "evaluation.html"
    ),
    min_read: Annotated[
        float, Option(min=0, max=1, metavar="SHARE", help="Also fail if a smaller share is read.")
    ] = 0,
    state: LearntIn = None,
    weights: Weights = WEIGHTS,
    as_json: AsJson = False,
) -> None:
    """Score the recogniser on labelled pictures and clips. Fails if it reads any card wrongly."""
    inventory, learnt = take_inventory(paths), learnt_in(state)
    for path, reason in inventory.skipped.items():
        complain(f"skipping {path}: {reason}")
    check_page(report)
    model = {"model": model_digest(weights), "decks": learnt.digests()}
    with TemporaryFile("w+") as spool, TemporaryFile("w+") as other_spool:
        scores, shipped = Scores(spool, learnt), Scores(other_spool, learnt)
        grades = _score(Recogniser(learnt.templates(), weights), inventory, scores, complains=True)
        broken, skipped = scores.total.broken, len(inventory.skipped)
        facts = scores.summary() | {
            "Files": f"{len(grades) - broken} scored, {broken} broken, {skipped} skipped",
            "Model": str(model["model"]),
            "Learnt decks": ", ".join(learnt.in_use) or "none",
        }
        changes = []
        if weights != WEIGHTS:
            before = _score(Recogniser(learnt.templates()), inventory, shipped, complains=False)
            facts |= {
                f"Shipped weights: {name.lower()}": each for name, each in shipped.summary().items()
            }
            changes = [
                {"by": "change", "name": str(labelled.path), "shipped": old, "tried": new}
                for labelled, old, new in zip(inventory.labelled, before, grades, strict=True)
                if old != new
            ]
        too_few = shortfall(inventory, scores.read_rate(), min_read)
        scores.write_report(report, facts | {"Written": in_words(datetime.now(UTC))}, too_few)
    if as_json:
        _print_json(scores, changes, model | {"skipped": skipped})
    else:
        _print_text(scores, changes, facts)
        say(f"{scores.total}. The report is in {report}")
    if scores.learnt_from:
        complain(
            f"{scores.learnt_from} of these pictures are those that the deck was learnt from, "
            "so they prove nothing: score new ones"
        )
    if too_few:
        complain(too_few)
    raise Exit(bool(scores.total.wrong or scores.total.broken or too_few))


def _score(
    recogniser: Recogniser, inventory: Inventory, scores: Scores, *, complains: bool
) -> list[str]:
    grades = []
    for labelled in track(
        inventory.labelled, "Reading", console=Console(stderr=True), transient=True
    ):
        found = read_labelled(recogniser, labelled)
        grades.append(grade := scores.add(labelled, found))
        if complains and grade in ("wrong", "broken"):
            detail = f"read as {found.reading.card}" if grade == "wrong" else found.reading.reason
            complain(f"{labelled.path} ({labelled.label}): {detail}")
    return grades


def _print_json(scores: Scores, changes: list[dict[str, str]], run: dict[str, object]) -> None:
    for by, tallies in scores.groups().items():
        for name, tally in tallies:
            say_json({"by": by, "name": name} | asdict(tally))
    for change in changes:
        say_json(change)
    rank = scores.worst_rank()
    rates = {
        "read_rate": scores.read_rate().fields(),
        "misread_rate": scores.misread_rate().fields(),
        "worst_rank": rank and {"rank": rank, **scores.read_rate(rank).fields()},
    }
    say_json({"by": "total", "name": "all", **asdict(scores.total), **rates, **run})


def _print_text(scores: Scores, changes: list[dict[str, str]], facts: dict[str, str]) -> None:
    for by, tallies in scores.groups().items():
        rows = [(name, each.right, each.unsure, each.wrong) for name, each in tallies]
        say_table([(by.capitalize(), "Right", "Unsure", "Wrong"), *rows])
        say()
    for change in changes:
        say("{name}: {shipped} with the shipped weights, {tried} with these".format_map(change))
    for name, fact in facts.items():
        say(f"{name}: {fact}")
