"""Filling gaps and scaling, in one pass."""

import math
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from phonate.dsp.jit import formula, kernel
from phonate.methods.fitting.base import FLOATS, AllowsNaN
from phonate.methods.preparation.moments import moments, row_blocks

_IQR_PER_SD = 1.349
# Quartiles hardly change beyond this many rows, and sorting more would take longer than the fit.
_QUANTILE_ROWS = 2000


class Scale(OneToOneFeatureMixin, TransformerMixin, AllowsNaN):
    """Replace NaN with the column's training mean (median if robust), then scale.

    `kind` is "standard" (mean 0, deviation 1), "min-max" (0 to 1) or "robust": by median and
    interquartile range, squashed by `limit` · tanh(x / `limit`) so that no wild value can decide a score.
    """

    def __init__(self, kind: Literal["standard", "min-max", "robust"] = "standard", limit: float = 3) -> None:
        self.kind = kind
        self.limit = limit

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        values = validate_data(self, X, dtype=FLOATS, ensure_all_finite="allow-nan")
        with np.errstate(invalid="ignore"):  # columns that are all NaN
            fill, centre, spread = (np.nan_to_num(row).astype(np.float64) for row in self._statistics(values))
        self.fill_, self.centre_ = fill, centre
        # What varies by float32 rounding alone is constant, and a constant column can teach nothing.
        varies = spread > 1e-7 * np.abs(fill)
        self.factor_ = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        return self

    def transform(self, X: ArrayLike, copy: bool = True) -> np.ndarray:
        """Without `copy`, the result may take the place of `X`."""
        check_is_fitted(self)
        values = validate_data(self, X, dtype=FLOATS, ensure_all_finite="allow-nan", reset=False)
        # Squashed values lose nothing in float32, which halves the memory of the largest studies.
        kind, limit = (values.dtype, float(self.limit)) if self.kind == "robust" else (np.float64, 0.0)
        scaled = np.empty(values.shape, kind) if copy or values.dtype != kind else values
        fill, centre, factor = map(np.array, (self.fill_, self.centre_, self.factor_))
        for rows, block in row_blocks(values):
            _scale(block, fill, centre, factor, limit)
            scaled[rows] = block
        return scaled

    def _statistics(self, values: np.ndarray) -> tuple[Any, Any, Any]:
        """Each column's fill, centre and spread."""
        if self.kind == "robust":
            sample = values[:: -(-len(values) // _QUANTILE_ROWS)]
            low, median, high = _quartiles(sample)
            _, deviation = moments(sample)
            # The quartiles of a column that is mostly one value say nothing of its scale.
            return median, median, np.maximum((high - low) / _IQR_PER_SD, 0.25 * deviation)
        mean, deviation = moments(values)
        if self.kind == "standard":
            return mean, mean, deviation
        if self.kind == "min-max":
            least = np.fmin.reduce(values).astype(np.float64)
            return mean, least, np.fmax.reduce(values) - least
        raise ValueError(f"kind must be 'standard', 'min-max' or 'robust', not {self.kind!r}.")


@kernel
def _scale(block: np.ndarray, fill: np.ndarray, centre: np.ndarray, factor: np.ndarray, limit: float) -> None:
    """In place. A `limit` of 0 squashes nothing."""
    for row in range(len(block)):
        values = block[row]
        for column in range(len(values)):
            value, instead = values[column], fill[column]
            values[column] = ((instead if math.isnan(value) else value) - centre[column]) * factor[column]
        if limit:
            for column in range(len(values)):
                values[column] = limit * _tanh(values[column] / limit)


@formula
def _tanh(x: float) -> float:
    """Exact to rounding. Unlike the library's, it works on several values at once."""
    small = (20.0 if x > 20 else -20.0 if x < -20 else x) / 16
    square = small * small
    # Lambert's continued fraction gives tanh(x / 16) as top / bottom, and each round then doubles the angle.
    top = small * (135135 + square * (17325 + square * (378 + square)))
    bottom = 135135 + square * (62370 + square * (3150 + square * 28))
    for _ in range(4):
        top, bottom = 2 * top * bottom, top * top + bottom * bottom
    return top / bottom


def _quartiles(values: np.ndarray) -> np.ndarray:
    """Like `np.nanquantile`, which loops over the columns in Python."""
    ordered = np.array(values.T, order="C")
    ordered.sort(axis=1)  # NaN goes last
    positions = np.outer(np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0), [0.25, 0.5, 0.75])
    below, above = (
        np.take_along_axis(ordered, side(positions).astype(int), 1) for side in (np.floor, np.ceil)
    )
    return (below + (above.astype(np.float64) - below) * (positions % 1)).T
