"""Fits a logistic regression, and chooses its threshold."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from sklearn.linear_model import LogisticRegression

from zotak_pi.vision.decisions import Regression

Example: TypeAlias = tuple[Mapping[str, float], bool]
"""The features of one case, and the truth."""


def fit_regression(name: str, examples: Sequence[Example], missed: float) -> Regression:
    """The threshold is the highest that misses only this share of the true cases."""
    names = list(examples[0][0])
    features = np.array([list(each.values()) for each, _ in examples])
    truths = np.array([truth for _, truth in examples])
    model = LogisticRegression(max_iter=1000).fit(features, truths)
    log_odds = model.decision_function(features)
    threshold = np.quantile(log_odds[truths], missed)
    wrong = (log_odds > threshold) != truths
    print(
        f"{name}: misses {wrong[truths].sum()} of {truths.sum()}, "
        f"and holds wrongly for {wrong[~truths].sum()} of {(~truths).sum()}"
    )
    return Regression(
        weights=dict(zip(names, model.coef_[0].round(3).tolist(), strict=True)),
        bias=model.intercept_[0].round(3),
        threshold=threshold.round(3),
    )
