"""Runs the shipped networks."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from zotak_pi.errors import ZotakError

Belief: TypeAlias = dict[str, float]
"""A probability for each answer that a network can give."""

WEIGHTS = Path(__file__).with_name("weights")


class Network:
    """One network. It keeps state between calls, so each thread needs its own."""

    def __init__(self, name: str, folder: Path, outputs: int) -> None:
        self._path, self._outputs = folder / f"{name}.onnx", outputs
        weights = np.fromfile(self._path, np.uint8)
        try:
            self._net = cv2.dnn.readNetFromONNX(weights)
        except cv2.error:
            raise ZotakError(f"{self._path} is not a network: train it again") from None

    def __call__(self, cut: NDArray[np.float32]) -> NDArray[Any]:
        self._net.setInput(np.ascontiguousarray(cut.transpose(2, 0, 1)[None]))
        with suppress(cv2.error):
            if len(scores := np.asarray(self._net.forward()[0])) == self._outputs:
                return scores
        raise ZotakError(f"{self._path} is another network: check the files' names")


def model_digest(weights: Path = WEIGHTS) -> str:
    """Covers the networks, and the trust that is put in each."""
    paths = sorted([*weights.glob("*.onnx"), *weights.glob("*.json")])
    parts = (part for path in paths for part in (path.name.encode(), path.read_bytes()))
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def beliefs(scores: NDArray[Any], *questions: tuple[str, ...]) -> list[Belief]:
    """Split a network's scores among its questions, and turn each part into probabilities."""
    found = []
    for answers in questions:
        part, scores = scores[: len(answers)], scores[len(answers) :]
        odds = np.exp(part - part.max())
        found.append(dict(zip(answers, (odds / odds.sum()).tolist(), strict=True)))
    return found


def probability(log_odds: float) -> float:
    return float((1 + np.tanh(log_odds / 2)) / 2)


def log_odds(chance: float) -> float:
    return float(2 * np.arctanh(np.clip(2 * chance - 1, -0.9999, 0.9999)))


def likeliest(belief: Belief) -> str:
    return max(belief, key=belief.__getitem__)
