"""The contours of eGeMAPS, the statistics of each, and the 88 names that they make."""

import functools
import re

from phonate.dsp.names import SLOPES

MFCCS = 4
FORMANTS = 3

F0 = "F0semitoneFrom27.5Hz"
BALANCE = ("alphaRatio", "hammarbergIndex", "slope0-500", "slope500-1500")
TIMBRE = ("spectralFlux", *(f"mfcc{i + 1}" for i in range(MFCCS)))
VOICE = (
    *("jitterLocal", "shimmerLocaldB", "HNRdBACF", "logRelF0-H1-H2", "logRelF0-H1-A3"),
    *(f"F{n + 1}{part}" for n in range(FORMANTS) for part in ("frequency", "bandwidth", "amplitudeLogRelF0")),
)
_SPREAD = ("amean", "stddevNorm")
_DETAIL = (*_SPREAD, "percentile20.0", "percentile50.0", "percentile80.0", "pctlrange0-2", *SLOPES)


@functools.cache
def gated(contour: str, gate: str) -> str:
    """The name of a contour limited to voiced (V) or unvoiced (UV) frames. A band's edges come last."""
    return re.sub(r"(\d+-\d+)?$", rf"{gate}\1", contour, count=1)


_LAYOUT = (
    ((f"{F0}_sma3nz", "loudness_sma3"), _DETAIL),
    ([f"{name}_sma3" for name in TIMBRE], _SPREAD),
    ([f"{name}_sma3nz" for name in VOICE], _SPREAD),
    ([f"{gated(name, 'V')}_sma3nz" for name in (*BALANCE, *TIMBRE)], _SPREAD),
    ([f"{gated(name, 'UV')}_sma3nz" for name in (*BALANCE, "spectralFlux")], ("amean",)),
)
STATISTICS = [
    (contour, functional) for names, wanted in _LAYOUT for contour in names for functional in wanted
]

NAMES: tuple[str, ...] = (
    *(f"{contour}_{functional}" for contour, functional in STATISTICS),
    "loudnessPeaksPerSec",
    "VoicedSegmentsPerSec",
    "MeanVoicedSegmentLengthSec",
    "StddevVoicedSegmentLengthSec",
    "MeanUnvoicedSegmentLength",
    "StddevUnvoicedSegmentLength",
    "equivalentSoundLevel_dBp",
)
