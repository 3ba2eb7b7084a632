"""The clinical measures of syllable repetition. `glossary` defines them."""

import numpy as np

from phonate.features.analysis import Analysis
from phonate.features.utterances.shared import measurable
from phonate.graph.utterance import MEASURES

NAMES = MEASURES["syllables"]


def compute(analysis: Analysis) -> np.ndarray:
    return measurable(analysis, "syllables").measures
