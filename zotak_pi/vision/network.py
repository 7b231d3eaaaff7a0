"""Runs the shipped networks."""

from importlib.resources import files
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Belief: TypeAlias = dict[str, float]
"""A probability for each answer that a network can give."""

WEIGHTS = files("zotak_pi.vision") / "weights"


class Network:
    """One network. It keeps state between calls, so each thread needs its own."""

    def __init__(self, name: str) -> None:
        weights = np.frombuffer((WEIGHTS / f"{name}.onnx").read_bytes(), np.uint8)
        self._net = cv2.dnn.readNetFromONNX(weights)

    def __call__(self, cut: NDArray[np.float32]) -> NDArray[Any]:
        self._net.setInput(np.ascontiguousarray(cut.transpose(2, 0, 1)[None]))
        return np.asarray(self._net.forward()[0])


def beliefs(scores: NDArray[Any], *questions: tuple[str, ...]) -> list[Belief]:
    """Split a network's scores among its questions, and turn each part into probabilities."""
    found = []
    for answers in questions:
        part, scores = scores[: len(answers)], scores[len(answers) :]
        odds = np.exp(part - part.max())
        found.append(dict(zip(answers, (odds / odds.sum()).tolist(), strict=True)))
    return found


def likeliest(belief: Belief) -> str:
    return max(belief, key=belief.__getitem__)
