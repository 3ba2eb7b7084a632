"""Singh & Xu's features: 13 cepstral coefficients for every frame of the window."""

from functools import lru_cache

import numpy as np

from phonate.dsp.spectra.cepstrum import MelCepstrum
from phonate.features.analysis import Analysis
from phonate.features.recipe import Recipe

BANDS = 40
ORDERS = range(13)


@lru_cache(maxsize=32)
def cepstrum(rate: int, frame_s: float, stride_s: float) -> MelCepstrum:
    return MelCepstrum.design(
        rate, frame_s=frame_s, stride_s=stride_s, band_hz=(0, rate / 2), bands=BANDS, orders=ORDERS
    )


def names(recipe: Recipe) -> tuple[str, ...]:
    count = cepstrum(recipe.rate, recipe.frame_s, recipe.stride_s).frame_count(recipe.window_samples)
    return tuple(f"mfcc{order}_frame{frame}" for frame in range(count) for order in ORDERS)


def compute(analysis: Analysis, recipe: Recipe) -> np.ndarray:
    """Shape (frames, 13)."""
    transform = cepstrum(recipe.rate, recipe.frame_s, recipe.stride_s)
    return transform.coefficients(transform.energies(analysis.audio.samples))


def contours(analysis: Analysis, recipe: Recipe) -> dict[str, np.ndarray]:
    return {f"mfcc{order}": values for order, values in zip(ORDERS, compute(analysis, recipe).T, strict=True)}
