"""A source-filter synthesiser of held vowels, whose settings are the clinical measures of its sound.

Each cycle is the vocal tract's steady-state answer to glottal pulses at the pitch of the moment, begun at
that cycle's own instant and scaled by its own amplitude. Ringing left over from earlier cycles therefore
cannot blur jitter and shimmer, which in a plain filtered pulse train shrink as the pitch rises.
"""

import math
from dataclasses import dataclass

import numpy as np

from phonate.dsp.framing import fft_size, sample_count
from phonate.dsp.jit import kernel

# A man's first four formants; a woman's lie about 15% higher.
FORMANTS_HZ = {
    "a": (730.0, 1150.0, 2500.0, 3500.0),
    "i": (280.0, 2250.0, 2950.0, 3600.0),
    "u": (310.0, 850.0, 2300.0, 3350.0),
}

_RESPONSE_S = 0.08  # a formant 60 Hz wide has died away by 100 dB
_LEAD_SHARE = 0.25  # of the response: the glottis opens before the instant at which it excites the tract
_PHASES = 32  # fractions of a sample at which the response is tabled
_HANDOVER = (0.3, 0.1)  # one cycle fades into the next between these shares of a period before its pulse
_UPPER_BANDWIDTH_HZ = 400.0
_OPEN_GLOTTIS_DAMPING = 4.0  # breath passes an open glottis, which widens the formants
_BREATH_BAND_HZ = (300.0, 3000.0)
_DRIFT_BAND_HZ = (0.1, 1.2)
_BREAK_RAMP_S = 0.01
_CONTROL_RATE_HZ = 1000
# The mean absolute difference of two independent normal values, in standard deviations.
_MEAN_STEP = 2 / math.sqrt(math.pi)


@dataclass(frozen=True)
class Vowel:
    """A voice holding one vowel. The defaults are a healthy man's /a/.

    Each measure holds when the others are at rest: as in a real voice, breath noise adds to measured
    jitter and shimmer, and they lower the measured HNR.
    """

    f0_hz: float = 120.0
    jitter: float = 0.004
    """Expected local jitter, as a fraction: the mean change of period between cycles over the period."""
    shimmer: float = 0.025
    """Expected local shimmer, as a fraction: the same for each cycle's amplitude."""
    hnr_db: float = 25.0
    """Power of the pulses over that of the breath noise; `math.inf` for none."""
    tremor_hz: float = 5.0
    pitch_tremor_st: float = 0.0
    """Amplitude (half the peak-to-peak swing) of the tremor in pitch, in semitones."""
    loudness_tremor_db: float = 0.0
    """Amplitude of the tremor in level."""
    drift_st: float = 0.0
    """Standard deviation of a slow wander in pitch, in semitones."""
    drift_db: float = 0.0
    """Standard deviation of a slow wander in level."""
    formants_hz: tuple[float, ...] = FORMANTS_HZ["a"]
    bandwidths_hz: tuple[float, ...] = (90.0, 110.0, 160.0, 220.0)
    tilt_db: float = 6.0
    """How much weaker the source is at 3 kHz than one that closes abruptly. Soft voices reach 20."""
    decay_db_per_s: float = 0.0
    """How fast the level falls."""
    breaks: tuple[tuple[float, float], ...] = ()
    """The start and length, in seconds, of each stretch in which only the breath goes on."""
    level_dbfs: float = -22.0
    """RMS level of the pulses halfway through. Peaks lie up to 18 dB higher and are not clipped."""
    ramp_s: float = 0.03
    """Length of the onset and of the ending."""


def synthesise(vowel: Vowel, *, seconds: float, rate: int, seed: int) -> np.ndarray:
    """Float32 samples of `vowel`. One seed gives the same cycles at every rate.

    >>> synthesise(Vowel(f0_hz=210, jitter=0.01), seconds=2, rate=16000, seed=0).shape
    (32000,)
    """
    random = np.random.default_rng(seed)
    count = sample_count(seconds, rate)
    clock_s = np.arange(math.ceil(seconds * _CONTROL_RATE_HZ) + 2) / _CONTROL_RATE_HZ
    f0_hz, envelope = _contours(vowel, clock_s, seconds, random)
    pulses_s, pulse_f0_hz = _pulses(vowel, clock_s, f0_hz, random)
    amplitudes = np.exp(random.normal(0, vowel.shimmer / _MEAN_STEP, len(pulses_s)))
    amplitudes /= _steady_rms(vowel, pulse_f0_hz, rate)

    table = _response_table(vowel, rate)
    lead = _LEAD_SHARE * table.shape[1]
    samples, scratch = np.zeros(count, np.float32), np.zeros(count, np.float32)
    _render_cycles(table, lead, pulses_s * rate, rate / pulse_f0_hz, amplitudes, scratch, samples)
    step = _CONTROL_RATE_HZ / rate
    if vowel.breaks:
        _apply_gain(samples, _voicing(vowel, clock_s), step)
    if math.isfinite(vowel.hnr_db):
        samples += np.float32(10 ** (-vowel.hnr_db / 20)) * _breath(vowel, count, rate, random)
    _apply_gain(samples, envelope, step)
    return samples


