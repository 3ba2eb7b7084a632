"""Scaling that turns down whatever a room or a microphone changes."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from phonate.methods.fitting.base import FLOATS, AllowsNaN
from phonate.methods.inputs import COPIES, Blocks
from phonate.methods.preparation.scaling import Scale


class RoomWhitening(TransformerMixin, AllowsNaN):
    """Robust scaling, then shrinking each direction by how far copies of the recordings in other rooms move in it.

    A direction in which they move with a mean square of `tolerance`, in units of the spread between recordings,
    keeps half its variance. No label is used.
    """

    def __init__(self, tolerance: float = 0.3) -> None:
        self.tolerance = tolerance

    def fit(self, X: ArrayLike, y: object = None, fitting_only: Blocks | None = None) -> Self:
        values = validate_data(self, X, dtype=FLOATS, ensure_all_finite="allow-nan")
        self.scale_ = Scale("robust").fit(values)
        self.whitening_ = np.eye(values.shape[1])
        moves = scaled_moves(self.scale_, values, fitting_only)
        if len(moves):
            squares, directions = np.linalg.eigh(moves.T @ moves / len(moves))
            self.whitening_ = directions / np.sqrt(1 + squares / self.tolerance) @ directions.T
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, dtype=FLOATS, ensure_all_finite="allow-nan", reset=False)
        return self.scale_.transform(values.astype(np.float64)) @ self.whitening_


def scaled_moves(scale: Scale, values: np.ndarray, fitting_only: Blocks | None) -> np.ndarray:
    """One row for each copy: how far it lies from its original, once both are scaled.

    The block of copies has shape (rows, copies, leading columns of `values`), with NaN where there is none.
    """
    copies = (fitting_only or {}).get(COPIES)
    if copies is None or np.isnan(copies[..., 0]).all():
        return np.empty((0, values.shape[1]))
    rows, which = np.nonzero(~np.isnan(copies[..., 0]))
    altered = values[rows]
    altered[:, : copies.shape[2]] = copies[rows, which]
    return (scale.transform(altered) - scale.transform(values[rows])).astype(np.float64)
