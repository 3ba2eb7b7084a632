"""A mono signal together with its sample rate."""

from numbers import Real

import numpy as np
import soxr
from numpy.typing import ArrayLike

from phonate.core.errors import AudioError
from phonate.core.options import RANGES

MAX_DURATION_S = 600
MIN_RATE_HZ, MAX_RATE_HZ = map(int, RANGES["rate"])
MAX_CHANNELS = 8

# Above this, floats are integer sample values that were never scaled, or damage.
MAX_AMPLITUDE = 16.0
# A channel this far below the strongest (in power) is a dead input, not a second microphone.
_DEAD_CHANNEL_POWER = 0.01


class Audio:
    """Mono float32 `samples`, full scale ±1, at `rate` Hz.

    Integer samples are scaled by their type's range. Several channels, along either axis, are mixed.

    >>> Audio(np.zeros((8000, 2), np.int16), 16000).duration
    0.5
    """

    __slots__ = ("codec", "rate", "samples")

    def __init__(self, samples: ArrayLike, rate: float, *, codec: str = "pcm") -> None:
        self.rate = checked_rate(rate)
        self.samples = _mono(_full_scale(np.asarray(samples)))
        self.codec = codec
        check_duration(len(self.samples), self.rate)

    @property
    def duration(self) -> float:
        """Length in seconds."""
        return len(self.samples) / self.rate

    def with_samples(self, samples: np.ndarray) -> "Audio":
        """The same recording after an edit, such as a cut or a change of gain."""
        return Audio(samples, self.rate, codec=self.codec)

    def resampled(self, rate: int) -> "Audio":
        if rate == self.rate:
            return self
        return Audio(soxr.resample(self.samples, self.rate, checked_rate(rate)), rate, codec=self.codec)

    def __repr__(self) -> str:
        return f"Audio({self.duration:.2f} s at {self.rate} Hz, {self.codec})"


def checked_rate(rate: float) -> int:
    if not (isinstance(rate, Real) and MIN_RATE_HZ <= float(rate) <= MAX_RATE_HZ and rate == int(rate)):
        raise AudioError(
            "unsupported-rate",
            f"The sample rate must be a whole number from {MIN_RATE_HZ} to {MAX_RATE_HZ} Hz, not {rate!s:.20}.",
        )
    return int(rate)


def check_duration(samples: int, rate: int, max_duration_s: int = MAX_DURATION_S) -> None:
    if samples > max_duration_s * rate:
        raise AudioError(
            "too-long",
            f"The recording is over {max_duration_s} seconds long. Cut it to the held vowel.",
        )


def _full_scale(samples: np.ndarray) -> np.ndarray:
    if samples.dtype.kind not in "fiu" or samples.ndim not in (1, 2):
        raise AudioError(
            "not-audio",
            f"Samples must be a 1-D or 2-D array of numbers, not {samples.ndim}-D {samples.dtype}.",
        )
    if samples.size == 0:
        raise AudioError("empty", "The recording is empty. Record again.")
    if samples.dtype.kind != "f":
        if samples.dtype.itemsize > 4:
            raise AudioError("not-audio", "64-bit integers have no full scale. Pass int16, int32 or floats.")
        half_range = np.float32(2 ** (8 * samples.dtype.itemsize - 1))
        return samples.astype(np.float32) / half_range - (samples.dtype.kind == "u")
    peak = max(samples.max(), -samples.min())
    if not np.isfinite(peak):
        raise AudioError("damaged", "The recording holds samples that are not numbers. Export it again.")
    if peak > MAX_AMPLITUDE:
        raise AudioError(
            "damaged", f"Floating-point samples must lie within about ±1, but reach {peak:.3g}. Scale them."
        )
    return samples.astype(np.float32, copy=False)


def _mono(samples: np.ndarray) -> np.ndarray:
    if samples.ndim == 2:
        channels = samples if samples.shape[0] <= samples.shape[1] else samples.T
        if len(channels) > MAX_CHANNELS:
            raise AudioError(
                "not-audio", f"The recording has more than {MAX_CHANNELS} channels. Export it as mono."
            )
        samples = channels[0] if len(channels) == 1 else _mix(channels)
    return np.require(samples, np.float32, ["C", "W", "A"])


def _mix(channels: np.ndarray) -> np.ndarray:
    """Average the live channels, each in the polarity of the first, so that none cancels another."""
    centred = channels - channels.mean(axis=1, keepdims=True)
    products = centred @ centred.T
    power = np.diag(products)
    live = np.flatnonzero(power >= _DEAD_CHANNEL_POWER * power.max())
    polarity = np.where(products[live[0], live] < 0, -1, 1).astype(np.float32)
    return (polarity @ channels[live]) / np.float32(len(live))
