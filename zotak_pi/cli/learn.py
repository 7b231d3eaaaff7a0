"""`zotak deck learn`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument

from zotak_pi.cli.options import DEFAULT_STATE, State
from zotak_pi.cli.output import complain, say
from zotak_pi.devices.rfid.decks import check_deck_name
from zotak_pi.errors import BadValueError, ZotakError
from zotak_pi.evaluation.labels import NO_CARD
from zotak_pi.evaluation.lessons import gather
from zotak_pi.game.cards import DECK, Card
from zotak_pi.vision.picture_files import jpeg
from zotak_pi.vision.recogniser import Recogniser
from zotak_pi.vision.templates.lesson import Doubt, Lesson, Solution
from zotak_pi.vision.templates.storage import editing_learnt, load_learnt
from zotak_pi.vision.templates.template import FACE


def learn(
    name: Annotated[str, Argument(help="A name for the deck's design.")],
    paths: Annotated[
        list[Path],
        Argument(
            metavar="PATH...", help="Pictures, folders or a video of its cards, in any order."
        ),
    ],
    state: State = DEFAULT_STATE,
) -> None:
    """Learn a deck's faces, with or without labels. It asks only when it is in doubt."""
    check_deck_name(name)
    if state.exists() and not state.is_dir():
        raise ZotakError(f"{state} is a file: give --state a folder")
    load_learnt(state).check_room(name)
    gathered = gather(paths, Recogniser())
    for picture in gathered.left_out:
        complain(f"leaving out {picture}")
    solution = _solve(gathered.lesson)
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    with editing_learnt(state) as decks:
        decks.add(name, solution.faces)
    say(f"Deck {name} is learnt: {len(solution.known)} of {len(DECK)} cards.")
    if missing := " ".join(map(str, solution.missing)):
        complain(f"it lacks {missing}, which will not be read. Retire it, and learn it again whole")


def _solve(lesson: Lesson) -> Solution:
    (solution := lesson.solve()).check_design()
    while solution.doubts:
        if not sys.stdin.isatty():
            pictures = "".join(
                f"\n  {each.specimen.source}: {each.reason}" for each in solution.doubts
            )
            raise ZotakError(
                "nothing was learnt. Label these pictures rightly, as in 9h.jpg, or run this on a "
                f"terminal to be asked:{pictures}"
            )
        _ask(solution.doubts[0])
        solution = lesson.solve()
    if not solution.known:
        raise ZotakError("no single card lies still and whole in any of that: check the paths")
    return solution


def _ask(doubt: Doubt) -> None:
    with TemporaryDirectory(prefix="zotak-") as folder:
        face = Path(folder, "card.jpg")
        face.write_bytes(jpeg(doubt.specimen.face.picture, FACE.height_px))
        guess = f" It may be {doubt.guess}." if doubt.guess else ""
        say(f"{doubt.specimen.source}: {doubt.reason}.{guess} Its face is in {face}")
        while True:
            try:
                answer = input("Which card is it? Type one such as 9h, or none: ").strip()
                doubt.specimen.answer(None if answer.lower() == NO_CARD else Card.parse(answer))
                return
            except BadValueError as error:
                complain(str(error))
