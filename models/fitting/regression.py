"""Fits a logistic regression, and chooses its threshold."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from sklearn.linear_model import LogisticRegression

from zotak_pi.vision.decisions import Regression


@dataclass
class Cases:
    """The cases of one yes-or-no decision, such as whether a second card is under the first."""

    features: list[Mapping[str, float]] = field(default_factory=list)
    truths: list[bool] = field(default_factory=list)
    caught_earlier: int = 0
    """True cases that an earlier step got right, so that the regression never sees them."""

    def add(self, features: Mapping[str, float], truth: bool) -> None:
        self.features.append(features)
        self.truths.append(truth)

    def fit(self, name: str, share_missed: float) -> Regression:
        """The threshold is the highest that misses only this share of all the true cases."""
        features = np.array([list(case.values()) for case in self.features])
        truths = np.array(self.truths)
        if len(set(self.truths)) < 2:
            raise SystemExit(f"The networks give too few cases to fit {name}: raise --effort.")
        model = LogisticRegression(max_iter=1000).fit(features, truths)
        log_odds = model.decision_function(features)
        true_cases = truths.sum() + self.caught_earlier
        threshold = np.quantile(log_odds[truths], min(share_missed * true_cases / truths.sum(), 1))
        is_wrong = (log_odds > threshold) != truths
        print(
            f"{name}: misses {is_wrong[truths].sum()} of {true_cases}, "
            f"with {is_wrong[~truths].sum()} false alarms in {(~truths).sum()}"
        )
        return Regression(
            weights=dict(zip(self.features[0], model.coef_[0].round(3).tolist(), strict=True)),
            bias=model.intercept_[0].round(3),
            threshold=threshold.round(3),
        )
