"""eGeMAPS v02: 88 values, the extended Geneva Minimalistic Acoustic Parameter Set (Eyben et al. 2016)."""

import math
import re

import numpy as np

from phonate.dsp.statistics.frame_sums import mean_squares
from phonate.dsp.statistics.functionals import SLOPES, functionals, length_statistics, run_lengths
from phonate.dsp.statistics.smoothing import moving_average, nonzero_moving_average
from phonate.features.analysis import Analysis
from phonate.features.standard import steps
from phonate.features.standard.gemaps_contours import (
    FORMANTS,
    MFCCS,
    PITCH,
    SHORT_FRAME_MS,
    spectral_contours,
    voice_contours,
)

_MAX_SEGMENTS = 1000
_SILENT_MEAN_SQUARE = 1e-12

_F0 = "F0semitoneFrom27.5Hz"
_BALANCE = ("alphaRatio", "hammarbergIndex", "slope0-500", "slope500-1500")
_TIMBRE = ("spectralFlux", *(f"mfcc{i + 1}" for i in range(MFCCS)))
_VOICE = (
    *("jitterLocal", "shimmerLocaldB", "HNRdBACF", "logRelF0-H1-H2", "logRelF0-H1-A3"),
    *(f"F{n + 1}{part}" for n in range(FORMANTS) for part in ("frequency", "bandwidth", "amplitudeLogRelF0")),
)
_SPREAD = ("amean", "stddevNorm")
_DETAIL = (*_SPREAD, "percentile20.0", "percentile50.0", "percentile80.0", "pctlrange0-2", *SLOPES)


def _gated(contour: str, gate: str) -> str:
    """The name of a contour limited to voiced (V) or unvoiced (UV) frames. A band's edges come last."""
    return re.sub(r"(\d+-\d+)?$", rf"{gate}\1", contour, count=1)


_LAYOUT = (
    ((f"{_F0}_sma3nz", "loudness_sma3"), _DETAIL),
    ([f"{name}_sma3" for name in _TIMBRE], _SPREAD),
    ([f"{name}_sma3nz" for name in _VOICE], _SPREAD),
    ([f"{_gated(name, 'V')}_sma3nz" for name in (*_BALANCE, *_TIMBRE)], _SPREAD),
    ([f"{_gated(name, 'UV')}_sma3nz" for name in (*_BALANCE, "spectralFlux")], ("amean",)),
)
_STATISTICS = [
    (contour, functional) for names, wanted in _LAYOUT for contour in names for functional in wanted
]

NAMES: tuple[str, ...] = (
    *(f"{contour}_{functional}" for contour, functional in _STATISTICS),
    "loudnessPeaksPerSec",
    "VoicedSegmentsPerSec",
    "MeanVoicedSegmentLengthSec",
    "StddevVoicedSegmentLengthSec",
    "MeanUnvoicedSegmentLength",
    "StddevUnvoicedSegmentLength",
    "equivalentSoundLevel_dBp",
)


def compute(analysis: Analysis) -> np.ndarray:
    """The values in the order of NAMES. Raises `AudioError` if the recording is too short."""
    return analysis.of(_values).copy()


def contours(analysis: Analysis) -> dict[str, np.ndarray]:
    """The 25 smoothed contours, a value every 10 ms. The last few frames have no pitch, and are NaN there."""
    return steps.padded_contours(analysis.of(_spectral_smoothed) | analysis.of(_voice_smoothed))


def _spectral_smoothed(analysis: Analysis) -> dict[str, np.ndarray]:
    analysis.of(steps.pitch, PITCH)  # refuses a recording that is too short
    raw, names = analysis.of(spectral_contours), ("loudness", *_BALANCE, *_TIMBRE)
    smoothed = moving_average(np.array([raw[name] for name in names]))
    return {f"{name}_sma3": values for name, values in zip(names, smoothed, strict=True)}


def _voice_smoothed(analysis: Analysis) -> dict[str, np.ndarray]:
    f0, _, decided = analysis.of(steps.pitch, PITCH)
    voice, spectral = analysis.of(voice_contours), analysis.of(spectral_contours)
    voiced = f0[:decided] > 0
    raw = [voice[name][:decided] if name in voice else spectral[name][:decided] * voiced for name in _VOICE]
    smoothed = [nonzero_moving_average(voice[_F0][None])[0, :decided], *nonzero_moving_average(np.array(raw))]
    return {f"{name}_sma3nz": values for name, values in zip((_F0, *_VOICE), smoothed, strict=True)}


def _gated_smoothed(analysis: Analysis) -> dict[str, np.ndarray]:
    f0, _, decided = analysis.of(steps.pitch, PITCH)
    spectral = analysis.of(spectral_contours)
    gates = {"V": (f0 > 0, (*_BALANCE, *_TIMBRE)), "UV": (f0 == 0, (*_BALANCE, "spectralFlux"))}
    raw = {
        f"{_gated(name, gate)}_sma3nz": spectral[name][: len(f0)] * kept
        for gate, (kept, names) in gates.items()
        for name in names
    }
    return dict(zip(raw, nonzero_moving_average(np.array(list(raw.values())))[:, :decided], strict=True))


def _values(analysis: Analysis) -> np.ndarray:
    spectral = analysis.of(_spectral_smoothed)
    found: dict[str, tuple[dict[str, np.ndarray], int]] = {}
    for group, skip_zeros in (
        (spectral, False),
        (analysis.of(_voice_smoothed) | _gated_smoothed(analysis), True),
    ):
        statistics = functionals(np.array(list(group.values())), steps.HOP_S, skip_zeros=skip_zeros)
        found |= {contour: (statistics, row) for row, contour in enumerate(group)}

    def value(contour: str, functional: str) -> float:
        statistics, row = found[contour]
        return statistics[functional][row]

    peaks_per_s = value("loudness_sma3", "peaks") / (steps.HOP_S * len(spectral["loudness_sma3"]))
    return np.array(
        [
            *(value(*statistic) for statistic in _STATISTICS),
            peaks_per_s,
            *_segments(analysis),
            _level_db(analysis),
        ]
    )


def _segments(analysis: Analysis) -> list[float]:
    f0, _, decided = analysis.of(steps.pitch, PITCH)
    voiced, unvoiced = (run_lengths(marked[:decided])[:_MAX_SEGMENTS] for marked in (f0 > 0, f0 == 0))
    lengths = [length_statistics(runs * steps.HOP_S) for runs in (voiced, unvoiced)]
    per_s = len(voiced) / (steps.HOP_S * decided)
    return [per_s, *(found[name] for found in lengths for name in ("meanSegLen", "segLenStddev"))]


def _level_db(analysis: Analysis) -> float:
    frame = steps.framing(analysis.audio.rate, SHORT_FRAME_MS)
    squares = mean_squares(analysis.of(steps.quantised), np.ones(frame.length), frame.hop)
    return 10 * math.log10(max(squares.mean(dtype=np.float64), _SILENT_MEAN_SQUARE))
