"""GeMAPS v01b: the 62 values of the Geneva Minimalistic Acoustic Parameter Set, a subset of eGeMAPS."""

import numpy as np

from phonate.features.analysis import Analysis
from phonate.features.standard import egemaps

_EXTENDED_ONLY = ("spectralFlux", "mfcc", "F2bandwidth", "F3bandwidth", "equivalentSoundLevel")
_POSITIONS = [i for i, name in enumerate(egemaps.NAMES) if not name.startswith(_EXTENDED_ONLY)]

NAMES: tuple[str, ...] = tuple(egemaps.NAMES[i] for i in _POSITIONS)


def compute(analysis: Analysis) -> np.ndarray:
    """The values in the order of NAMES. Raises `AudioError` if the recording is too short."""
    return egemaps.compute(analysis)[_POSITIONS]


def contours(analysis: Analysis) -> dict[str, np.ndarray]:
    """The 18 smoothed contours, a value every 10 ms. The last few frames have no pitch, and are NaN there."""
    extended = egemaps.contours(analysis)
    return {name: values for name, values in extended.items() if not name.startswith(_EXTENDED_ONLY)}
