"""Ozkanca's two rules that use a severity score. Both take it from the last column."""

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Tags, get_tags

from phonate.core.statistics import person_weights
from phonate.methods.base import BinaryClassifier, margins
from phonate.methods.calibration import fit_calibration
from phonate.methods.tuning import Tuned

# Keeps a severity equal to the threshold below zero: the rule is "strictly above".
_HAIR = 1e-9


class SeverityThreshold(BinaryClassifier):
    """Positive when severity is above `threshold_`, the lowest value with the best training accuracy.

    >>> SeverityThreshold().fit([[3], [8], [12], [13], [20]], [0, 0, 0, 1, 1]).threshold_
    12.0
    """

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        levels, codes = np.unique(X[:, -1], return_inverse=True)
        # Each level that drops below the threshold wins its controls and loses its cases.
        gains = np.r_[0, np.cumsum(np.bincount(codes, person_weights(people) * (1 - 2 * labels)))]
        self.threshold_ = float(np.r_[levels[0] - 1, levels][np.argmax(gains.round(9))])
        self.origin_ = self.threshold_ + _HAIR * max(1, abs(self.threshold_))

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return X[:, -1].astype(np.float64) - self.origin_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it sees one column
        return tags


class SeverityRule(BinaryClassifier):
    """The severity threshold decides at or below `low_` and at or above `high_`; the voice decides between.

    `estimator` learns from all rows, less the severity column. The band is the one in which its held-out
    answers gain most accuracy over the threshold's, and may be empty or unbounded.
    """

    def __init__(self, estimator: BaseEstimator) -> None:
        self.estimator = estimator

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        if X.shape[1] < 2:
            raise ValueError("X has 1 feature(s), but needs the voice's and then severity.")
        voice = clone(self.estimator)
        is_tuned = isinstance(getattr(voice, "estimator", voice), Tuned)  # also when frozen
        self.voice_ = voice if is_tuned else Tuned(make_pipeline(voice))
        self.voice_.fit(X[:, :-1], labels, groups=people)
        self.rule_ = SeverityThreshold().fit(X[:, -1:], labels, people)
        weights = person_weights(people)
        # As log odds, the voice answers for accuracy as the threshold does, and the two can be ranked together.
        self.voice_odds_ = fit_calibration(self.voice_.held_out_margins_, labels, weights)
        by_voice, by_rule = (
            self.voice_odds_.log_odds(self.voice_.held_out_margins_),
            self.rule_.decision_function(X[:, -1:]),
        )
        self.rule_slope_ = fit_calibration(by_rule, labels, weights).slope
        gains = weights * (((by_voice > 0) == labels).astype(int) - ((by_rule > 0) == labels))
        self.low_, self.high_ = _best_band(X[:, -1], gains) or (self.rule_.threshold_,) * 2
        self.held_out_margins_ = self._combined(X, by_voice)

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return self._combined(X, self.voice_odds_.log_odds(margins(self.voice_, X[:, :-1])))

    @property
    def _allows_nan(self) -> bool:  # type: ignore[override]
        return get_tags(self.estimator).input_tags.allow_nan or isinstance(self.estimator, Pipeline)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # unless the last column really is a severity
        return tags

    def _combined(self, X: np.ndarray, by_voice: np.ndarray) -> np.ndarray:
        in_band = (self.low_ < X[:, -1]) & (X[:, -1] < self.high_)
        return np.where(in_band, by_voice, self.rule_slope_ * self.rule_.decision_function(X[:, -1:]))


def _best_band(severity: np.ndarray, gains: np.ndarray) -> tuple[float, float] | None:
    """The open interval of severity over which `gains` sum highest, if any sum is positive."""
    levels, codes = np.unique(severity, return_inverse=True)
    totals = np.r_[0, np.cumsum(np.bincount(codes, gains))].round(9)
    end = int(np.argmax(totals - np.minimum.accumulate(totals)))
    start = end - int(np.argmin(totals[end::-1]))
    edges = np.r_[-np.inf, levels, np.inf]
    return (float(edges[start]), float(edges[end + 1])) if start < end else None
