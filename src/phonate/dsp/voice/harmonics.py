"""How harmonic each voiced frame is, and the levels of single harmonics, as GeMAPS defines them."""

import math
from collections.abc import Iterable

import numpy as np

from phonate.dsp.framing import Framing
from phonate.dsp.jit import formula, kernel
from phonate.dsp.lanes import LANES, block_count, new_block
from phonate.dsp.statistics.peaks import is_peak, parabola_vertex

# The standard's markers for a harmonic that has no peak, and for a level that is not defined.
ABSENT_DB = -200.0
UNDEFINED_DB = -201.0
_HNR_RANGE_DB = (-90.0, 110.0)
_MAX_HARMONICS = 100
# A harmonic stands for a formant if it is within this share of the formant's frequency.
_FORMANT_REACH = 0.2


def autocorrelation_hnr(
    samples: np.ndarray, framing: Framing, window: np.ndarray, lags: np.ndarray
) -> np.ndarray:
    """The HNR in dB at the autocorrelation peak nearest each frame's lag; 0 where that lag is 0."""
    hnr = np.zeros(len(lags), np.float32)
    frame = new_block(block_count(len(window))).ravel()[: len(window)]
    _autocorrelation_hnr(samples, framing.hop, framing.size, window, lags, frame, hnr)
    return hnr


@kernel
def _autocorrelation_hnr(
    samples: np.ndarray,
    hop: int,
    size: int,
    window: np.ndarray,
    lags: np.ndarray,
    frame: np.ndarray,
    hnr: np.ndarray,
) -> None:
    """The few lags that matter cost less as plain sums than an inverse FFT of all."""
    for t in range(len(lags)):
        if lags[t] > 0:
            raw = samples[t * hop : t * hop + len(window)]
            energy = np.float32(0)
            for i in range(len(raw)):
                frame[i] = raw[i] * window[i]
                energy += frame[i] * frame[i]
            harmonic = _nearest_autocorrelation_peak(frame, size, lags[t])
            noise = energy - harmonic
            decibels = 10 * math.log10(harmonic / noise) if noise > 0 else np.inf
            hnr[t] = min(max(decibels, _HNR_RANGE_DB[0]), _HNR_RANGE_DB[1])


@formula
def _lagged_sum(frame: np.ndarray, lag: int) -> np.float32:
    later, total = frame[lag:], np.float32(0)
    for i in range(len(later)):
        total += frame[i] * later[i]
    return total


@formula
def _circular_autocorrelation(frame: np.ndarray, size: int, lag: int) -> np.float32:
    """Its magnitude, for the frame padded with zeros to `size`."""
    return abs(_lagged_sum(frame, abs(lag)) + _lagged_sum(frame, size - abs(lag)))


@formula
def _nearest_autocorrelation_peak(frame: np.ndarray, size: int, lag: int) -> np.float32:
    """The height of the peak nearest to `lag`, the lower lag on a tie; 0 if there is none."""
    low = high = _circular_autocorrelation(frame, size, lag)
    below = inside_high = _circular_autocorrelation(frame, size, lag - 1)
    above = inside_low = _circular_autocorrelation(frame, size, lag + 1)
    for distance in range(size // 2):
        if lag - distance > 0 and is_peak(below, low, inside_low):
            return low
        if lag + distance < size // 2 and is_peak(inside_high, high, above):
            return high
        inside_low, low, below = low, below, _circular_autocorrelation(frame, size, lag - distance - 2)
        inside_high, high, above = high, above, _circular_autocorrelation(frame, size, lag + distance + 2)
    return np.float32(0)


def harmonic_levels(
    spectra: Iterable[np.ndarray], f0_bins: np.ndarray, formant_bins: np.ndarray
) -> np.ndarray:
    """Levels in dB re the fundamental, shape (frames, 2 + formants): harmonics 2 and 3, then the strongest
    harmonic near each formant (NaN if none is near). Unvoiced frames, where `f0_bins` is 0, are all NaN.
    """
    levels = np.full((len(f0_bins), 2 + formant_bins.shape[1]), np.nan, np.float32)
    formant_bins = np.ascontiguousarray(formant_bins, np.float64)
    harmonics = np.empty(_MAX_HARMONICS + 1, _HARMONIC)
    for block, magnitudes in enumerate(spectra):
        frames = slice(block * LANES, (block + 1) * LANES)
        _harmonic_levels(magnitudes, f0_bins[frames], formant_bins[frames], harmonics, levels[frames])
    return levels


_HARMONIC = np.dtype([("bin", "i8"), ("raw", "f8"), ("position", "f8"), ("height", "f8")])


@kernel
def _harmonic_levels(
    magnitudes: np.ndarray, f0: np.ndarray, formants: np.ndarray, harmonics: np.ndarray, levels: np.ndarray
) -> None:
    for t in range(len(f0)):
        if f0[t] > 0:
            highest = 0.0
            for n in range(formants.shape[1]):
                highest = max(highest, (1 + _FORMANT_REACH) * formants[t, n])
            found = harmonics[: min(max(int(highest / f0[t]) + 2, 4), len(harmonics))]
            _find_harmonics(magnitudes[:, t], f0[t], found)
            levels[t, 0], levels[t, 1] = _level(found, 2), _level(found, 3)
            for n in range(formants.shape[1]):
                h = _strongest_near(found, formants[t, n])
                if h:
                    levels[t, 2 + n] = _level(found, h)


@formula
def _find_harmonics(spectrum: np.ndarray, f0: float, harmonics: np.ndarray) -> None:
    """Harmonic h goes in entry h. One with no peak of its own has position −1."""
    harmonics[0].bin = 0
    for h in range(1, len(harmonics)):
        harmonic = harmonics[h]
        k = harmonic.bin = _nearest_peak(spectrum, h * f0, f0 / 2) if h * f0 < len(spectrum) - 1 else 0
        harmonic.position = -1
        if k and k != harmonics[h - 1].bin:
            offset, harmonic.height = parabola_vertex(spectrum[k - 1], spectrum[k], spectrum[k + 1])
            harmonic.raw, harmonic.position = spectrum[k], k + offset


@formula
def _nearest_peak(spectrum: np.ndarray, centre: float, reach: float) -> int:
    """The bin of the peak nearest to `centre`, the higher bin on a tie; 0 if none is within reach."""
    middle = int(centre + 0.5)
    low, high = max(int(centre - reach + 0.5), 1), min(int(centre + reach + 0.5), len(spectrum) - 2)
    for distance in range(max(middle - low, high - middle) + 1):
        for k in (middle + distance, middle - distance):
            if low <= k <= high and is_peak(spectrum[k - 1], spectrum[k], spectrum[k + 1]):
                return k
    return 0


@formula
def _strongest_near(harmonics: np.ndarray, formant: float) -> int:
    best, strongest = 0, 0.0
    for h in range(1, len(harmonics)):
        if abs(harmonics[h].position - formant) <= _FORMANT_REACH * formant and harmonics[h].raw > strongest:
            best, strongest = h, harmonics[h].raw
    return best


@formula
def _level(harmonics: np.ndarray, h: int) -> float:
    if h == 1:
        return 0.0
    if harmonics[1].position < 0:
        return UNDEFINED_DB
    if harmonics[h].position < 0:
        return UNDEFINED_DB if harmonics[h].bin else ABSENT_DB
    return max(ABSENT_DB, 20 * math.log10(harmonics[h].height / harmonics[1].raw))
