"""What a model is given of speech: the measures that do not grow with its length."""

import numpy as np

from phonate.features.analysis import Analysis
from phonate.features.utterances.shared import measurable
from phonate.graph.utterance import FEATURES

NAMES = FEATURES["speech"]


def compute(analysis: Analysis) -> np.ndarray:
    return measurable(analysis, "speech").features
