"""Ozkanca's two rules that use a severity score. In a plain matrix, severity is the last column."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Tags, get_tags

from phonate.core.statistics import person_weights
from phonate.methods.fitting.base import BinaryClassifier, fit_by_person, margins
from phonate.methods.fitting.calibration import fit_calibration
from phonate.methods.fitting.tuning import Tuned
from phonate.methods.fusion.tasks import TaskFusion
from phonate.methods.inputs import SEVERITY, Blocks, Layout, take_columns

# Keeps a severity equal to the threshold below zero: the rule is "strictly above".
_TIE_MARGIN = 1e-9
_PRIOR_VARIANCE = 4.0  # like four more people, half for and half against, so that two cannot open a band


class SeverityThreshold(BinaryClassifier):
    """A scikit-learn classifier that flags everyone whose severity is above a threshold.

    Severity is the last column. `fit` takes `groups`, which names each row's person, so that each counts once.

    Attributes
    ----------
    threshold_ : float
        After `fit`, the lowest value with the best accuracy in training, in the severity's own unit.

    Examples
    --------
    >>> phonate.SeverityThreshold().fit([[3], [8], [12], [13], [20]], [0, 0, 0, 1, 1]).threshold_
    12.0
    """

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        levels, codes = np.unique(X[:, -1], return_inverse=True)
        # Raising the threshold past a level makes its controls right and its cases wrong.
        gains = np.r_[0, np.cumsum(np.bincount(codes, person_weights(people) * (1 - 2 * labels)))]
        self.threshold_ = float(np.r_[levels[0] - 1, levels][np.argmax(gains.round(9))])
        self.origin_ = self.threshold_ + _TIE_MARGIN * max(1, abs(self.threshold_))

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return X[:, -1].astype(np.float64) - self.origin_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it sees one column
        return tags


class SeverityRule(BinaryClassifier):
    """A scikit-learn classifier in which severity decides the clear cases, and the voice decides those between.

    The band in which the voice decides grows from the severity threshold, each way, for as long as the voice's
    held-out answers are clearly more often right. It may be empty or unbounded. `fit` takes `groups`, which names
    each row's person.

    Parameters
    ----------
    estimator : scikit-learn classifier
        The voice's classifier. It learns from all rows, less the severity column.
    layout : dict
        A slice of columns for each named block, one of which is "severity". By default that is the last column.

    Attributes
    ----------
    low_ : float
        After `fit`, severity decides at or below this value.
    high_ : float
        It also decides at or above this one.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.linear_model import LogisticRegression
    >>> labels = np.arange(40) % 2
    >>> voice_and_severity = np.random.default_rng(0).normal(size=(40, 2)) + np.outer(labels, [3, 1])
    >>> rule = phonate.SeverityRule(LogisticRegression()).fit(voice_and_severity, labels)
    >>> rule.low_ < rule.high_
    True
    """

    def __init__(self, estimator: BaseEstimator, layout: Layout | None = None) -> None:
        self.estimator = estimator
        self.layout = layout

    def split(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The voice's columns, and severity's one."""
        layout = self.layout or {"voice": slice(-1), SEVERITY: slice(-1, None)}
        voice = (span for name, span in layout.items() if name != SEVERITY)
        return take_columns(X, voice), X[..., layout[SEVERITY]]

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, fitting_only: Blocks | None = None
    ) -> Self:
        """`groups` names each row's person; by default every row is a different one."""
        values, labels, people = self._validated(X, y, groups)
        if values.shape[1] < 2:
            raise ValueError("X has 1 feature(s), but needs the voice's and then severity.")
        voice = clone(self.estimator)
        is_tuned = isinstance(getattr(voice, "estimator", voice), Tuned | TaskFusion)  # also when frozen
        self.voice_ = voice if is_tuned else Tuned(make_pipeline(voice))
        features, severity = self.split(values)
        fit_by_person(self.voice_, features, labels, people, fitting_only)
        self._fit_band(severity, labels, people)
        return self

    def _fit_band(self, column: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        self.rule_ = SeverityThreshold().fit(column, labels, people)
        weights = person_weights(people)
        # As log odds, the voice's margins are cut for accuracy like the threshold's, and share their scale.
        self.voice_odds_ = fit_calibration(self.voice_.held_out_margins_, labels, weights)
        by_voice, by_rule = (
            self.voice_odds_.log_odds(self.voice_.held_out_margins_),
            self.rule_.decision_function(column),
        )
        self.rule_slope_ = fit_calibration(by_rule, labels, weights).slope
        gains = weights * (((by_voice > 0) == labels).astype(int) - ((by_rule > 0) == labels))
        severity, above = column[:, 0], by_rule > 0
        low, high = _edge(-severity[~above], gains[~above]), _edge(severity[above], gains[above])
        self.low_ = self.rule_.threshold_ if low is None else -low
        self.high_ = float(severity[above].min(initial=np.inf)) if high is None else high
        if low is None and high is None:
            self.high_ = self.low_
        self.held_out_margins_ = self._combined(column, by_voice)

    def _margins(self, X: np.ndarray) -> np.ndarray:
        features, severity = self.split(X)
        return self._combined(severity, self.voice_odds_.log_odds(margins(self.voice_, features)))

    @property
    def _allows_nan(self) -> bool:  # type: ignore[override]
        return get_tags(self.estimator).input_tags.allow_nan or isinstance(self.estimator, Pipeline)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # unless the last column really is a severity
        return tags

    def _combined(self, column: np.ndarray, by_voice: np.ndarray) -> np.ndarray:
        severity = column[:, 0].astype(np.float64)
        in_band = (self.low_ < severity) & (severity < self.high_)
        return np.where(in_band, by_voice, self.rule_slope_ * self.rule_.decision_function(column))


def _edge(severity: np.ndarray, gains: np.ndarray) -> float | None:
    """How far up from their lowest the band should reach: the first level beyond it, or None for no band.

    Gains count less their standard error, so that a few lucky people cannot hand the voice a range of severity.
    """
    levels, codes = np.unique(severity, return_inverse=True)
    totals, variances = (np.cumsum(np.bincount(codes, values)) for values in (gains, gains**2))
    merits = (totals - np.sqrt(variances + _PRIOR_VARIANCE)).round(9)
    return float(np.r_[levels[1:], np.inf][merits.argmax()]) if (merits > 0).any() else None
