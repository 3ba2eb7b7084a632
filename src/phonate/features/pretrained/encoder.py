"""A pretrained encoder's hidden states over short windows of the voice, summarised for each recording."""

import math
from collections.abc import Sequence
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np

from phonate.audio.signal import Audio
from phonate.features.pretrained.weights import Weights, pinned_weights

if TYPE_CHECKING:
    from phonate.features.recipe import Recipe

RATE_HZ = 16_000
# Windows of one length need no padding in a batch, and keep the length of a take out of the values.
WINDOW_SAMPLES = 24_000
_RMS = 0.05  # Whisper hears the level, which says more about the phone than the voice
_LEAST_DEVIATION = 1e-4


def names(recipe: "Recipe") -> tuple[str, ...]:
    return _names(*_weights(recipe).shape)


def windows(takes: Sequence[Audio]) -> np.ndarray:
    """Shape (windows, samples), spread evenly over each take. A take shorter than one is repeated."""
    found = []
    for take in takes:
        samples = take.resampled(RATE_HZ).samples
        samples = np.resize(samples * (_RMS / (samples.std() or 1)), max(len(samples), WINDOW_SAMPLES))
        starts = np.linspace(0, len(samples) - WINDOW_SAMPLES, math.ceil(len(samples) / WINDOW_SAMPLES))
        found += [samples[start : start + WINDOW_SAMPLES] for start in starts.astype(int)]
    return np.array(found, np.float32)


def encoded(recordings: Sequence[np.ndarray], recipe: "Recipe") -> list[np.ndarray]:
    """From each recording's `windows`: every unit's mean over the frames, and the log of its deviation in a window."""
    # Imported by name, since only a model that needs torch may load it.
    network = import_module("phonate.features.pretrained.network").load(_weights(recipe))
    moments = network.moments(np.concatenate(recordings))
    each = np.split(moments, np.cumsum([len(one) for one in recordings])[:-1])
    return [
        np.r_[means.ravel(), np.log(np.sqrt(variances.ravel()) + _LEAST_DEVIATION)].astype(np.float32)
        for means, variances in (one.mean(axis=0) for one in each)
    ]


def _weights(recipe: "Recipe") -> Weights:
    return _located(recipe.features.partition(":")[2], str(recipe.weights))


_located = lru_cache(maxsize=4)(pinned_weights)


@lru_cache(maxsize=4)
def _names(layers: int, width: int) -> tuple[str, ...]:
    return tuple(
        f"encoder_layer{layer}_unit{unit}_{summary}"
        for summary in ("mean", "log_sd")
        for layer in range(layers)
        for unit in range(width)
    )
