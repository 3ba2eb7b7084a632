"""Users' own methods: any scikit-learn estimator, on any feature sets or on a function of the audio."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias, cast

from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.features.own import FeatureFunction
from phonate.features.pretrained.weights import shared_name
from phonate.features.sets import ENCODER, FUNCTION, feature_set
from phonate.methods import auto
from phonate.methods.catalogue import CATALOGUE, find_method
from phonate.methods.classifiers.own import Own, OwnEstimator, parts_of
from phonate.methods.inputs import TABLE
from phonate.methods.method import Method
from phonate.methods.preparation.extractor import FeatureExtractor


@dataclass(frozen=True)
class OwnMethod:
    """A method of your own, for `run_study`.

    Parameters
    ----------
    estimator : scikit-learn estimator
        An unfitted classifier or pipeline, or a regressor for a score; by default, that of `auto` for tables.
    features : str, list of str or function
        The names of feature sets, or a function from the `Audio` of one take to an array, a dict or a Series. By
        default they are a table's predictors, or the features of `auto`.
    name : str
        What the results call the method.

    Examples
    --------
    >>> from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    >>> method = phonate.OwnMethod(LinearDiscriminantAnalysis(), features="pitch-swings", name="lda")
    >>> phonate.run_study(cohort, method, folds=2, repeats=1)
    Study(lda; 24 people)
    """

    estimator: BaseEstimator | None = None
    features: str | Sequence[str] | FeatureFunction | None = None
    name: str | None = None


Choice: TypeAlias = str | OwnMethod | BaseEstimator | FeatureFunction


def methods_of(choices: Choice | Sequence[Choice], *, has_audio: bool) -> list[Method]:
    """A name given twice is one method. Two of the user's own that would share a name are numbered."""
    is_several = isinstance(choices, Iterable) and not isinstance(choices, str | BaseEstimator)
    found: dict[str, Method] = {}
    for choice in cast(Sequence[Choice], choices if is_several else [choices]):
        if isinstance(choice, str):
            method = find_method(choice, has_audio=has_audio)
        else:
            method = _method(_as_own(choice), has_audio, taken=found)
        found[method.name] = method
    return list(found.values())


def with_column_names(method: Method, names: Sequence[str]) -> Method:
    """A user's pipeline may pick columns by name, and those are known only once the recordings are measured."""
    if not method.is_own:
        return method
    steps = [
        type(step)(step.estimator, list(names)) if isinstance(step, Own) else step for step in method.steps()
    ]
    return replace(method, steps=lambda: [clone(step) for step in steps])


def _as_own(choice: Any) -> OwnMethod:
    if isinstance(choice, OwnMethod):
        return choice
    if callable(choice) and not hasattr(choice, "fit"):
        return OwnMethod(features=choice)
    _require_estimator(choice)
    return OwnMethod(choice)


def _method(own: OwnMethod, has_audio: bool, taken: Iterable[str]) -> Method:
    estimator, features = _without_extractor(own)
    if features is not None and not has_audio:
        raise UsageError(
            "This cohort has ready features and no recordings, so a method takes only an estimator."
        )
    function = features if callable(features) else None
    title = getattr(function, "__name__", type(function).__name__).strip("<>") if function else None
    name = _free_name(own.name, title or ("own" if estimator is None else _last_name(estimator)), taken)
    sets = (FUNCTION + name,) if function else _sets(features, has_audio)
    measured = f"the analyst’s function {title}" if function else " and ".join(map(_shown, sets))
    if estimator is None:
        steps, how = auto.FOR_TABLES.steps, "a blend of logistic regression and boosted trees"
    else:
        steps, how = lambda: [OwnEstimator(estimator)], f"the analyst’s own {_described(estimator)}"
    return Method(name, sets, steps, f"{how}, on {measured}", function=function, is_own=True)


def _without_extractor(own: OwnMethod) -> tuple[Any, Any]:
    """The study measures the recordings itself, once and after its gate, where a pipeline would in every fit."""
    estimator, features = own.estimator, own.features
    if estimator is None:
        return None, features
    _require_estimator(estimator)
    if isinstance(estimator, Pipeline) and isinstance(first := estimator[0], FeatureExtractor):
        if features is not None or first.trim or first.rate:
            raise UsageError(
                "In a study, a FeatureExtractor gives only the names of the feature sets. Name no other features, "
                f"and give {argument('trim')} and {argument('rate')} to the study."
            )
        return estimator[1:], first.features
    return estimator, features


def _require_estimator(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise UsageError(f"Give an instance, {estimator.__name__}(), and not the class.")
    answers = any(hasattr(estimator, name) for name in ("decision_function", "predict_proba", "predict"))
    if not (answers and hasattr(estimator, "fit") and hasattr(estimator, "get_params")):
        raise UsageError(
            "A method is a name from `phonate methods`, a scikit-learn estimator or a pipeline that ends in one, "
            f"a function from audio to features, or an OwnMethod. This {type(estimator).__name__} is none of them."
        )
    if any(isinstance(part, FrozenEstimator) for part in parts_of(estimator)):
        raise UsageError(
            "A FrozenEstimator is not fitted again in each fold, so it may have learnt from the people who test it. "
            "Give the estimator unfrozen."
        )


def _sets(features: Any, has_audio: bool) -> tuple[str, ...]:
    if features is None:
        return auto.FOR_RECORDINGS.features if has_audio else (TABLE,)
    names = [features] if isinstance(features, str) else list(features)
    if not (names and all(isinstance(name, str) for name in names)):
        raise UsageError("A method's features are the names of feature sets, or one function.")
    return tuple(dict.fromkeys(feature_set(name).name for name in names))


def _free_name(given: str | None, stem: str, taken: Iterable[str]) -> str:
    used = {*taken, *CATALOGUE}
    if given is not None:
        if given in used or "+" in given or not given.strip():
            raise UsageError(
                f"A method's name must be one that no other has, without +. Choose another than {given!r}."
            )
        return given
    return next(
        name for name in (stem, *(f"{stem}-{n}" for n in range(2, len(used) + 3))) if name not in used
    )


def _last_name(estimator: Any) -> str:
    return _last_name(estimator[-1]) if isinstance(estimator, Pipeline) else type(estimator).__name__


def _described(estimator: Any) -> str:
    """By its classes alone: a setting could hold a path or participants' values, and the report is shared."""
    if isinstance(estimator, Pipeline):
        return ", then ".join(
            _described(step) for _, step in estimator.steps if step not in (None, "passthrough")
        )
    inner = getattr(estimator, "estimator", None)
    return type(estimator).__name__ + (f" of {_described(inner)}" if inner is not None else "")


def _shown(features: str) -> str:
    if features.startswith(ENCODER):
        return ENCODER + shared_name(features.removeprefix(ENCODER))
    return "ready features" if features == TABLE else features
