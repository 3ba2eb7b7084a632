"""What the microphone, the line and the codec did to a recording."""

import numpy as np

from phonate.audio import limits
from phonate.dsp.framing import fft_size, sample_count
from phonate.dsp.spectra.short_time import power_spectra
from phonate.dsp.statistics.runs import neighbourhoods

_FRAME_S = 0.03
_FRAMES = 32
_STEP_HZ = 50.0
_SMOOTHING_REACH = 2
_LOWEST_EDGE_HZ = 500.0
# A cliff at f: the spectrum within these multiples of f lies far above all of it past the third.
_SHELF_FROM, _SHELF_TO, _FOOT = 0.75, 0.93, 1.08
_CLIFF_DB = 30.0
_FOOT_BELOW_PEAK_DB = 60.0
_EMPTY_BELOW_PEAK_DB = 85.0


def clipped_share(samples: np.ndarray) -> float:
    """The share of samples within 1% of the peak."""
    magnitudes = np.abs(samples)
    return float(np.count_nonzero(magnitudes > limits.CLIPPED_LEVEL * magnitudes.max()) / len(samples))


def bandwidth_hz(samples: np.ndarray, rate: int) -> float:
    """Where the channel cuts the spectrum off, or half the rate if it does not. Needs 0.1 s.

    A level such as "60 dB below the peak" would measure the voice: weak voices would seem narrow. Resamplers
    and codecs leave a cliff with nothing beyond it, which no voice does, so the cliff is what is sought.
    """
    hz, level = _spectrum_db(samples, rate)
    beyond = np.maximum.accumulate(level[::-1])[::-1]
    edges = np.flatnonzero((hz >= _LOWEST_EDGE_HZ) & (hz * _FOOT < hz[-1]))
    feet = np.ceil(edges * _FOOT).astype(int)
    sums = np.cumsum(level)
    starts, stops = (edges * _SHELF_FROM).astype(int), (edges * _SHELF_TO).astype(int)
    shelves = (sums[stops] - sums[starts]) / (stops - starts)
    cliffs = np.flatnonzero((shelves - beyond[feet] >= _CLIFF_DB) & (beyond[feet] <= -_FOOT_BELOW_PEAK_DB))
    if len(cliffs):
        return float(hz[np.argmax(beyond < shelves[cliffs[0]] - _CLIFF_DB / 2)])
    empty = beyond < -_EMPTY_BELOW_PEAK_DB  # what a gentle filter leaves
    return float(hz[np.argmax(empty)]) if empty[feet[-1] * 9 // 10] else rate / 2


def _spectrum_db(samples: np.ndarray, rate: int) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies, and the smoothed level at each relative to the peak, from frames spread over the sound."""
    length = sample_count(_FRAME_S, rate)
    window = np.sin(np.linspace(0, np.pi, length)) ** 6  # leaks almost nothing past a cliff
    hop = max(1, (len(samples) - length) // (_FRAMES - 1))
    power = np.concatenate(list(power_spectra(samples, window, hop)))
    # The upper quartile ignores both a click, which is broad, and a pause, which is empty.
    typical = np.sort(power, axis=0)[len(power) * 3 // 4]
    hz = np.arange(0, rate / 2, _STEP_HZ)
    firsts = np.rint(hz * fft_size(length) / rate).astype(int)
    pooled = np.add.reduceat(typical, firsts) / np.diff(firsts, append=len(typical))
    smooth = neighbourhoods(pooled.astype(np.float64), _SMOOTHING_REACH).mean(axis=1) + 1e-30
    return hz, 10 * np.log10(smooth / smooth[hz >= 100].max())
