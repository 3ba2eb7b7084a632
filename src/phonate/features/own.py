"""A user's own function from audio to features, run as a feature set."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phonate.audio.signal import Audio
from phonate.core.errors import AudioError, UsageError
from phonate.features.analysis import Analysis
from phonate.features.jobs import Recording
from phonate.features.recipe import Recipe

FeatureFunction = Callable[[Audio], Any]

_TRIED_RECORDINGS = 5


@dataclass(frozen=True)
class FunctionRecipe(Recipe):
    """Results record it as a plain `Recipe`, by the function's name."""

    function: FeatureFunction | None = field(default=None, repr=False, compare=False)
    columns: tuple[str, ...] = ()

    def names(self) -> tuple[str, ...]:
        return self.columns

    def of_take(self, take: Analysis) -> np.ndarray:
        values = self.named_values(take)
        if set(values.index) != set(self.columns):
            raise AudioError(
                "function-failed",
                f"{self.features} gave {len(values)} values here and {len(self.columns)} for another recording, or "
                "named them differently. It must give the same features for every recording.",
            )
        return values[list(self.columns)].to_numpy(np.float32)

    def named_values(self, take: Analysis) -> pd.Series:
        assert self.function is not None
        try:
            # A copy, since other feature sets share the take and the function may change it in place.
            found = self.function(take.audio.with_samples(take.audio.samples.copy()))
            return _as_series(found)
        except Exception as error:
            raise AudioError("function-failed", f"{self.features} failed with {error!r}.") from error


def with_function(
    recipe: Recipe, function: FeatureFunction, paths: Sequence[Path], channel: int | None
) -> Recipe:
    """The features' names are those that the function gives for the first recording that it works on."""
    unnamed, errors = FunctionRecipe(**vars(recipe), function=function), []
    for path in paths[:_TRIED_RECORDINGS]:
        try:
            values = unnamed.named_values(unnamed.longest(Recording(path, channel=channel).analysis))
            return replace(unnamed, columns=tuple(values.index))
        except AudioError as error:
            errors.append(error)
    raise UsageError(
        f"{errors[0]} It is given a phonate.Audio, with `samples` and `rate`, and must return numbers: an array, "
        "a dict or a Series."
    ) from errors[0].__cause__


def _as_series(found: Any) -> pd.Series:
    if isinstance(found, pd.DataFrame) and len(found) == 1:
        found = found.iloc[0]
    if isinstance(found, Mapping | pd.Series):
        values = pd.Series(found, dtype=float).rename(str)
    elif found is None:
        raise TypeError("it returned None")
    else:
        values = pd.Series(np.asarray(found, float).ravel()).add_prefix("feature_")
    if values.empty or values.index.has_duplicates:
        raise ValueError("it returned no values, or two of one name")
    return values
