"""Everything that decides a feature set's values, and the one path from a recording to them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast, get_args

import numpy as np

from phonate.audio.signal import MIN_RATE_HZ
from phonate.audio.trim import Trim, Voice, find_voice, trim
from phonate.core.arguments import argument
from phonate.core.errors import AudioError, UsageError
from phonate.core.options import require_within
from phonate.dsp.framing import sample_count
from phonate.features.analysis import Analysis
from phonate.features.sets import feature_set

MAX_WINDOW_S = 10.0
# The share of a cohort that may fall short of its rate or its window.
SHORTFALL_SHARE = 0.05
LEVELLED_RMS = 0.05  # −26 dBFS leaves room for a voice's peaks
# The top of the band shows the resampler or codec that a recording went through, more than the voice.
_SHARED_BAND = 0.9
_SHORTEST_S = 0.06


@dataclass(frozen=True)
class Recipe:
    """A feature set at one `rate`, after one kind of trimming."""

    features: str
    rate: int
    trim: Trim
    window_s: float | None = None
    """The fixed length of a windowed set's input: longer clips are cut, shorter ones repeated."""
    levelled: bool = False
    """Whether the audio is first brought to one level and band edge, so that a phone's gain and rate cannot matter."""
    frame_s: float = 0.02
    stride_s: float = 0.01
    """The frames of `mfcc`. Other sets define their own."""

    def __post_init__(self) -> None:
        if self.trim not in get_args(Trim):
            raise UsageError(
                f"{argument('trim')} must be one of {', '.join(get_args(Trim))}, not {self.trim!r}."
            )
        require_within(rate=self.rate)
        if feature_set(self.features).windowed and not _SHORTEST_S <= (self.window_s or 0) <= MAX_WINDOW_S:
            raise UsageError(
                f"The window must be from {_SHORTEST_S} to {MAX_WINDOW_S:g} s, not {self.window_s}."
            )
        if not all(0.005 <= seconds <= 0.075 for seconds in (self.frame_s, self.stride_s)):
            raise UsageError("Frames and strides must be from 0.005 to 0.075 s.")

    @classmethod
    def plan(
        cls,
        features: str,
        *,
        rate: int,
        durations: Sequence[float] = (),
        trim: str | None = None,
        levelled: bool = False,
    ) -> "Recipe":
        """The set's defaults for recordings of these `durations`."""
        entry = feature_set(features)
        mode = cast(Trim, ("none" if entry.windowed else "ends") if trim is None else trim)
        return cls(entry.name, rate, mode, common_window(durations) if entry.windowed else None, levelled)

    @property
    def window_samples(self) -> int:
        return sample_count(self.window_s or 0, self.rate)

    def voiced_share(self, facts: Mapping[str, Any]) -> float:
        """How much of what the set hears lies between the voice's start and its end, by a recording's facts."""
        if self.trim != "none":
            return 1.0
        heard_s = min(self.window_s or math.inf, facts["duration_s"])
        return float(max(0, min(facts["voice_stop_s"], heard_s) - facts["voice_start_s"]) / heard_s)

    def names(self) -> tuple[str, ...]:
        entry = feature_set(self.features)
        return entry.module.names(self) if entry.windowed else entry.module.NAMES

    def compute(self, analysis: Analysis) -> np.ndarray:
        """Float32 values in the order of `names`. Raises `AudioError` where there are none."""
        values = np.asarray(self._call("compute", analysis), np.float32).ravel()
        return np.where(np.isinf(values), np.float32(np.nan), values)

    def contours(self, analysis: Analysis) -> dict[str, np.ndarray]:
        if not hasattr(feature_set(self.features).module, "contours"):
            raise UsageError(f"The set {self.features} has no frame-level contours.")
        return cast(dict[str, np.ndarray], self._call("contours", analysis))

    def prepared(self, analysis: Analysis) -> Analysis:
        """The audio as the set is given it, with the analyses that the set has made of it."""
        return analysis.of(_prepared, self.trim, self.rate, self.levelled, self.window_samples)

    def _call(self, function: str, analysis: Analysis) -> object:
        entry = feature_set(self.features)
        prepared = self.prepared(analysis)
        return getattr(entry.module, function)(*((prepared, self) if entry.windowed else (prepared,)))


def feature_names(recipes: Sequence[Recipe]) -> list[str]:
    """The columns of several sets side by side, each behind its set's name if there is more than one."""
    prefixed = len(recipes) > 1
    return [
        f"{recipe.features}.{name}" if prefixed else name for recipe in recipes for name in recipe.names()
    ]


def common_rate(rates: Sequence[int]) -> int:
    """The lowest rate that a real share of the recordings has, so that few are ever upsampled."""
    return int(_low_end(rates))


def common_window(durations: Sequence[float]) -> float:
    """The longest window, in whole hundredths of a second, that 95% of the recordings fill."""
    return min(MAX_WINDOW_S, max(_SHORTEST_S, math.floor(100 * _low_end(durations) + 1e-6) / 100))


def common_bandwidth(bandwidths_hz: Sequence[float]) -> float:
    return _low_end(bandwidths_hz)


def voice_of(analysis: Analysis) -> Voice:
    return find_voice(analysis.audio)


def _low_end(values: Sequence[float]) -> float:
    return sorted(values)[int(SHORTFALL_SHARE * len(values))]


def _prepared(analysis: Analysis, mode: Trim, rate: int, levelled: bool, window: int) -> Analysis:
    audio = analysis.of(_trimmed, mode, rate).audio
    if levelled:
        audio = audio.resampled(max(MIN_RATE_HZ, round(_SHARED_BAND * rate))).resampled(rate)
        rms = float(np.std(audio.samples))
        gain = min(LEVELLED_RMS / rms, 1 / float(np.abs(audio.samples).max())) if rms > 0 else 1.0
        audio = audio.with_samples(audio.samples * np.float32(gain))
    if window:
        # Repetition, since silence would tell a model the clip's duration.
        fills = len(audio.samples) >= window
        audio = audio.with_samples(audio.samples[:window] if fills else np.resize(audio.samples, window))
    return Analysis(audio)


def _trimmed(analysis: Analysis, mode: Trim, rate: int) -> Analysis:
    audio = analysis.audio
    if mode != "none":
        audio = trim(audio, mode, analysis.of(voice_of))
    if audio.duration < _SHORTEST_S:
        raise AudioError("too-short", f"The recording is under {_SHORTEST_S} s long. Record ten seconds.")
    return Analysis(audio.resampled(rate))
