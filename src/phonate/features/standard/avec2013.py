"""The 2,268 values of the AVEC 2013 audio baseline (Valstar et al. 2013)."""

import numpy as np

from phonate.dsp.statistics.functionals import (
    functionals,
    length_statistics,
    prediction_functionals,
    run_lengths,
)
from phonate.dsp.statistics.smoothing import deltas, shrinking_deltas
from phonate.features.analysis import Analysis
from phonate.features.standard import steps
from phonate.features.standard.avec2013_contours import PITCH, spectral_contours, voicing_contours
from phonate.features.standard.names.avec2013 import NAMES as NAMES
from phonate.features.standard.names.avec2013 import (
    OF_DELTAS,
    OF_SPECTRAL,
    OF_VOICING,
    SPECTRAL,
    VOICING,
    suffixed,
)

_MAX_SEGMENTS = 999
# Deltas stop this many frames before their contours do.
_DELTA_REACH = 2


def compute(analysis: Analysis) -> np.ndarray:
    """The values in the order of NAMES. Raises `AudioError` if the recording is too short."""
    voicing, spectral = analysis.of(voicing_contours), analysis.of(spectral_contours)
    spectral_deltas, voicing_deltas = deltas(spectral), shrinking_deltas(voicing)
    blocks = (
        (functionals(spectral, steps.HOP_S) | prediction_functionals(spectral), OF_SPECTRAL),
        (functionals(voicing, steps.HOP_S, skip_zeros=True), OF_VOICING),
        (functionals(spectral_deltas[:, :-_DELTA_REACH], steps.HOP_S), OF_DELTAS),
        (functionals(voicing_deltas[:, :-_DELTA_REACH], steps.HOP_S, skip_zeros=True), OF_DELTAS),
    )
    f0, _, decided = analysis.of(steps.pitch, PITCH)
    voiced = f0[:decided] > 0
    segments = (run_lengths(marked)[:_MAX_SEGMENTS] * steps.HOP_S for marked in (voiced, ~voiced))
    return np.concatenate(
        [
            [decided * steps.HOP_S],
            *(np.array([found[name] for name in wanted]).T.ravel() for found, wanted in blocks),
            [voiced.mean()],
            *(list(length_statistics(lengths).values()) for lengths in segments),
        ]
    )


def contours(analysis: Analysis) -> dict[str, np.ndarray]:
    """The 38 smoothed contours, a value every 10 ms. The last few frames have no pitch, and are NaN there."""
    voicing, spectral = analysis.of(voicing_contours), analysis.of(spectral_contours)
    names = suffixed((*SPECTRAL, *VOICING), "_sma")
    return steps.padded_contours(dict(zip(names, (*spectral, *voicing), strict=True)))
