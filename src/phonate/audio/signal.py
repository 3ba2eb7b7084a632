"""A mono signal together with its sample rate."""

from numbers import Real

import numpy as np
import soxr
from numpy.typing import ArrayLike

from phonate.core.errors import AudioError
from phonate.core.options import RANGES
from phonate.graph.run import microphone_merit

MAX_DURATION_S = 600
MIN_RATE_HZ, MAX_RATE_HZ = map(int, RANGES["rate"])
MAX_CHANNELS = 8

# Above this, floats are integer sample values that were never scaled, or damage.
MAX_AMPLITUDE = 16.0


class Audio:
    """One channel of sound, held in memory.

    Use it to give phonate an array. For a file, use `load_audio`, or pass the file's path in its place.

    Parameters
    ----------
    samples : array
        One value for each moment, with full scale at ±1. Integers are scaled by the range of their type. A second
        axis, first or last, holds channels.
    rate : float
        Samples per second, in Hz.
    codec : str
        How the sound was stored, such as "aac".
    channel : int
        The channel to use, counting from 1. By default it is the one that sounds most like a microphone.

    Attributes
    ----------
    samples : numpy.ndarray
        The kept channel, as float32 with shape (samples,).
    rate : int
        In Hz.
    duration : float
        In seconds.
    codec : str
        As given.

    Examples
    --------
    >>> import numpy as np
    >>> phonate.Audio(np.zeros((8000, 2), np.int16), 16000)
    Audio(0.50 s at 16000 Hz, pcm)
    """

    __slots__ = ("channel", "codec", "rate", "samples")

    def __init__(
        self, samples: ArrayLike, rate: float, *, codec: str = "pcm", channel: int | None = None
    ) -> None:
        self.rate = checked_rate(rate)
        self.samples, self.channel = _mono(_full_scale(np.asarray(samples)), self.rate, channel)
        self.codec = codec
        check_duration(len(self.samples), self.rate)

    @property
    def duration(self) -> float:
        """Length in seconds."""
        return len(self.samples) / self.rate

    def with_samples(self, samples: np.ndarray) -> "Audio":
        """Make the same recording after an edit, such as a cut or a change of gain.

        Parameters
        ----------
        samples : numpy.ndarray
            The edited samples, at the same rate.

        Returns
        -------
        Audio
            With this one's rate and codec.

        Examples
        --------
        >>> audio = phonate.load_audio("aaah.wav")
        >>> audio.with_samples(audio.samples[: audio.rate]).duration
        1.0
        """
        return Audio(samples, self.rate, codec=self.codec)

    def resampled(self, rate: int) -> "Audio":
        """Convert the sound to another sample rate.

        Parameters
        ----------
        rate : int
            The new rate, in Hz.

        Returns
        -------
        Audio
            The same sound at that rate.

        Examples
        --------
        >>> phonate.load_audio("aaah.wav").resampled(8000).rate
        8000
        """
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
        scaled = np.divide(samples, half_range, dtype=np.float32)
        return scaled - 1 if samples.dtype.kind == "u" else scaled
    peak = max(samples.max(), -samples.min())
    if not np.isfinite(peak):
        raise AudioError("damaged", "The recording holds samples that are not numbers. Export it again.")
    if peak > MAX_AMPLITUDE:
        raise AudioError(
            "damaged", f"Floating-point samples must lie within about ±1, but reach {peak:.3g}. Scale them."
        )
    return samples.astype(np.float32, copy=False)


def _mono(samples: np.ndarray, rate: int, wanted: int | None) -> tuple[np.ndarray, int | None]:
    """The samples of one channel, and its number if the channels differ."""
    channels = np.atleast_2d(samples if samples.shape[0] <= samples.shape[-1] else samples.T)
    if len(channels) > MAX_CHANNELS:
        raise AudioError(
            "not-audio", f"The recording has more than {MAX_CHANNELS} channels. Export it as mono."
        )
    if wanted is not None and not 1 <= wanted <= len(channels):
        has = "only one channel" if len(channels) == 1 else f"channels 1 to {len(channels)}"
        raise AudioError("no-channel", f"The recording has {has}, so it has no channel {wanted}.")
    if len(channels) == 1 or (wanted is None and (channels[1:] == channels[0]).all()):
        return np.require(channels[0], np.float32, ["C", "W", "A"]), None
    channels = np.require(channels, np.float32, ["C", "W", "A"])
    chosen = wanted or 1 + int(np.argmax([microphone_merit(channel, rate) for channel in channels]))
    return channels[chosen - 1].copy(), chosen
