"""A picture of the waveform on common axes: the window across, full scale from top to bottom."""

import numpy as np

from phonate.features.analysis import Analysis
from phonate.features.recipe import Recipe

WIDTH, HEIGHT = 592, 192


def names(recipe: Recipe) -> tuple[str, ...]:
    return tuple(f"pixel_y{row}_x{column}" for row in range(HEIGHT) for column in range(WIDTH))


def compute(analysis: Analysis, recipe: Recipe) -> np.ndarray:
    """The share of each pixel that a line one pixel thick covers, shape (HEIGHT, WIDTH)."""
    depth = (1 - np.clip(analysis.audio.samples, -1, 1)) * ((HEIGHT - 1) / 2)
    starts = np.arange(WIDTH) * len(depth) // WIDTH
    top = np.minimum.reduceat(depth, starts)
    bottom = np.maximum.reduceat(depth, starts) + 1
    rows = np.arange(HEIGHT, dtype=np.float32)[:, np.newaxis]
    return np.clip(np.minimum(bottom, rows + 1) - np.maximum(top, rows), 0, 1)