def _contours(
    vowel: Vowel, clock_s: np.ndarray, seconds: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Pitch in Hz and RMS amplitude at each tick of the clock."""
    tremor = np.sin(2 * np.pi * (vowel.tremor_hz * clock_s + random.random((2, 1))))
    pitch_st = vowel.pitch_tremor_st * tremor[0] + vowel.drift_st * _wander(clock_s, random)
    level_db = vowel.loudness_tremor_db * tremor[1] + vowel.drift_db * _wander(clock_s, random)
    level_db += vowel.level_dbfs - vowel.decay_db_per_s * (clock_s - seconds / 2)
    ends = _smooth_step(np.minimum(clock_s, seconds - clock_s) / max(vowel.ramp_s, 1e-9))
    return vowel.f0_hz * 2 ** (pitch_st / 12), ends * 10 ** (level_db / 20)


def _wander(clock_s: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A slow random curve with mean 0 and standard deviation 1."""
    slowest, fastest = np.log(_DRIFT_BAND_HZ)
    rates_hz = np.exp(random.uniform(slowest, fastest, (6, 1)))
    curve = np.sin(2 * np.pi * (rates_hz * clock_s + random.random((6, 1)))).sum(axis=0)
    return (curve - curve.mean()) / curve.std()


def _voicing(vowel: Vowel, clock_s: np.ndarray) -> np.ndarray:
    gain = np.ones_like(clock_s)
    for start_s, length_s in vowel.breaks:
        outside_s = np.maximum(start_s - clock_s, clock_s - start_s - length_s)
        gain *= _smooth_step(outside_s / _BREAK_RAMP_S + 0.5)
    return gain


def _smooth_step(position: np.ndarray) -> np.ndarray:
    return np.sin(np.pi / 2 * np.clip(position, 0, 1)) ** 2


def _pulses(
    vowel: Vowel, clock_s: np.ndarray, f0_hz: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The instant of each glottal pulse, and the pitch there."""
    cycles = np.cumsum(f0_hz) / _CONTROL_RATE_HZ
    lengths = np.exp(random.normal(0, vowel.jitter / _MEAN_STEP, math.ceil(1.2 * cycles[-1]) + 8))
    phases = np.cumsum(lengths) - lengths[0] - 1
    # Extend the clock at both ends, so that the first and the last cycle are whole.
    beyond = len(lengths)
    cycles = np.r_[cycles[0] - beyond, cycles, cycles[-1] + beyond]
    extended_s = np.r_[-beyond / f0_hz[0], clock_s, clock_s[-1] + beyond / f0_hz[-1]]
    pulses_s = np.interp(phases, cycles, extended_s)
    return pulses_s, np.interp(pulses_s, clock_s, f0_hz)


def _resonance(s: np.ndarray, centre_hz: float, bandwidth_hz: float) -> np.ndarray:
    """A two-pole resonator with unit gain at 0 Hz, at `s` = j × frequency in Hz."""
    pole = complex(-bandwidth_hz / 2, centre_hz)
    return abs(pole) ** 2 / ((s - pole) * (s - pole.conjugate()))


def _tract(vowel: Vowel, hz: np.ndarray, damping: float = 1.0) -> np.ndarray:
    """A uniform tube, whose resonances go on for ever, with its lowest ones moved to the formants."""
    s = 1j * hz
    quarter_wave_hz = vowel.formants_hz[-1] / (2 * len(vowel.formants_hz) - 1)
    upper_bandwidth_hz = _UPPER_BANDWIDTH_HZ * damping
    response = 1 / np.cosh(np.pi / 2 * (s + upper_bandwidth_hz / 2) / quarter_wave_hz)
    for index, centre_hz in enumerate(vowel.formants_hz):
        bandwidth_hz = vowel.bandwidths_hz[min(index, len(vowel.bandwidths_hz) - 1)]
        response *= _resonance(s, centre_hz, bandwidth_hz * damping)
        response /= _resonance(s, (2 * index + 1) * quarter_wave_hz, upper_bandwidth_hz)
    return response


def _band_limit(hz: np.ndarray, rate: int) -> np.ndarray:
    return _smooth_step((0.495 - hz / rate) / 0.035)


def _pulse_spectrum(vowel: Vowel, hz: np.ndarray, rate: int) -> np.ndarray:
    """One glottal pulse as it leaves the lips. The opening glottis is a resonance run backwards in time."""
    s = 1j * hz
    opening = s / vowel.f0_hz * _resonance(-s, vowel.f0_hz, 1.5 * vowel.f0_hz)
    closing = 1 / (1 + s / 3000 * math.sqrt(10 ** (max(vowel.tilt_db, 0) / 10) - 1))
    return opening * closing * _tract(vowel, hz) * _band_limit(hz, rate)


def _steady_rms(vowel: Vowel, f0_hz: np.ndarray, rate: int) -> np.ndarray:
    """The RMS of an even train of pulses at each pitch; it swells when a harmonic meets a formant."""
    grid_hz = np.linspace(f0_hz.min(), f0_hz.max() + 1e-6, 128)
    harmonics_hz = np.outer(grid_hz, np.arange(1, min(rate / 2, 6000) / grid_hz[0] + 1))
    power = 2 * (np.abs(_pulse_spectrum(vowel, harmonics_hz, rate)) ** 2).sum(axis=1)
    return np.interp(f0_hz, grid_hz, np.sqrt(power) * grid_hz / rate)


def _response_table(vowel: Vowel, rate: int) -> np.ndarray:
    """One pulse's sound; row p is sampled p / _PHASES of a sample late."""
    length = fft_size(sample_count(_RESPONSE_S, rate))
    bins = np.arange(length // 2 + 1)
    spectrum = _pulse_spectrum(vowel, bins * rate / length, rate) * np.exp(-2j * np.pi * bins * _LEAD_SHARE)
    fine = _PHASES * np.fft.irfft(spectrum.astype(np.complex64), length * _PHASES)
    rows = fine.reshape(length, _PHASES).T
    return np.ascontiguousarray(np.vstack([rows, np.roll(rows[0], -1)]), np.float32)


@kernel
def _render_cycles(
    table: np.ndarray,
    lead: float,
    pulses: np.ndarray,
    periods: np.ndarray,
    amplitudes: np.ndarray,
    scratch: np.ndarray,
    samples: np.ndarray,
) -> None:
    """Join the cycles in `samples`. It and `scratch` start as zeros. `lead`, `pulses` and `periods` are in samples."""
    count, length = len(samples), table.shape[1]
    for k in range(len(pulses) - 1):
        rise, fall = pulses[k] - _HANDOVER[0] * periods[k], pulses[k + 1] - _HANDOVER[0] * periods[k + 1]
        rise_length = (_HANDOVER[0] - _HANDOVER[1]) * periods[k]
        fall_length = (_HANDOVER[0] - _HANDOVER[1]) * periods[k + 1]
        first, end = max(0, math.ceil(rise)), min(count, math.ceil(fall + fall_length))
        if end <= first:
            continue
        cycle = scratch[: end - first]
        for echo in range(-int(lead / periods[k]) - 2, int(length / periods[k]) + 1):
            position = lead + first - pulses[k] + echo * periods[k]
            whole = math.floor(position)
            phase = min(int((position - whole) * _PHASES), _PHASES - 1)
            late = np.float32((position - whole) * _PHASES - phase)
            low, high = max(0, -whole), min(len(cycle), length - whole)
            part, before, after = cycle[low:], table[phase, whole + low :], table[phase + 1, whole + low :]
            for n in range(high - low):
                part[n] += before[n] + late * (after[n] - before[n])
        for n in range(first, end):
            share = max(0.0, min((n - rise) / rise_length, 1 - (n - fall) / fall_length, 1.0))
            samples[n] += amplitudes[k] * share * share * (3 - 2 * share) * cycle[n - first]
            cycle[n - first] = 0


@kernel
def _apply_gain(samples: np.ndarray, gains: np.ndarray, step: float) -> None:
    """Multiply by a curve that advances `step` points a sample."""
    for n in range(len(samples)):
        point = min(int(n * step), len(gains) - 2)
        samples[n] *= gains[point] + (n * step - point) * (gains[point + 1] - gains[point])


def _breath(vowel: Vowel, count: int, rate: int, random: np.random.Generator) -> np.ndarray:
    """Noise of unit power, coloured by the tract."""
    length = fft_size(max(count, 2))
    hz = np.linspace(0, rate / 2, 513)
    low_hz, high_hz = _BREATH_BAND_HZ
    source = hz / np.hypot(hz, low_hz) / (1 + (hz / high_hz) ** 2)
    colour = source * np.abs(_tract(vowel, hz, _OPEN_GLOTTIS_DAMPING)) * _band_limit(hz, rate)
    bins = length // 2 + 1
    spectrum = random.standard_normal(2 * bins, np.float32).view(np.complex64)
    spectrum *= np.interp(np.linspace(0, rate / 2, bins), hz, colour).astype(np.float32)
    noise = np.fft.irfft(spectrum, length)[:count]
    return noise / max(np.sqrt(np.mean(noise**2)), np.float32(1e-20))
