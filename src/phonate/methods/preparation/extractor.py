"""Feature extraction as a scikit-learn step."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from phonate.audio.decode import load_audio
from phonate.core.errors import AudioError, UsageError
from phonate.features.analysis import Analysis
from phonate.features.recipe import Recipe, common_rate, feature_names

T = TypeVar("T")


class FeatureExtractor(TransformerMixin, BaseEstimator):
    """Recordings (paths, bytes or `Audio`) in, a float32 matrix of shape (recordings, features) out.

    `fit` learns the common sample rate, unless `rate` is given, and the window of the fixed-length sets.
    An unusable recording raises `AudioError`, which says which one it is.
    """

    def __init__(
        self, features: str | Sequence[str] = "egemaps", trim: str | None = None, rate: int | None = None
    ) -> None:
        self.features = features
        self.trim = trim
        self.rate = rate

    def fit(self, X: Any, y: object = None) -> Self:
        lengths = [(audio.rate, audio.duration) for audio in _each(X, load_audio)]
        rates, durations = zip(*lengths, strict=True)
        sets = [self.features] if isinstance(self.features, str) else self.features
        rate = self.rate or common_rate(rates)
        self.recipes_ = [Recipe.plan(name, rate=rate, durations=durations, trim=self.trim) for name in sets]
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return np.array(list(_each(X, self._row)))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(feature_names(self.recipes_), object)

    def _row(self, source: Any) -> np.ndarray:
        analysis = Analysis(load_audio(source))
        return np.concatenate([recipe.compute(analysis) for recipe in self.recipes_])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _each(X: Any, read: Callable[[Any], T]) -> Iterator[T]:
    sources = np.asarray(X, object)
    if not sources.size or sources.shape[1:] not in ((), (1,)):
        raise UsageError("Give a list, or one column, of recordings: paths, bytes or phonate.Audio.")
    for position, source in enumerate(sources.ravel()):
        try:
            yield read(source)
        except AudioError as error:
            name = source if isinstance(source, str | os.PathLike) else f"Recording {position}"
            raise AudioError(error.reason, f"{name}: {error}") from error
