"""Fits the weight of each classifier's answer, and the threshold for naming a card."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from models.generator.scenes import Scene
from zotak_pi.vision import networks
from zotak_pi.vision.classify import (
    COLUMNS,
    ROWS,
    Classifiers,
    Penalties,
    Predictions,
    chances_of,
    decide,
    pooled,
)
from zotak_pi.vision.decisions import Pooling
from zotak_pi.vision.detect import Detector
from zotak_pi.vision.images import Photo

# The marks of a real card share more mistakes than those of a generated one. The upper bounds
# therefore stop the fit from counting them as independent.
BOUNDS = dict.fromkeys(("rank", "suit", "kind", "count", "pips", "ink"), (0.2, 1.5))
BOUNDS |= dict.fromkeys(("second_corner", "second_shape"), (0, 0.5))
BOUNDS |= dict.fromkeys(("foreign_rank", "foreign_suit"), (0, 5))


class Case(NamedTuple):
    predictions: Predictions
    rank: str
    suit: str


class Named(NamedTuple):
    """A case that the most lenient threshold names."""

    doubt: float
    rank: str
    is_wrong: bool


def fit_pooling(cases: Sequence[Case], misnamed: float, aces_misnamed: float) -> Pooling:
    """Fit the pooling, with thresholds at which these shares of the named cards are wrong."""
    lenient = _fit_weights(
        [each for each in cases if networks.NOTHING not in (each.rank, each.suit)]
    )
    decided = ((decide(case.predictions, lenient), case) for case in cases)
    named = [
        Named(1 - decision.confidence, card.rank, str(card) != case.rank + case.suit)
        for decision, case in decided
        if (card := decision.card)
    ]
    aces = [each for each in named if each.rank == "A"]
    thresholds = {
        "max_error": _max_error("cards", named, misnamed),
        "max_error_of_an_ace": _max_error("aces", aces, aces_misnamed),
    }
    return lenient.model_copy(update=thresholds)


def cases_in(
    detector: Detector, classifiers: Classifiers, scenes: Iterable[Scene]
) -> Iterator[Case]:
    """Yield the predictions, averaged over three crops, for each lone card that is outlined."""
    for scene in (scene for scene in scenes if len(scene.subjects) == 1):
        photo, (subject,) = Photo(scene.picture), scene.subjects
        if outlines := detector.outlines(photo, [photo.square]):
            quad = outlines[0].quad
            *_, predictions = classifiers.attempts(photo, quad, photo.cut(networks.BODY, quad))
            yield Case(predictions, subject.rank, subject.suit)


def _fit_weights(cases: Sequence[Case]) -> Pooling:
    """Return the pooling under which the true cards are likeliest, with lenient thresholds."""
    each = [vars(Penalties.of(case.predictions)) for case in cases]
    stacked: dict[str, Any] = {
        name: np.stack([penalties[name] for penalties in each], axis=-3) for name in each[0]
    }
    rows, columns = [ROWS.index(c.rank) for c in cases], [COLUMNS.index(c.suit) for c in cases]

    def pooling_of(values: NDArray[Any]) -> Pooling:
        weights = dict(zip(BOUNDS, values.tolist(), strict=True))
        return Pooling(**weights, max_error=0.5, max_error_of_an_ace=0.5)

    def cross_entropy(values: NDArray[Any]) -> float:
        chances = chances_of(pooled(Penalties(**stacked), pooling_of(values)))
        return float(-np.log(chances[np.arange(len(cases)), rows, columns] + 1e-12).mean())

    bounds = list(BOUNDS.values())
    return pooling_of(minimize(cross_entropy, np.mean(bounds, axis=1), bounds=bounds).x.round(2))


def _max_error(name: str, named: Sequence[Named], misnamed: float) -> float:
    """Return the highest threshold at which the expected share of misreads is `misnamed`.

    Real misreads are too few to count, so each card's probability of a mistake is summed instead.
    """
    if not named:
        raise SystemExit(f"The networks name no {name}: raise --effort.")
    doubts, is_wrong = np.transpose(sorted((each.doubt, each.is_wrong) for each in named))
    count = max(np.sum(doubts.cumsum() / np.arange(1, len(doubts) + 1) <= misnamed), 1)
    print(f"{name}: names {count} of {len(named)}, {is_wrong[:count].sum():.0f} of them wrongly")
    return float(f"{doubts[count - 1]:.2g}")
