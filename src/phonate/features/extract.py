"""Features of one recording, by name."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from phonate.audio.decode import AudioSource, load_audio
from phonate.audio.signal import Audio
from phonate.features.analysis import Analysis
from phonate.features.recipe import Recipe, feature_names


def extract(
    audio: AudioSource, features: str | Sequence[str], *, trim: str | None = None, rate: int | None = None
) -> pd.Series:
    """The values of one or more feature sets, indexed by feature name.

    `trim` is "ends", "sohn" or "none"; by default "ends", but "none" for the sets of fixed length.
    Values depend on the sample rate: to compare recordings of different rates, give one `rate` in Hz.

    >>> tone = Audio(0.1 * np.sin(np.arange(16000) / 10), 16000)
    >>> extract(tone, "mfcc").shape
    (1300,)
    """
    analysis = Analysis(load_audio(audio))
    sets = [features] if isinstance(features, str) else features
    recipes = [_recipe(analysis.audio, name, trim, rate) for name in sets]
    values = np.concatenate([recipe.compute(analysis) for recipe in recipes], dtype=np.float64)
    return pd.Series(values, index=_index(tuple(recipes)).copy())


def contours(
    audio: AudioSource, features: str, *, trim: str | None = None, rate: int | None = None
) -> pd.DataFrame:
    """A set's frame-level values, one row every 10 ms, indexed by seconds from the start of the kept audio."""
    analysis = Analysis(load_audio(audio))
    recipe = _recipe(analysis.audio, features, trim, rate)
    table = pd.DataFrame(recipe.contours(analysis))
    return table.set_axis(pd.Index(np.round(table.index * recipe.stride_s, 3), name="time_s"))


def _recipe(audio: Audio, features: str, trim: str | None, rate: int | None) -> Recipe:
    return Recipe.plan(features, rate=rate or audio.rate, durations=[audio.duration], trim=trim)


@lru_cache(maxsize=8)
def _index(recipes: tuple[Recipe, ...]) -> pd.Index:
    return pd.Index(feature_names(recipes))
