"""The raw samples, which Singh & Xu call "nFrames"."""

import numpy as np

from phonate.features.analysis import Analysis
from phonate.features.recipe import Recipe


def names(recipe: Recipe) -> tuple[str, ...]:
    return tuple(f"sample{index}" for index in range(recipe.window_samples))


def compute(analysis: Analysis, recipe: Recipe) -> np.ndarray:
    return analysis.audio.samples
