"""Scaling that turns down whatever a room or a microphone changes."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from phonate.methods.fitting.base import FLOATS
from phonate.methods.inputs import COPIES, Blocks
from phonate.methods.preparation.scaling import Scale


class RoomWhitening(TransformerMixin, BaseEstimator):
    """Robust scaling, then shrinking each direction by how far copies of the recordings in other rooms move in it.

    A direction in which they move with a mean square of `tolerance`, in units of the spread between recordings,
    keeps half its variance. No label is used.
    """

    def __init__(self, tolerance: float = 0.3) -> None:
        self.tolerance = tolerance

    def fit(self, X: ArrayLike, y: object = None, fitting_only: Blocks | None = None) -> Self:
        """The block of copies has shape (rows, copies, leading columns of `X`), with NaN in rows that have none."""
        values = validate_data(self, X, dtype=FLOATS, ensure_all_finite="allow-nan")
        self.scale_ = Scale("robust").fit(values)
        self.whitening_ = np.eye(values.shape[1])
        copies = (fitting_only or {}).get(COPIES)
        rows = [] if copies is None else np.flatnonzero(~np.isnan(copies[:, 0, 0]))
        if copies is not None and len(rows):
            originals = values[rows].repeat(copies.shape[1], axis=0)
            altered = originals.copy()
            altered[:, : copies.shape[2]] = copies[rows].reshape(len(altered), -1)
            moves = (self.scale_.transform(altered) - self.scale_.transform(originals)).astype(np.float64)
            squares, directions = np.linalg.eigh(moves.T @ moves / len(moves))
            self.whitening_ = directions / np.sqrt(1 + squares / self.tolerance) @ directions.T
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, dtype=FLOATS, ensure_all_finite="allow-nan", reset=False)
        return self.scale_.transform(values.astype(np.float64)) @ self.whitening_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
