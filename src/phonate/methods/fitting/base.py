"""What phonate's estimators share: fitting by person, and margins."""

from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from phonate.core.statistics import person_weights
from phonate.methods.inputs import Blocks

Estimator = TypeVar("Estimator", bound=BaseEstimator)

FLOATS = (np.float64, np.float32)


class AllowsNaN(BaseEstimator):
    """A step that takes NaN for a value that could not be measured."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class PersonEstimator(BaseEstimator):
    """What classifiers and regressors share: they learn from rows whose people are known."""

    _allows_nan = False

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` names each row's person; by default every row is a different one."""
        self._fit(*self._validated(X, y, groups))
        return self

    def _validated(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        raise NotImplementedError

    def _fit(self, X: np.ndarray, targets: np.ndarray, people: np.ndarray, /) -> None:
        raise NotImplementedError

    def _margins(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    @property
    def _finiteness(self) -> bool | str:
        return "allow-nan" if self._allows_nan else True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._allows_nan
        return tags


class BinaryClassifier(ClassifierMixin, PersonEstimator):
    """A classifier of two classes whose margin is positive for the second.

    Subclasses learn in `_fit`, from labels of 0 and 1 and each row's person, and score in `_margins`.
    """

    def _validated(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        values, targets = validate_data(self, X, y, dtype=FLOATS, ensure_all_finite=self._finiteness)
        check_classification_targets(targets)
        self.classes_, labels = np.unique(targets, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported, but y has {len(self.classes_)} class(es)."
            )
        return values, labels, people_of(groups, len(labels))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self._margins(
            validate_data(self, X, dtype=FLOATS, ensure_all_finite=self._finiteness, reset=False)
        )

    def predict(self, X: ArrayLike) -> np.ndarray:
        flagged = self.decision_function(X) > 0
        return self.classes_[flagged.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def people_of(groups: ArrayLike | None, rows: int) -> np.ndarray:
    """Each row's person. Without `groups`, every row is a different one."""
    return np.arange(rows) if groups is None else np.asarray(groups)


def fit_by_person(
    estimator: Estimator,
    X: np.ndarray,
    labels: np.ndarray,
    people: np.ndarray,
    fitting_only: Blocks | None = None,
) -> Estimator:
    """Fit any estimator, telling each step who is who if it can take that, as groups or as weights.

    A step whose `fit` has the parameter `fitting_only` gets those blocks, untouched by the steps before it.
    """

    def arguments(step: BaseEstimator) -> dict[str, Any]:
        return _person_arguments(step, people) | fitting_arguments(step, fitting_only)

    if not isinstance(estimator, Pipeline):
        return estimator.fit(X, labels, **arguments(estimator))
    by_step = {
        f"{name}__{key}": value for name, step in estimator.steps for key, value in arguments(step).items()
    }
    return estimator.fit(X, labels, **by_step)


def fitting_arguments(step: BaseEstimator, fitting_only: Blocks | None) -> dict[str, Blocks]:
    return {"fitting_only": fitting_only} if fitting_only and has_fit_parameter(step, "fitting_only") else {}


def margins(estimator: BaseEstimator, X: np.ndarray) -> np.ndarray:
    """A score that is positive where a fitted classifier would answer with the second class.

    A regressor's margins are its predictions.
    """
    if is_regressor(estimator):
        return np.asarray(estimator.predict(X), np.float64)
    if hasattr(estimator, "decision_function"):
        return np.asarray(estimator.decision_function(X), np.float64)
    return np.asarray(estimator.predict_proba(X)[:, 1] - 0.5)


def seeded(estimator: Estimator, seed: int) -> Estimator:
    return set_throughout(estimator, "random_state", seed)


def set_throughout(estimator: Estimator, parameter: str, value: object) -> Estimator:
    """Set a parameter in every step that has it."""
    names = [name for name in estimator.get_params() if name.rpartition("__")[2] == parameter]
    return estimator.set_params(**dict.fromkeys(names, value))


def _person_arguments(step: BaseEstimator, people: np.ndarray) -> dict[str, Any]:
    if has_fit_parameter(step, "groups"):
        return {"groups": people}
    if has_fit_parameter(step, "sample_weight"):
        weights = person_weights(people)
        return {"sample_weight": weights} if weights.min() < 1 else {}
    return {}
