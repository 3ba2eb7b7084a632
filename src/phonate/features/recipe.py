"""Everything that decides a feature set's values, and the one path from a recording to them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast, get_args

import numpy as np

from phonate.audio.gate import require_vowel
from phonate.audio.trim import Trim
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.options import require_within
from phonate.dsp.framing import sample_count
from phonate.features import preparation
from phonate.features.analysis import Analysis
from phonate.features.preparation import SHORTEST_S, voice_of
from phonate.features.sets import ENCODER, FUNCTION, feature_set
from phonate.graph.limits import RATE_HZ

MAX_WINDOW_S = 10.0
# The share of a cohort that may fall short of its rate or its window.
SHORTFALL_SHARE = 0.05


@dataclass(frozen=True)
class Recipe:
    """A feature set at one `rate`, after one kind of trimming."""

    features: str
    rate: int
    trim: Trim
    window_s: float | None = None
    """The fixed length of a windowed set's input: longer clips are cut, shorter ones repeated."""
    levelled: bool = False
    """Whether the audio is first brought to one level and band edge, as it is for `auto` in models of format 1."""
    frame_s: float = 0.02
    stride_s: float = 0.01
    """The frames of `mfcc`. Other sets define their own."""
    takes: bool = False
    """Whether the takes are found first and measured apart, without other sounds, hum or an offset."""
    least_voiced_share: float = 0.0
    """With no trimming, the quiet before and after a take is cut if the voice would fill less than this."""
    version: int = 1
    weights: str | None = None
    """The checksum of a pretrained encoder's files."""

    def __post_init__(self) -> None:
        if self.trim not in get_args(Trim):
            raise UsageError(
                f"{argument('trim')} must be one of {', '.join(get_args(Trim))}, not {self.trim!r}."
            )
        require_within(rate=self.rate)
        if feature_set(self.features).windowed and not SHORTEST_S <= (self.window_s or 0) <= MAX_WINDOW_S:
            raise UsageError(
                f"The window must be from {SHORTEST_S} to {MAX_WINDOW_S:g} s, not {self.window_s}."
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
        takes: bool = False,
    ) -> "Recipe":
        """The set's defaults for recordings of these `durations`."""
        entry, checksum = feature_set(features), None
        if features.startswith(ENCODER):
            from phonate.features.pretrained.weights import find_weights

            found = find_weights(features.removeprefix(ENCODER))
            entry, checksum = feature_set(ENCODER + found.name), found.checksum
        usual = "take" if takes or entry.of_vowel else "none" if entry.windowed else "ends"
        mode = cast(Trim, usual if trim is None else trim)
        window_s = common_window(durations) if entry.windowed else None
        recipe = cls(
            entry.name,
            rate,
            mode,
            window_s,
            takes=takes or mode == "take",
            version=entry.version,
            weights=checksum,
        )
        return (
            cls(entry.name, RATE_HZ, "take", takes=True, version=entry.version) if entry.in_graph else recipe
        )

    @property
    def window_samples(self) -> int:
        return sample_count(self.window_s or 0, self.rate)

    @property
    def is_cacheable(self) -> bool:
        """Nothing shows whether a user's function, or anything that it calls, has changed since it last ran."""
        return not self.features.startswith(FUNCTION)

    def names(self) -> tuple[str, ...]:
        entry = feature_set(self.features)
        return entry.module.names(self) if entry.windowed or self.weights else entry.names

    def compute(self, analysis: Analysis) -> np.ndarray:
        """Float32 values in the order of `names`. Raises `AudioError` where there are none."""
        entry = feature_set(self.features)
        if self.weights:
            windows = entry.module.windows([part.audio for part in self.prepared(analysis)])
            (values,) = entry.module.encoded([windows], self)
        elif entry.windowed:  # a mean of frames or of waveforms would be no voice at all
            values = np.asarray(entry.module.compute(self.longest(analysis), self), np.float32).ravel()
        else:
            parts = self.prepared(analysis)
            each = np.array([self.of_take(part) for part in parts], np.float32)
            values = each[0] if len(parts) == 1 else _combined(each, [part.audio.duration for part in parts])
        return np.where(np.isinf(values), np.float32(np.nan), values)

    def of_take(self, take: Analysis) -> np.ndarray:
        return feature_set(self.features).module.compute(take)

    def contours(self, analysis: Analysis) -> dict[str, np.ndarray]:
        entry = feature_set(self.features)
        if not hasattr(entry.module, "contours"):
            raise UsageError(f"The set {self.features} has no frame-level contours.")
        longest = self.longest(analysis)
        return cast(
            dict[str, np.ndarray], entry.module.contours(*((longest, self) if entry.windowed else (longest,)))
        )

    def prepared(self, analysis: Analysis) -> list[Analysis]:
        """The audio as the set is given it, take by take, with the analyses that the set has made of it."""
        entry = feature_set(self.features)
        if self.takes and entry.task == "vowel":
            require_vowel(analysis.of(voice_of), speech_too=not entry.of_vowel)
        if entry.in_graph:
            return [analysis]
        # Version 1 of dysphonia followed a subharmonic where the voice had a strong one.
        with_pitch = self.version > 1
        cutting = preparation.Cutting(self.trim, self.takes, self.least_voiced_share, self.window_s)
        return analysis.of(
            preparation.prepared, cutting, self.rate, self.levelled, self.window_samples, with_pitch
        )

    def longest(self, analysis: Analysis) -> Analysis:
        parts = self.prepared(analysis)
        return parts[int(np.diff(analysis.of(voice_of).takes).argmax()) if len(parts) > 1 else 0]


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
    return min(MAX_WINDOW_S, max(SHORTEST_S, math.floor(100 * _low_end(durations) + 1e-6) / 100))


def common_bandwidth(bandwidths_hz: Sequence[float]) -> float:
    return _low_end(bandwidths_hz)


def _low_end(values: Sequence[float]) -> float:
    return sorted(values)[int(SHORTFALL_SHARE * len(values))]


def _combined(each_take: np.ndarray, seconds: Sequence[float]) -> np.ndarray:
    """The mean over the takes that have a value, each counting by its length."""
    weights = np.array(seconds)[:, np.newaxis] * np.isfinite(each_take)
    with np.errstate(invalid="ignore"):
        return ((np.nan_to_num(each_take) * weights).sum(axis=0) / weights.sum(axis=0)).astype(np.float32)
