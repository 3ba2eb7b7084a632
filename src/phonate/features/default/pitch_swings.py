"""The pitch of a held vowel, its spread and its swings. A room changes these least."""

import numpy as np

from phonate.features.analysis import Analysis
from phonate.features.preparation import voice_of
from phonate.graph.names import FEATURES, SUMMARIES

NAMES = FEATURES[: len(SUMMARIES)]


def compute(analysis: Analysis) -> np.ndarray:
    return analysis.of(voice_of).features[: len(NAMES)]
