"""The clarity, level and spectral shape of a held vowel, with their spreads and their swings."""

import numpy as np

from phonate.features.analysis import Analysis
from phonate.features.preparation import voice_of
from phonate.graph.names import FEATURES, SUMMARIES

NAMES = FEATURES[len(SUMMARIES) :]


def compute(analysis: Analysis) -> np.ndarray:
    return analysis.of(voice_of).features[-len(NAMES) :]
