"""eGeMAPS v02: 88 values, the extended Geneva Minimalistic Acoustic Parameter Set (Eyben et al. 2016)."""

import math

import numpy as np

from phonate.dsp.statistics.frame_sums import mean_squares
from phonate.dsp.statistics.functionals import functionals, length_statistics, run_lengths
from phonate.dsp.statistics.smoothing import moving_average, nonzero_moving_average
from phonate.features.analysis import Analysis
from phonate.features.standard import steps
from phonate.features.standard.gemaps_contours import PITCH, SHORT_FRAME_MS, spectral_contours, voice_contours
from phonate.features.standard.names.egemaps import BALANCE, F0, STATISTICS, TIMBRE, VOICE, gated
from phonate.features.standard.names.egemaps import NAMES as NAMES

_MAX_SEGMENTS = 1000
_SILENT_MEAN_SQUARE = 1e-12


def compute(analysis: Analysis) -> np.ndarray:
    """The values in the order of NAMES. Raises `AudioError` if the recording is too short."""
    return analysis.of(_values).copy()


def contours(analysis: Analysis) -> dict[str, np.ndarray]:
    """The 25 smoothed contours, a value every 10 ms. The last few frames have no pitch, and are NaN there."""
    return steps.padded_contours(analysis.of(_spectral_smoothed) | analysis.of(_voice_smoothed))


def _spectral_smoothed(analysis: Analysis) -> dict[str, np.ndarray]:
    analysis.of(steps.pitch, PITCH)  # refuses a recording that is too short
    raw, names = analysis.of(spectral_contours), ("loudness", *BALANCE, *TIMBRE)
    smoothed = moving_average(np.array([raw[name] for name in names]))
    return {f"{name}_sma3": values for name, values in zip(names, smoothed, strict=True)}


def _voice_smoothed(analysis: Analysis) -> dict[str, np.ndarray]:
    f0, _, decided = analysis.of(steps.pitch, PITCH)
    voice, spectral = analysis.of(voice_contours), analysis.of(spectral_contours)
    voiced = f0[:decided] > 0
    raw = [voice[name][:decided] if name in voice else spectral[name][:decided] * voiced for name in VOICE]
    smoothed = [nonzero_moving_average(voice[F0][None])[0, :decided], *nonzero_moving_average(np.array(raw))]
    return {f"{name}_sma3nz": values for name, values in zip((F0, *VOICE), smoothed, strict=True)}


def _gated_smoothed(analysis: Analysis) -> dict[str, np.ndarray]:
    f0, _, decided = analysis.of(steps.pitch, PITCH)
    spectral = analysis.of(spectral_contours)
    gates = {"V": (f0 > 0, (*BALANCE, *TIMBRE)), "UV": (f0 == 0, (*BALANCE, "spectralFlux"))}
    raw = {
        f"{gated(name, gate)}_sma3nz": spectral[name][: len(f0)] * kept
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
        # Loudness and pitch, which come first, are the only contours that need more than a mean and a spread.
        statistics = functionals(
            np.array(list(group.values())), steps.HOP_S, skip_zeros=skip_zeros, in_full=1
        )
        found |= {contour: (statistics, row) for row, contour in enumerate(group)}

    def value(contour: str, functional: str) -> float:
        statistics, row = found[contour]
        return statistics[functional][row]

    peaks_per_s = value("loudness_sma3", "peaks") / (steps.HOP_S * len(spectral["loudness_sma3"]))
    return np.array(
        [
            *(value(*statistic) for statistic in STATISTICS),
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
