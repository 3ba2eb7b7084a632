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
    """Compute one or more feature sets for one recording. The quality gate is not applied.

    Parameters
    ----------
    audio : recording
        A path, a file's bytes, an open binary file or an `Audio`.
    features : str or list of str
        The names of feature sets, such as "egemaps" or "dysphonia". `phonate methods` lists them.
    trim : {"take", "ends", "sohn", "none"}
        Which stretch of the recording is measured. Each set has its own default.
    rate : int
        The sample rate to analyse at, in Hz; by default the recording's own. Values depend on it, so give the same
        rate for all recordings that you will compare.

    Returns
    -------
    pandas.Series
        The values by feature name. With several sets, each name starts with its set's.

    Raises
    ------
    AudioError
        If the recording cannot be read, or holds nothing to measure.

    Examples
    --------
    >>> phonate.extract("aaah.wav", "egemaps").shape
    (88,)
    """
    analysis = Analysis(load_audio(audio))
    sets = [features] if isinstance(features, str) else features
    recipes = [_recipe(analysis.audio, name, trim, rate) for name in sets]
    values = np.concatenate([recipe.compute(analysis) for recipe in recipes], dtype=np.float64)
    return pd.Series(values, index=_index(tuple(recipes)).copy())


def contours(
    audio: AudioSource, features: str, *, trim: str | None = None, rate: int | None = None
) -> pd.DataFrame:
    """Compute a feature set's values from moment to moment, before they are summarised.

    Parameters
    ----------
    audio : recording
        A path, a file's bytes, an open binary file or an `Audio`.
    features : str
        The name of one feature set, such as "dysphonia" or "egemaps".
    trim : {"take", "ends", "sohn", "none"}
        Which stretch of the recording is measured. Each set has its own default.
    rate : int
        The sample rate to analyse at, in Hz; by default the recording's own.

    Returns
    -------
    pandas.DataFrame
        One row for every 10 ms, indexed by seconds from the start of the kept audio.

    Examples
    --------
    >>> pitch_hz = phonate.contours("aaah.wav", "dysphonia")["f0_hz"]
    >>> pitch_hz.index[:3].tolist()
    [0.0, 0.01, 0.02]
    """
    analysis = Analysis(load_audio(audio))
    recipe = _recipe(analysis.audio, features, trim, rate)
    table = pd.DataFrame(recipe.contours(analysis))
    return table.set_axis(pd.Index(np.round(table.index * recipe.stride_s, 3), name="time_s"))


def _recipe(audio: Audio, features: str, trim: str | None, rate: int | None) -> Recipe:
    return Recipe.plan(features, rate=rate or audio.rate, durations=[audio.duration], trim=trim)


@lru_cache(maxsize=8)
def _index(recipes: tuple[Recipe, ...]) -> pd.Index:
    return pd.Index(feature_names(recipes))
