"""The default features of a recording as they would have come out in other rooms and through other microphones."""

from __future__ import annotations  # so that screening does not load numpy.random

import zlib

import numpy as np

from phonate.audio import utterances
from phonate.audio.gate import graph_band
from phonate.audio.signal import Audio
from phonate.audio.surroundings import in_room, through_microphone, with_noise
from phonate.graph.limits import FRAME_RATE_HZ, RATE_HZ
from phonate.graph.run import voice_features

# The direct sound over the echo in each copy: from a phone at the mouth to one at arm's length.
DIRECT_DB = (16.0, 11.0, 7.0, 3.0, -1.0)


def features_of_copies(audio: Audio, task: str = "vowel") -> np.ndarray:
    """Shape (copies, features). A recording always gets the same rooms, and no two get the same."""
    narrow = audio.resampled(RATE_HZ)
    random = np.random.default_rng(zlib.crc32(narrow.samples.data))
    copies = (copy_of(narrow, random, direct_db) for direct_db in DIRECT_DB)
    if task == "vowel":
        return np.array([voice_features(graph_band(one)) for one in copies])
    return np.array([utterances.analyse(task, one).features for one in copies])


def copy_of(audio: Audio, random: np.random.Generator, direct_db: float) -> Audio:
    copy = audio.with_samples(audio.samples[random.integers(RATE_HZ // FRAME_RATE_HZ) :])
    copy = in_room(copy, random, rt60_s=random.uniform(0.2, 0.8), direct_db=direct_db + random.uniform(-2, 2))
    copy = through_microphone(copy, random, ripple_db=2, cutoff_hz=random.uniform(50, 250))
    return with_noise(copy, random, below_db=random.uniform(25, 50))
