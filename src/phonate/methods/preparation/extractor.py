"""Feature extraction as a scikit-learn step."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Literal, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from phonate.audio.decode import load_audio
from phonate.core.errors import AudioError, UsageError
from phonate.core.progress import log
from phonate.features.analysis import Analysis
from phonate.features.recipe import Recipe, common_rate, feature_names

T = TypeVar("T")


class FeatureExtractor(TransformerMixin, BaseEstimator):
    """Recordings (paths, bytes, open files or `Audio`) in, a float32 matrix of shape (recordings, features) out.

    `fit` learns the common sample rate, unless `rate` is given, and the window of the fixed-length sets.
    An unusable recording gives a row of NaN and a warning that names it, so that one bad file does not fail
    every fold. `AudioError` is raised if no recording is usable, or for the first one with `on_error="raise"`.
    """

    def __init__(
        self,
        features: str | Sequence[str] = "egemaps",
        trim: str | None = None,
        rate: int | None = None,
        on_error: Literal["nan", "raise"] = "nan",
    ) -> None:
        self.features = features
        self.trim = trim
        self.rate = rate
        self.on_error = on_error

    def fit(self, X: Any, y: object = None) -> Self:
        if self.on_error not in ("nan", "raise"):
            raise UsageError(f'on_error must be "nan" or "raise", not {self.on_error!r}.')
        lengths = [one for one in self._each(X, _length) if not isinstance(one, AudioError)]
        rates, durations = zip(*lengths, strict=True)
        sets = [self.features] if isinstance(self.features, str) else self.features
        rate = self.rate or common_rate(rates)
        self.recipes_ = [Recipe.plan(name, rate=rate, durations=durations, trim=self.trim) for name in sets]
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        rows = self._each(X, self._row)
        matrix = np.full((len(rows), len(feature_names(self.recipes_))), np.nan, np.float32)
        for position, row in enumerate(rows):
            if isinstance(row, AudioError):
                log.warning(f"{row} Its features are NaN.")
            else:
                matrix[position] = row
        return matrix

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(feature_names(self.recipes_), object)

    def _row(self, source: Any) -> np.ndarray:
        analysis = Analysis(load_audio(source))
        return np.concatenate([recipe.compute(analysis) for recipe in self.recipes_])

    def _each(self, X: Any, read: Callable[[Any], T]) -> list[T | AudioError]:
        """What `read` makes of each recording, or an error that names it."""
        sources = np.asarray(X, object)
        if not sources.size or sources.shape[1:] not in ((), (1,)):
            raise UsageError("Give a list, or one column, of recordings: paths, bytes or phonate.Audio.")
        results: list[T | AudioError] = []
        for position, source in enumerate(sources.ravel()):
            try:
                results.append(read(source))
            except AudioError as error:
                name = source if isinstance(source, str | os.PathLike) else f"Recording {position}"
                named = AudioError(error.reason, f"{name}: {error}")
                if self.on_error == "raise":
                    raise named from error
                results.append(named)
        errors = [one for one in results if isinstance(one, AudioError)]
        if len(errors) == len(results):
            raise errors[0]
        return results

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _length(source: Any) -> tuple[int, float]:
    audio = load_audio(source)
    return audio.rate, audio.duration
