"""The mean spectral shape in the telephone band. It tells vowels and channels apart, and ignores gain and silence."""

from functools import lru_cache

import numpy as np

from phonate.dsp.cepstrum import ENERGY_FLOOR, MelCepstrum
from phonate.features.analysis import Analysis

BAND_HZ = (100.0, 3600.0)
ORDERS = range(1, 9)
NAMES = tuple(f"timbre{order}" for order in ORDERS)


@lru_cache(maxsize=8)
def cepstrum(rate: int) -> MelCepstrum:
    band_hz = (BAND_HZ[0], min(BAND_HZ[1], 0.45 * rate))
    return MelCepstrum.design(rate, frame_s=0.02, stride_s=0.02, band_hz=band_hz, bands=24, orders=ORDERS)


def compute(analysis: Analysis) -> np.ndarray:
    """The frames' coefficients, averaged with each frame's energy as its weight."""
    transform = cepstrum(analysis.audio.rate)
    energies = transform.energies(analysis.audio.samples)
    weights = energies.sum(axis=1) + ENERGY_FLOOR
    return weights @ transform.coefficients(energies) / weights.sum()
