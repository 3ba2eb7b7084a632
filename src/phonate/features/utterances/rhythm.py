"""What a model is given of syllable repetition: the measures that do not grow with its length."""

import numpy as np

from phonate.features.analysis import Analysis
from phonate.features.utterances.shared import measurable
from phonate.graph.utterance import FEATURES

NAMES = FEATURES["syllables"]


def compute(analysis: Analysis) -> np.ndarray:
    return measurable(analysis, "syllables").features
