"""Minimum-redundancy, maximum-relevance selection (Peng, Long & Ding 2005)."""

from collections.abc import Callable
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from phonate.methods.fitting.base import FLOATS

_LEAST_REDUNDANCY = 1e-3

# Each feature's relevance, and a function from one feature to its redundancy with every feature.
Measures = tuple[np.ndarray, Callable[[int], np.ndarray]]


class MRMR(SelectorMixin, BaseEstimator):
    """A scikit-learn selector that picks features by minimum redundancy and maximum relevance.

    Each pick is the feature that is most related to the label and least like those before it. A constant feature is
    never picked.

    Parameters
    ----------
    k : int
        How many features to keep.
    variant : {"MID", "MIQ", "FCD", "FCQ"}
        MI uses the mutual information of features cut at their mean ± one standard deviation. FC uses the ANOVA F
        and the absolute correlation. D subtracts the mean redundancy from the relevance, and Q divides by it.

    Attributes
    ----------
    ranking_ : numpy.ndarray
        After `fit`, the picked columns in order.

    Examples
    --------
    >>> X = [[0, 0, 5], [1, 0, 5], [0, 1, 5], [1, 1.1, 5]]
    >>> phonate.MRMR(k=1, variant="FCQ").fit(X, [0, 0, 1, 1]).ranking_
    array([1])
    """

    def __init__(self, k: int = 50, variant: Literal["MID", "MIQ", "FCD", "FCQ"] = "MID") -> None:
        self.k = k
        self.variant = variant

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.variant not in ("MID", "MIQ", "FCD", "FCQ") or self.k < 1:
            raise ValueError(
                f"k must be at least 1 and variant MID, MIQ, FCD or FCQ, not {self.k}, {self.variant!r}."
            )
        values, targets = validate_data(self, X, y, dtype=FLOATS, ensure_min_samples=2)
        check_classification_targets(targets)
        classes = np.unique(targets)[:, np.newaxis] == targets
        varying = np.flatnonzero(values.min(axis=0) < values.max(axis=0))
        standard = values.T[varying].astype(np.float64, copy=False)
        standard -= standard.mean(axis=1, keepdims=True)
        standard /= standard.std(axis=1, keepdims=True)
        measure = _information if self.variant.startswith("MI") else _correlation
        self.ranking_ = varying[self._pick(*measure(standard, classes))]
        return self

    def _pick(self, relevance: np.ndarray, redundancy_with: Callable[[int], np.ndarray]) -> list[int]:
        picked: list[int] = []
        total, merit = np.zeros(len(relevance)), relevance
        for _ in range(min(self.k, len(relevance))):
            # Rounded, so that a tie goes to the lowest index whatever the order of the sums.
            picked.append(int(np.argmax(merit.astype(np.float32))))
            total += redundancy_with(picked[-1])
            mean = total / len(picked)
            merit = (
                relevance - mean
                if self.variant.endswith("D")
                else relevance / np.maximum(mean, _LEAST_REDUNDANCY)
            )
            merit[picked] = -np.inf
        return picked

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.ranking_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _correlation(standard: np.ndarray, classes: np.ndarray) -> Measures:
    count = standard.shape[1]
    between = ((standard @ classes.T) ** 2 / classes.sum(axis=1)).sum(axis=1)
    within = np.maximum(count - between, 1e-12)
    f_statistic = (between / max(len(classes) - 1, 1)) / (within / max(count - len(classes), 1))
    return f_statistic, lambda feature: np.abs(standard @ standard[feature]) / count


def _information(standard: np.ndarray, classes: np.ndarray) -> Measures:
    """Each level of each feature is a set of rows held as bits, so a joint count is an AND and a popcount."""
    count = standard.shape[1]
    levels = _bits(np.stack([standard < -1, np.abs(standard) <= 1, standard > 1]))
    levels = np.ascontiguousarray(levels.transpose(0, 2, 1))  # (level, word, feature)
    shares = np.arange(count + 1) / count
    surprise = -xlogy(shares, shares)

    def entropy(sets: np.ndarray) -> np.ndarray:
        return surprise[np.bitwise_count(sets).sum(axis=1, dtype=np.int32)].sum(axis=0)

    own = entropy(levels)

    def information_with(other: np.ndarray) -> np.ndarray:
        other = other[:, :, np.newaxis]
        return own + entropy(other) - sum(entropy(levels & level) for level in other)

    return information_with(_bits(classes)), lambda feature: information_with(levels[:, :, feature])


def _bits(masks: np.ndarray) -> np.ndarray:
    padding = [(0, 0)] * (masks.ndim - 1) + [(0, -masks.shape[-1] % 64)]
    return np.ascontiguousarray(np.packbits(np.pad(masks, padding), axis=-1)).view(np.uint64)
