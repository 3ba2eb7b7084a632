"""The contours of AVEC 2013, the statistics of each, and the 2,268 names that they make."""

import re

from phonate.dsp.names import PEAKS, PREDICTION, REGRESSIONS, ROLL_OFF_SHARES, SEGMENTS, SLOPES, TIMES

MFCCS = 16
ENERGY_BANDS_HZ = ((250, 650), (1000, 4000))

SPECTRAL = (
    "audspec_lengthL1norm",
    "pcm_zcr",
    *(f"pcm_fftMag_fband{low}-{high}" for low, high in ENERGY_BANDS_HZ),
    *(f"pcm_fftMag_spectralRollOff{100 * share:.1f}" for share in ROLL_OFF_SHARES),
    *(f"pcm_fftMag_spectral{name}" for name in ("Flux", "Entropy", "Variance", "Skewness", "Kurtosis")),
    *(f"pcm_fftMag_{name}" for name in ("psySharpness", "spectralHarmonicity", "spectralFlatness")),
    *(f"pcm_fftMag_mfcc[{i + 1}]" for i in range(MFCCS)),
)
VOICING = ("F0final", "voicingFinalUnclipped", "jitterLocal", "jitterDDP", "shimmerLocal", "logHNR")

_PERCENTILES = (
    *("quartile1", "quartile2", "quartile3", "iqr1-2", "iqr2-3", "iqr1-3"),
    *("percentile1.0", "percentile99.0", "pctlrange0-1"),
)
_SPREAD = ("rqmean", "stddev", "skewness", "kurtosis")
_SHAPE = (*_PERCENTILES, "amean", "flatness", *_SPREAD, *PEAKS, *SLOPES)
OF_SPECTRAL = (*_SHAPE, *SEGMENTS, *REGRESSIONS, *TIMES, *PREDICTION)
OF_VOICING = (*_SHAPE, *REGRESSIONS, *TIMES)
OF_DELTAS = (*_PERCENTILES, "flatness", "posamean", *_SPREAD, *TIMES)


def suffixed(contours: tuple[str, ...], suffix: str) -> list[str]:
    """An MFCC's index stays last: ``pcm_fftMag_mfcc_sma[1]``."""
    return [re.sub(r"(\[\d+\])?$", rf"{suffix}\1", contour, count=1) for contour in contours]


def _names(contours: tuple[str, ...], suffix: str, wanted: tuple[str, ...]) -> list[str]:
    return [f"{contour}_{functional}" for contour in suffixed(contours, suffix) for functional in wanted]


NAMES: tuple[str, ...] = (
    "F0final_sma_f0v_duration",
    *_names(SPECTRAL, "_sma", OF_SPECTRAL),
    *_names(VOICING, "_sma", OF_VOICING),
    *_names(SPECTRAL, "_sma_de", OF_DELTAS),
    *_names(VOICING, "_sma_de", OF_DELTAS),
    *_names(("F0final",), "_sma_f0v", ("nnz", *SEGMENTS)),
    *_names(("F0final",), "_sma_f0p", SEGMENTS),
)
