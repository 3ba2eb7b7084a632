"""Feature extraction as a scikit-learn step."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from joblib.parallel import get_active_backend
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from phonate.core.errors import AudioError, UsageError
from phonate.core.parallel import Workers
from phonate.core.progress import log
from phonate.features.batch import Batch
from phonate.features.cache import JobResult
from phonate.features.jobs import Extract, Job, Probe, Recording, attempt
from phonate.features.recipe import Recipe, common_rate, feature_names


class FeatureExtractor(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from recordings to features. It applies no quality gate.

    `fit` takes a list or one column of recordings, and learns their common sample rate and the window of any set of
    fixed length. `transform` gives a float32 matrix with shape (recordings, features), and `get_feature_names_out`
    names its columns.

    Parameters
    ----------
    features : str or list of str
        The names of feature sets, such as "egemaps" or "dysphonia". `phonate methods` lists them.
    trim : {"take", "ends", "sohn", "none"}
        Which stretch of the recording is measured. Each set has its own default.
    rate : int
        The sample rate to analyse at, in Hz. By default one is chosen that suits the recordings.
    on_error : {"nan", "raise"}
        With "nan", a recording that gives no features becomes a row of NaN, and a warning names it, so that one bad
        file does not fail every fold. A prediction for such a row means nothing, so use "raise" when you score new
        recordings. If no recording is usable, `AudioError` is raised either way.
    jobs : int
        The number of worker processes; by default one for each core.
    cache : bool
        Whether to read and write the feature cache.

    Examples
    --------
    >>> phonate.FeatureExtractor("dysphonia").fit_transform(["aaah.wav", "eee.wav"]).shape
    (2, 38)
    """

    def __init__(
        self,
        features: str | Sequence[str] = "egemaps",
        trim: str | None = None,
        rate: int | None = None,
        on_error: Literal["nan", "raise"] = "nan",
        jobs: int | None = None,
        cache: bool = True,
    ) -> None:
        self.features = features
        self.trim = trim
        self.rate = rate
        self.on_error = on_error
        self.jobs = jobs
        self.cache = cache

    def fit(self, X: Any, y: object = None) -> Self:
        if self.on_error not in ("nan", "raise"):
            raise UsageError(f'on_error must be "nan" or "raise", not {self.on_error!r}.')
        probed = [one[0].facts for one in self._each(X, [Probe()], "Opening") if isinstance(one, list)]
        rates = [facts["rate"] for facts in probed if facts]
        durations = [facts["duration_s"] for facts in probed if facts]
        sets = [self.features] if isinstance(self.features, str) else self.features
        rate = self.rate or common_rate(rates)
        self.recipes_ = [Recipe.plan(name, rate=rate, durations=durations, trim=self.trim) for name in sets]
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        rows = self._each(X, [Extract(recipe) for recipe in self.recipes_], "Measuring")
        matrix = np.full((len(rows), len(feature_names(self.recipes_))), np.nan, np.float32)
        for position, row in enumerate(rows):
            if isinstance(row, AudioError):
                log.warning(f"{row} Its features are NaN.")
            else:
                matrix[position] = np.concatenate([np.asarray(part.values) for part in row])
        return matrix

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(feature_names(self.recipes_), object)

    def _each(self, X: Any, jobs: Sequence[Job], description: str) -> list[list[JobResult] | AudioError]:
        """What the jobs make of each recording, or an error that names it."""
        sources = np.asarray(X, object)
        if not sources.size or sources.shape[1:] not in ((), (1,)):
            raise UsageError("Give a list, or one column, of recordings: paths, bytes or phonate.Audio.")
        # A search that already runs its folds side by side leaves each of them one core.
        batch = Batch(Workers(1 if get_active_backend()[0].nesting_level else self.jobs), self.cache)
        paths = [Path(source) for source in sources.flat if _is_path(source)]
        from_files = iter(list(batch.run(paths, jobs, description)))
        results: list[list[JobResult] | AudioError] = []
        for position, source in enumerate(sources.flat):
            if _is_path(source):
                name, found = os.fspath(source), next(from_files)
            else:
                name, recording = f"Recording {position}", Recording(source)
                found = [attempt(job, recording) for job in jobs]
            problems = [AudioError(one.reason, f"{name}: {one.message}") for one in found if one.reason]
            if problems and self.on_error == "raise":
                raise problems[0]
            results.append(problems[0] if problems else found)
        errors = [one for one in results if isinstance(one, AudioError)]
        if len(errors) == len(results):
            raise errors[0]
        return results

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)
