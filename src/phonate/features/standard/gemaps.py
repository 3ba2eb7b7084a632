"""GeMAPS v01b: the 62 values of the Geneva Minimalistic Acoustic Parameter Set, a subset of eGeMAPS."""

import numpy as np

from phonate.features.analysis import Analysis
from phonate.features.standard import egemaps
from phonate.features.standard.names.gemaps import EXTENDED_ONLY, POSITIONS
from phonate.features.standard.names.gemaps import NAMES as NAMES


def compute(analysis: Analysis) -> np.ndarray:
    """The values in the order of NAMES. Raises `AudioError` if the recording is too short."""
    return egemaps.compute(analysis)[POSITIONS]


def contours(analysis: Analysis) -> dict[str, np.ndarray]:
    """The 18 smoothed contours, a value every 10 ms. The last few frames have no pitch, and are NaN there."""
    extended = egemaps.contours(analysis)
    return {name: values for name, values in extended.items() if not name.startswith(EXTENDED_ONLY)}
