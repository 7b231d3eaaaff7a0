"""For each network: how a scene becomes examples, and how its answers are scored."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from random import Random

from torch import Tensor, nn

from models import networks
from models.generator.scenes import Scene
from models.lessons import finders, framer, overlap, witnesses
from models.lessons.examples import Examples


@dataclass(frozen=True)
class Lesson:
    network: Callable[[], nn.Module]
    examples: Callable[[Random, Scene], Examples]
    loss: Callable[[Tensor, Tensor], Tensor]
    steps: int
    showings: Mapping[str, int]
    """How often it is shown each kind of scene, in one pass over them all."""
    takes_any_size: bool = False


HARD_BOXES = ("print", "fingers", "edges", "chips", "piles")
"""The kinds of scene that make it hard to say how many cards lie in a box."""

# The longest come first, so that both cores finish together.
LESSONS = {
    "overlap": Lesson(
        networks.Overlap,
        overlap.examples,
        overlap.loss,
        steps=14_000,
        showings={"heaps": 1, "close-ups": 1, "scenes": 1, "aces": 1}
        | dict.fromkeys(HARD_BOXES, 2),
    ),
    "index": Lesson(
        partial(networks.index, sum(witnesses.INDEX)),
        witnesses.index_examples,
        partial(witnesses.loss, witnesses.INDEX),
        steps=10_500,
        showings={"close-ups": 2, "scenes": 2, "heaps": 1, "aces": 2},
    ),
    "framer": Lesson(
        partial(networks.framer, 11),
        framer.examples,
        framer.loss,
        steps=9_000,
        showings={"scenes": 4, "close-ups": 1, "boards": 3, "untidy-boards": 2, "aces": 1}
        | dict.fromkeys(HARD_BOXES, 2),
    ),
    "board": Lesson(
        partial(networks.finder, 9),
        finders.board_examples,
        finders.loss,
        steps=5_000,
        showings={"boards": 1, "untidy-boards": 1},
        takes_any_size=True,
    ),
    "finder": Lesson(
        partial(networks.finder, 9),
        finders.box_examples,
        finders.box_loss,
        steps=8_000,
        showings={"scenes": 2} | dict.fromkeys(HARD_BOXES, 1),
    ),
    "body": Lesson(
        partial(networks.body, sum(witnesses.BODY)),
        witnesses.body_examples,
        partial(witnesses.loss, witnesses.BODY),
        steps=3_500,
        showings={"close-ups": 1, "scenes": 1, "aces": 1},
    ),
}
