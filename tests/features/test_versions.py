"""The cache and stored models trust a set's version, so its values must not change while that stays the same."""

import numpy as np
import pytest

import phonate
from phonate.features.sets import FEATURE_SETS
from tests.test_stored import FORMAT_1

# The mean of the first voice's squashed values, weighted by position. A new version gets a new line.
SUMMARIES = {
    ("mfcc", 1): 6.37262,
    ("gemaps", 1): 4.99908,
    ("egemaps", 1): 6.31102,
    ("avec2013", 1): 4.01359,
    ("dysphonia", 2): 7.66346,
    ("pitch-swings", 1): 7.19337,
    ("sound-swings", 1): 4.60401,
    ("waveform-image", 1): 0.236585,
    ("samples", 1): 0.105074,
    ("timbre", 2): 4.87742,
}


def summary(name):
    values = np.arcsinh(phonate.extract(FORMAT_1 / "voice1.flac", name).fillna(0).to_numpy())
    return float(np.mean(np.abs(values) * (1 + np.arange(len(values)) % 7)))


@pytest.mark.parametrize(("name", "version"), SUMMARIES)
def test_a_version_of_a_set_keeps_its_values(name, version):
    assert FEATURE_SETS[name].version == version
    assert summary(name) == pytest.approx(SUMMARIES[name, version], rel=1e-3)
