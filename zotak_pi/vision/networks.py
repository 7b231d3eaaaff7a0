"""Runs the shipped networks, and defines each one's input crop and its classes."""

import hashlib
from contextlib import suppress
from functools import cache
from math import exp
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from zotak_pi.errors import ZotakError
from zotak_pi.game.cards import RANKS, SUITS
from zotak_pi.vision import runtime
from zotak_pi.vision.geometry import Crop

Probabilities: TypeAlias = dict[str, float]
"""A probability for each answer that a network can give."""

WEIGHTS = Path(__file__).with_name("weights")
DECISIONS_FILE = "decisions.json"
FILES = ("body.onnx", DECISIONS_FILE, "finder.onnx", "framer.onnx", "index.onnx", "overlap.onnx")
"""Everything that a folder of weights needs."""

NOTHING = "nothing"
FOREIGN = "foreign"
"""A mark shows, but it is not a rank or a suit of a poker deck."""
OTHER_INK = "other"
COURT = "court"
PICTURE = "picture"
FACE_UP = "face up"
FACE_DOWN = "face down"

CONTENTS = (FACE_UP, FACE_DOWN, NOTHING)
INDEX_RANKS = (*RANKS, FOREIGN, NOTHING)
BODIES = (*RANKS[:10], COURT, PICTURE, NOTHING)
SHAPES = (*SUITS, FOREIGN, NOTHING)
INKS = ("black", "red", "blue", "green", OTHER_INK)

CELL_PX = 16
"""The finder divides its input into square cells of this side, and answers for each cell."""

CORNER_UNIT = 0.1
"""The framer gives each corner's error in this fraction of the card's side."""


# The crops that the networks look at. Training takes them with the same code.
SCENE = Crop(0, 0, 1, 1, 128, 128)
SURROUNDINGS = Crop(-0.3, -0.22, 1.3, 1.22, 96, 112)
NEIGHBOURHOOD = Crop(-0.5, -0.36, 1.5, 1.36, 128, 160)
BODY = Crop(0.04, 0.02, 0.96, 0.98, 96, 128)
INDEX = Crop(-0.035, -0.025, 0.365, 0.455, 64, 96)
WIDER, TIGHTER = 0.025, -0.02
"""If an answer is in doubt, it is averaged over outlines that have these margins added."""


class Network:
    def __init__(self, name: str, folder: Path, crop: Crop, outputs: int) -> None:
        """Load a network, and check that it takes this crop and gives this many outputs."""
        self._session = _load(path := folder / f"{name}.onnx")
        self._input = self._session.get_inputs()[0].name
        with suppress(*runtime.ERRORS):
            if len(self(np.zeros((crop.height_px, crop.width_px, 3), np.float32))) == outputs:
                return
        raise ZotakError(
            f"{path} is another network, or from another release: check its name, or train again"
        )

    def __call__(self, cut: NDArray[np.float32]) -> NDArray[Any]:
        planes = np.ascontiguousarray(cut.transpose(2, 0, 1)[None])
        ((scores,),) = self._session.run(None, {self._input: planes})
        return np.asarray(scores)


@cache
def _load(path: Path) -> Any:
    """Load a network once, for all threads."""
    weights = path.read_bytes()
    try:
        return runtime.session_for(weights)
    except runtime.ERRORS:
        raise ZotakError(f"{path} is not a network: train it again") from None


def model_digest(weights: Path = WEIGHTS) -> str:
    """Return a hash of the networks, and of the numbers that are fitted to them."""
    parts = (part for name in FILES for part in (name.encode(), (weights / name).read_bytes()))
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def softmaxes(scores: NDArray[Any], *heads: tuple[str, ...]) -> list[Probabilities]:
    """Split a network's scores among its heads, and turn each part into probabilities."""
    # For so few numbers, plain Python is quicker than NumPy.
    found, rest = [], scores.tolist()
    for answers in heads:
        part, rest = rest[: len(answers)], rest[len(answers) :]
        best = max(part)
        total = sum(odds := [exp(score - best) for score in part])
        found.append(dict(zip(answers, [each / total for each in odds], strict=True)))
    return found


def probability(log_odds: float) -> float:
    return float((1 + np.tanh(log_odds / 2)) / 2)


def log_odds(chance: float) -> float:
    return float(2 * np.arctanh(np.clip(2 * chance - 1, -0.9999, 0.9999)))


def likeliest(probabilities: Probabilities) -> str:
    return max(probabilities, key=probabilities.__getitem__)
