"""The 2,268 values of the AVEC 2013 audio baseline (Valstar et al. 2013)."""

import re

import numpy as np

from phonate.dsp.statistics.functionals import (
    PEAKS,
    PREDICTION,
    REGRESSIONS,
    SEGMENTS,
    SLOPES,
    TIMES,
    functionals,
    length_statistics,
    prediction_functionals,
    run_lengths,
)
from phonate.dsp.statistics.smoothing import deltas, shrinking_deltas
from phonate.features.analysis import Analysis
from phonate.features.standard import steps
from phonate.features.standard.avec2013_contours import (
    PITCH,
    SPECTRAL,
    VOICING,
    spectral_contours,
    voicing_contours,
)

_MAX_SEGMENTS = 999
# Deltas stop this many frames before their contours do.
_DELTA_REACH = 2

_PERCENTILES = (
    *("quartile1", "quartile2", "quartile3", "iqr1-2", "iqr2-3", "iqr1-3"),
    *("percentile1.0", "percentile99.0", "pctlrange0-1"),
)
_SPREAD = ("rqmean", "stddev", "skewness", "kurtosis")
_SHAPE = (*_PERCENTILES, "amean", "flatness", *_SPREAD, *PEAKS, *SLOPES)
_OF_SPECTRAL = (*_SHAPE, *SEGMENTS, *REGRESSIONS, *TIMES, *PREDICTION)
_OF_VOICING = (*_SHAPE, *REGRESSIONS, *TIMES)
_OF_DELTAS = (*_PERCENTILES, "flatness", "posamean", *_SPREAD, *TIMES)


def _suffixed(contours: tuple[str, ...], suffix: str) -> list[str]:
    """An MFCC's index stays last: ``pcm_fftMag_mfcc_sma[1]``."""
    return [re.sub(r"(\[\d+\])?$", rf"{suffix}\1", contour, count=1) for contour in contours]


def _names(contours: tuple[str, ...], suffix: str, wanted: tuple[str, ...]) -> list[str]:
    return [f"{contour}_{functional}" for contour in _suffixed(contours, suffix) for functional in wanted]


NAMES: tuple[str, ...] = (
    "F0final_sma_f0v_duration",
    *_names(SPECTRAL, "_sma", _OF_SPECTRAL),
    *_names(VOICING, "_sma", _OF_VOICING),
    *_names(SPECTRAL, "_sma_de", _OF_DELTAS),
    *_names(VOICING, "_sma_de", _OF_DELTAS),
    *_names(("F0final",), "_sma_f0v", ("nnz", *SEGMENTS)),
    *_names(("F0final",), "_sma_f0p", SEGMENTS),
)


def compute(analysis: Analysis) -> np.ndarray:
    """The values in the order of NAMES. Raises `AudioError` if the recording is too short."""
    voicing, spectral = analysis.of(voicing_contours), analysis.of(spectral_contours)
    spectral_deltas, voicing_deltas = deltas(spectral), shrinking_deltas(voicing)
    blocks = (
        (functionals(spectral, steps.HOP_S) | prediction_functionals(spectral), _OF_SPECTRAL),
        (functionals(voicing, steps.HOP_S, skip_zeros=True), _OF_VOICING),
        (functionals(spectral_deltas[:, :-_DELTA_REACH], steps.HOP_S), _OF_DELTAS),
        (functionals(voicing_deltas[:, :-_DELTA_REACH], steps.HOP_S, skip_zeros=True), _OF_DELTAS),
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
    names = _suffixed((*SPECTRAL, *VOICING), "_sma")
    return steps.padded_contours(dict(zip(names, (*spectral, *voicing), strict=True)))
