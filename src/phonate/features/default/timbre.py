"""How a voice's energy is shared among four broad bands. It tells vowels and channels apart, not gain or silence.

An /a/ has its first two formants in the second band; /i/ and /u/ leave that nearly empty. Finer bands
would mostly follow the pitch.
"""

import numpy as np

from phonate.features.analysis import Analysis
from phonate.features.preparation import voice_of
from phonate.graph.names import TIMBRE_BANDS_HZ

NAMES = tuple(f"log_share_{low}-{high}Hz" for low, high in TIMBRE_BANDS_HZ)


def compute(analysis: Analysis) -> np.ndarray:
    return analysis.of(voice_of).timbre
