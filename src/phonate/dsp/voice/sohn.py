"""The speech detector of Sohn, Kim & Sung (1999), with Martin's minimum-statistics noise estimate (2001)."""

import math
from itertools import chain

import numpy as np

from phonate.dsp.framing import sample_count
from phonate.dsp.jit import formula, kernel
from phonate.dsp.spectra.short_time import hamming, power_spectra

_HOP_S = 0.01
_TINY_POWER = 1e-20
_SPEECH_PROBABILITY = 0.7
_MEAN_SILENCE_S, _MEAN_SPEECH_S = 0.05, 0.1
_POSTERIOR_SNR_RANGE = (1e-4, 1000.0)
_PRIOR_SNR_S = 0.396

# Time constants of the noise tracker
_CORRECTION_S = 0.0449
_SLOWEST_SMOOTHING_S, _FASTEST_SMOOTHING_S = 0.392, 0.0133
_SNR_SMOOTHING_S = 0.064
_MOMENTS_S = 0.0717
# The minimum is sought over _PARTS parts of _PART_FRAMES frames. Martin tabulates M for both lengths.
_PARTS, _PART_FRAMES = 8, 19
_M_PART, _M_WHOLE = 0.6988, 0.9062

# Rows of the tracker's state, each with a value for every bin
_SMOOTH, _NOISE, _FLOOR, _MEAN, _MEAN_SQUARE, _VARIANCE, _PART_MIN, _LOW, _FELL, _STORED = range(10)


