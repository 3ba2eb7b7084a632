"""What a method is given: named blocks of columns, one row per recording."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

# The blocks that come from the cohort's table. Every other block is named after its feature set.
TABLE, SEVERITY = "table", "severity"
COPIES = "copies"
"""For fitting only: the features of each recording in other rooms, shape (recordings, copies, features)."""
COVARIATES = "covariates"
"""For fitting only: the columns that the model must not lean on."""

Layout = Mapping[str, slice]
"""Where each block lies in a matrix."""
Blocks = Mapping[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Inputs:
    """The blocks side by side in `matrix`, which is what the estimators and the exported graph take.

    `fitting_only` holds blocks that fitting may use and scoring never has. Their first axis is the recordings;
    the rest may have any shape.
    """

    matrix: np.ndarray
    layout: Layout
    fitting_only: Blocks = field(default_factory=dict)

    @classmethod
    def of(cls, blocks: Blocks, fitting_only: Blocks | None = None) -> "Inputs":
        """
        >>> Inputs.of({"gemaps": np.zeros((5, 62)), "severity": np.zeros((5, 1))}).layout["severity"]
        slice(62, 63, None)
        """
        parts = list(blocks.values())
        stops = accumulate(part.shape[1] for part in parts)
        layout = {
            name: slice(stop - part.shape[1], stop)
            for name, part, stop in zip(blocks, parts, stops, strict=True)
        }
        return cls(_side_by_side(parts), layout, fitting_only or {})

    def take(self, rows: np.ndarray) -> "Inputs":
        return Inputs(self.matrix[rows], self.layout, take_rows(self.fitting_only, rows))


def as_block(values: ArrayLike | None) -> np.ndarray:
    """One number per row as a block of one column."""
    return np.asarray(values, np.float32)[:, np.newaxis]


def take_rows(blocks: Blocks, rows: np.ndarray) -> Blocks:
    return {name: block[rows] for name, block in blocks.items()}


def take_columns(X: np.ndarray, spans: Iterable[slice]) -> np.ndarray:
    """These blocks of a matrix, or of one row, side by side."""
    return _side_by_side([X[..., span] for span in spans])


def _side_by_side(parts: list[np.ndarray]) -> np.ndarray:
    """A single block is not copied, since it can take most of the memory."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)
