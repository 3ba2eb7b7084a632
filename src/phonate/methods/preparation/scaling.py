"""Filling gaps and scaling, in one pass."""

import warnings
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from phonate.methods.fitting.base import FLOATS, AllowsNaN

_IQR_PER_SD = 1.349
# Quartiles hardly change beyond this many rows, and sorting more would take longer than the fit.
_QUANTILE_ROWS = 2000
_BLOCK_VALUES = 1 << 15  # few enough to stay in the processor's cache


class Scale(OneToOneFeatureMixin, TransformerMixin, AllowsNaN):
    """Replace NaN with the column's training mean (median if robust), then scale.

    `kind` is "standard" (mean 0, deviation 1), "min-max" (0 to 1), "none", or "robust": by median and
    interquartile range, squashed by `limit` · tanh(x / `limit`) so that no wild value can decide a score.
    """

    def __init__(
        self, kind: Literal["standard", "min-max", "robust", "none"] = "standard", limit: float = 3
    ) -> None:
        self.kind = kind
        self.limit = limit

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        values = validate_data(self, X, dtype=FLOATS, ensure_all_finite="allow-nan")
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # columns that are all NaN
            fill, centre, spread = (np.nan_to_num(row).astype(np.float64) for row in self._statistics(values))
        self.fill_, self.centre_ = fill, centre
        # What varies by float32 rounding alone is constant, and a constant column can teach nothing.
        varies = (spread > 1e-7 * np.abs(fill)) | (self.kind == "none")
        self.factor_ = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, dtype=FLOATS, ensure_all_finite="allow-nan", reset=False)
        # Squashed values lose nothing in float32, which halves the memory of the largest studies.
        scaled = np.empty(values.shape, values.dtype if self.kind == "robust" else np.float64)
        for rows in gen_batches(len(values), max(1, _BLOCK_VALUES // values.shape[1])):
            block = values[rows].astype(np.float64)
            np.copyto(block, self.fill_, where=np.isnan(block))
            block = (block - self.centre_) * self.factor_
            scaled[rows] = self.limit * np.tanh(block / self.limit) if self.kind == "robust" else block
        return scaled

    def _statistics(self, values: np.ndarray) -> tuple[Any, Any, Any]:
        """Each column's fill, centre and spread."""
        if self.kind == "robust":
            sample = values[:: -(-len(values) // _QUANTILE_ROWS)]
            low, median, high = _quartiles(sample)
            deviation = np.nanstd(sample, axis=0, dtype=np.float64)
            # The quartiles of a column that is mostly one value say nothing of its scale.
            return median, median, np.maximum((high - low) / _IQR_PER_SD, 0.25 * deviation)
        mean = np.nanmean(values, axis=0, dtype=np.float64)
        if self.kind == "standard":
            return mean, mean, np.nanstd(values, axis=0, dtype=np.float64)
        if self.kind == "min-max":
            least = np.nanmin(values, axis=0).astype(np.float64)
            return mean, least, np.nanmax(values, axis=0) - least
        if self.kind == "none":
            return mean, np.zeros_like(mean), np.ones_like(mean)
        raise ValueError(f"kind must be 'standard', 'min-max', 'robust' or 'none', not {self.kind!r}.")


def _quartiles(values: np.ndarray) -> np.ndarray:
    """Like `np.nanquantile`, which loops over the columns in Python."""
    ordered = np.sort(values.T, axis=1)  # NaN goes last
    positions = np.outer(np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0), [0.25, 0.5, 0.75])
    below, above = (
        np.take_along_axis(ordered, side(positions).astype(int), 1) for side in (np.floor, np.ceil)
    )
    return (below + (above.astype(np.float64) - below) * (positions % 1)).T