def speech_samples(samples: np.ndarray, rate: int) -> np.ndarray:
    """Whether each sample is speech. Anything steady for about 1.5 s counts as noise, a held vowel too."""
    hop = sample_count(_HOP_S, rate)
    if len(samples) < 2 * hop:
        return np.zeros(len(samples), bool)
    step_s = hop / rate
    state, amplitudes = np.full((_STORED + _PARTS, hop + 1), np.inf), np.ones(hop + 1)
    correction, odds, decisions = 1.0, 0.0, []
    spectra = power_spectra(samples, hamming(2 * hop + 1)[:-1], hop, 2 * hop)
    for frame, spectrum in enumerate(chain.from_iterable(spectra)):
        power = spectrum.astype(np.float64) + _TINY_POWER
        if frame == 0:
            state[[_SMOOTH, _NOISE, _FLOOR, _MEAN]], state[_MEAN_SQUARE], state[_FELL] = power, power**2, 0
        correction = _smooth(state, power, frame, step_s, correction)
        _follow_minimum(state, frame, step_s)
        odds = _log_likelihood_ratio(power, state[_NOISE], amplitudes, step_s) + _hangover(odds, step_s)
        decisions.append(odds > math.log(_SPEECH_PROBABILITY / (1 - _SPEECH_PROBABILITY)))
    decided = np.repeat(decisions, hop)
    return np.pad(decided, (hop // 2, len(samples) - len(decided) - hop // 2), mode="edge")


def _hangover(odds: float, step_s: float) -> float:
    """What the last frame's log odds say about this one, through a two-state Markov chain."""
    starts, ends = step_s / _MEAN_SILENCE_S, step_s / _MEAN_SPEECH_S
    speech = np.logaddexp(math.log(starts), math.log(1 - ends) + odds)
    silence = np.logaddexp(math.log(1 - starts), math.log(ends) + odds)
    return math.log(ends / starts) + float(speech - silence)


@kernel
def _log_likelihood_ratio(
    power: np.ndarray, noise: np.ndarray, amplitudes: np.ndarray, step_s: float
) -> float:
    """The mean over all bins but the first. Updates Ephraim and Malah's squared speech `amplitudes`."""
    memory = math.exp(-step_s / _PRIOR_SNR_S)
    total = 0.0
    for k in range(1, len(power)):
        posterior = max(_POSTERIOR_SNR_RANGE[0], min(power[k] / noise[k], _POSTERIOR_SNR_RANGE[1]))
        prior = memory * amplitudes[k] + (1 - memory) * max(posterior - 1, 0.0)
        v = posterior * prior / (1 + prior)
        total += v - math.log1p(prior)
        if v < 1:
            q = v * v / 16  # the series of the Bessel functions I₀ and I₁ at v / 2
            i0, i1 = 1 + q * (1 + q / 4 * (1 + q / 9)), v / 4 * (1 + q / 2 * (1 + q / 6 * (1 + q / 12)))
            amplitudes[k] = math.pi / 4 * v * math.exp(-v) * ((1 + v) * i0 + v * i1) ** 2 / posterior
        else:
            amplitudes[k] = (0.277 + v) ** 2 / posterior
    return total / (len(power) - 1)


@kernel
def _smooth(state: np.ndarray, power: np.ndarray, frame: int, step_s: float, correction: float) -> float:
    """Smooth each bin, the more the nearer it is to the noise. Returns the next `correction`."""
    smooth, noise, mean, mean_square = state[_SMOOTH], state[_NOISE], state[_MEAN], state[_MEAN_SQUARE]
    memory = math.exp(-step_s / _CORRECTION_S)
    agreement = 1 / (1 + (_total(smooth) / _total(power) - 1) ** 2)
    correction = memory * correction + (1 - memory) * max(memory, agreement)
    most = math.exp(-step_s / _SLOWEST_SMOOTHING_S) * correction
    snr = _total(smooth) / _total(noise)
    least = min(math.exp(-step_s / _FASTEST_SMOOTHING_S), snr ** (-step_s / _SNR_SMOOTHING_S))
    for k in range(len(power)):
        alpha = max(most / (1 + (smooth[k] / noise[k] - 1) ** 2), least)
        smooth[k] = alpha * smooth[k] + (1 - alpha) * power[k]
        beta = min(alpha**2, math.exp(-step_s / _MOMENTS_S))
        mean[k] = beta * mean[k] + (1 - beta) * smooth[k]
        mean_square[k] = beta * mean_square[k] + (1 - beta) * smooth[k] ** 2
        variance = (mean_square[k] - mean[k] ** 2) / (2 * noise[k] ** 2)
        state[_VARIANCE, k] = max(1 / (14 * (frame + 1)), min(variance, 0.5))
    return correction


@kernel
def _follow_minimum(state: np.ndarray, frame: int, step_s: float) -> None:
    """The noise is the least smoothed power of the last 1.5 s, scaled up by the bias of a minimum."""
    bins = state.shape[1]
    variance = _total(state[_VARIANCE]) / bins
    bias = 1 + 2.12 * math.sqrt(variance)
    rise_db_per_s = 47.0 if variance < 0.03 else 31.4 if variance < 0.05 else 15.7 if variance < 0.06 else 4.1
    rise = 10 ** (rise_db_per_s * _PART_FRAMES * step_s / 10)
    for k in range(bins):
        own = state[:, k]
        candidate = own[_SMOOTH] * bias * _bias(own[_VARIANCE], _PARTS * _PART_FRAMES, _M_WHOLE)
        is_low = candidate < own[_PART_MIN]
        if is_low:
            own[_PART_MIN] = candidate
            own[_LOW] = own[_SMOOTH] * bias * _bias(own[_VARIANCE], _PART_FRAMES, _M_PART)
        if frame % _PART_FRAMES >= 2:
            own[_FELL] += is_low
            own[_NOISE] = own[_FLOOR] = min(own[_FLOOR], own[_LOW])
        elif frame % _PART_FRAMES == 0:
            own[_STORED + frame // _PART_FRAMES % _PARTS] = own[_FLOOR] = own[_PART_MIN]
            for part in range(_STORED, len(own)):
                own[_FLOOR] = min(own[_FLOOR], own[part])
            # A true local minimum a little above the floor shows that the noise has risen.
            if own[_FELL] > 0 and not is_low and own[_FLOOR] < own[_LOW] < rise * own[_FLOOR]:
                for part in range(_STORED, len(own)):
                    own[part] = own[_FLOOR] = own[_LOW]
            own[_PART_MIN], own[_FELL] = math.inf, 0.0


@formula
def _bias(variance: float, frames: int, m: float) -> float:
    return 1 + 2 * (frames - 1) * (1 - m) / (1 / variance - 2 * m)


@formula
def _total(values: np.ndarray) -> float:
    total = 0.0
    for k in range(len(values)):
        total += values[k]
    return total
