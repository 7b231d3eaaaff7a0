"""For each network: how a scene becomes examples, and how its answers are scored."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from random import Random

from torch import Tensor, nn

from models import networks
from models.generator.scenes import Scene
from models.shards import HARD_BOXES
from models.tasks import classifiers, finder, framer, overlap
from models.tasks.examples import Examples
from zotak_pi.vision.detect import FRAMER_OUTPUTS, OUTPUTS_A_CELL


@dataclass(frozen=True)
class Task:
    network: Callable[[], nn.Module]
    examples: Callable[[Random, Scene], Examples]
    loss: Callable[[Tensor, Tensor], Tensor]
    steps: int
    mix: Mapping[str, int]
    """The kinds of scene that it trains on, and how much weight one scene of each kind has."""
    takes_any_size: bool = False


# The longest come first, so that two cores finish together.
TASKS = {
    "overlap": Task(
        networks.Overlap,
        overlap.examples,
        overlap.loss,
        steps=36_000,
        mix={"heaps": 1, "scenes": 1, "aces": 1}
        | dict.fromkeys(("look-alikes", "printed-boxes", "crosses", *HARD_BOXES), 2),
    ),
    "finder": Task(
        partial(networks.finder, OUTPUTS_A_CELL),
        finder.examples,
        finder.loss,
        steps=36_000,
        mix={"scenes": 3, "boards": 5, "untidy-boards": 5, "look-alikes": 1}
        | dict.fromkeys((*HARD_BOXES, "layouts", "side-by-side"), 2),
        takes_any_size=True,
    ),
    "index": Task(
        partial(networks.index, sum(classifiers.INDEX)),
        classifiers.index_examples,
        partial(classifiers.loss, classifiers.INDEX),
        steps=48_000,
        mix={"close-ups": 2, "scenes": 2, "heaps": 1, "aces": 2},
    ),
    "framer": Task(
        partial(networks.framer, FRAMER_OUTPUTS),
        framer.examples,
        framer.loss,
        steps=36_000,
        mix={"scenes": 4, "close-ups": 1, "boards": 3, "untidy-boards": 3, "aces": 1}
        | {"look-alikes": 2}
        | dict.fromkeys(HARD_BOXES, 2),
    ),
    "body": Task(
        partial(networks.body, sum(classifiers.BODY)),
        classifiers.body_examples,
        partial(classifiers.loss, classifiers.BODY),
        steps=16_000,
        mix={"close-ups": 1, "scenes": 1, "aces": 1},
    ),
}
