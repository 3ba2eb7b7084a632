"""Slow swings in a contour of pitch or level: tremor, wander and flutter."""

import math
from typing import NamedTuple

import numpy as np

from phonate.dsp.framing import fft_size
from phonate.dsp.statistics.runs import bridged

_OUTLIER_DEVIATIONS = 6.0  # median absolute deviations; a sine reaches 1.4
_TAPER_SHARE = 0.2
_MIN_SIZE = 2048
_TREMOR_REACH_HZ = 1.0


class Modulation(NamedTuple):
    """A contour's spectrum, whose `power` sums to the variance about the contour's straight trend."""

    hz: np.ndarray
    power: np.ndarray
    seconds: float

    def band_power(self, low_hz: float, high_hz: float) -> float:
        return float(self.power[(self.hz >= low_hz) & (self.hz < high_hz)].sum())

    def strongest(self, low_hz: float, high_hz: float) -> tuple[float, float]:
        """The rate of the highest peak in a band, and the amplitude of a sine with the power around it."""
        inner = self.power[1:-1]
        peaks = 1 + np.flatnonzero((inner > self.power[:-2]) & (inner >= self.power[2:]))
        peaks = peaks[(self.hz[peaks] >= low_hz) & (self.hz[peaks] <= high_hz)]
        if not len(peaks):
            return math.nan, math.sqrt(2 * self.band_power(low_hz, high_hz))
        rate_hz = float(self.hz[peaks[self.power[peaks].argmax()]])
        reach_hz = max(_TREMOR_REACH_HZ, 1.5 / self.seconds)  # a short contour has broad peaks
        return rate_hz, math.sqrt(2 * self.band_power(rate_hz - reach_hz, rate_hz + reach_hz))


def slope(contour: np.ndarray) -> float:
    """The least-squares change from one value to the next, past any NaNs."""
    places = np.flatnonzero(~np.isnan(contour))
    offsets = places - places.mean()
    return float((offsets * contour[places]).sum() / (offsets**2).sum())


def modulation(contour: np.ndarray, frame_rate_hz: float, blur_s: float) -> Modulation:
    """The spectrum of a contour with gaps (NaN), and at least two values.

    Each value was measured over a window, which damps fast swings. `blur_s`, that window's standard
    deviation, undoes it.
    """
    present = np.flatnonzero(~np.isnan(contour))
    contour = contour[present[0] : present[-1] + 1]
    swings = contour - slope(contour) * np.arange(len(contour))
    swings -= np.nanmedian(swings)
    limit = _OUTLIER_DEVIATIONS * np.nanmedian(np.abs(swings))
    swings = bridged(np.clip(swings, -limit, limit))
    to_end = np.minimum(np.arange(len(swings)), np.arange(len(swings))[::-1]) + 0.5
    taper = np.sin(np.pi / 2 * np.minimum(to_end / (_TAPER_SHARE * len(swings)), 1)) ** 2
    size = max(_MIN_SIZE, fft_size(4 * len(swings)))
    spectrum = np.fft.rfft((swings - np.average(swings, weights=taper)) * taper, size)
    hz = np.fft.rfftfreq(size, 1 / frame_rate_hz)
    power = 2 * np.abs(spectrum) ** 2 / (size * (taper**2).sum())
    return Modulation(hz, power * np.exp((2 * np.pi * hz * blur_s) ** 2), len(swings) / frame_rate_hz)
