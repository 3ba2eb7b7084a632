"""How a voice's energy is shared among four broad bands. It tells vowels and channels apart, not gain or silence.

An /a/ has its first two formants in the second band; /i/ and /u/ leave that nearly empty. Finer bands
would mostly follow the pitch.
"""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from phonate.dsp.framing import fft_size, sample_count
from phonate.dsp.spectra.cepstrum import ENERGY_FLOOR, MelCepstrum
from phonate.dsp.spectra.short_time import hamming
from phonate.features.analysis import Analysis

BANDS_HZ = tuple(pairwise((100, 550, 1400, 2300, 3600)))
NAMES = tuple(f"log_share_{low}-{high}Hz" for low, high in BANDS_HZ)
_FRAME_S = 0.02


@lru_cache(maxsize=8)
def cepstrum(rate: int) -> MelCepstrum:
    """A cepstrum's three matrices will do: the bands and their total, then each band's log less the total's."""
    window = hamming(sample_count(_FRAME_S, rate))
    size = fft_size(2 * len(window))
    hertz = np.fft.rfftfreq(size, 1 / rate)
    bands = np.array([(low <= hertz) & (hertz < high) for low, high in BANDS_HZ])
    filters = np.column_stack([*bands, bands.any(axis=0)]) / size
    shares = np.vstack([np.eye(len(bands)), -np.ones(len(bands))])
    return MelCepstrum(window, len(window), size, filters.astype(np.float32), shares.astype(np.float32))


def compute(analysis: Analysis) -> np.ndarray:
    """The frames' log shares, averaged with each frame's energy as its weight."""
    transform = cepstrum(analysis.audio.rate)
    energies = transform.energies(analysis.audio.samples)
    weights = energies.sum(axis=1) + ENERGY_FLOOR
    return weights @ transform.coefficients(energies) / weights.sum()
