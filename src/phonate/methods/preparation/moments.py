"""Reading a matrix a few rows at a time, since a whole copy of it may not fit in memory."""

from collections.abc import Iterator

import numpy as np

_BLOCK_VALUES = 1 << 16  # few enough to stay in the processor's cache


def row_blocks(values: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Each stretch of rows, with a float64 copy of it."""
    height = max(1, _BLOCK_VALUES // values.shape[1])
    for start in range(0, len(values), height):
        rows = slice(start, start + height)
        yield rows, np.array(values[rows], np.float64, order="C")


def moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, over the values that are not NaN."""
    # Measured from one of the column's own values, the squares lose no precision to a large mean.
    origin = np.fmin.reduce(values).astype(np.float64)
    count, total, squares = np.zeros((3, values.shape[1]))
    for _, block in row_blocks(values):
        block -= origin
        missing = np.isnan(block)
        if missing.any():
            block[missing] = 0
            count -= missing.sum(axis=0)
        count += len(block)
        total += block.sum(axis=0)
        squares += np.einsum("ij,ij->j", block, block)
    return origin + total / count, np.sqrt(np.maximum(squares / count - (total / count) ** 2, 0))
