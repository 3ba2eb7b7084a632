"""ONNX forms of a user's estimator and of the scikit-learn steps that it most often has. None holds a training row."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, svm
from sklearn.base import is_classifier, is_regressor
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from phonate.methods.classifiers.own import Own
from phonate.methods.export.graph import Graph
from phonate.methods.export.operations import NoOnnxForm, affine, columns, emit, filled, sum_of_trees

_LINEAR_MODELS = (
    linear_model.LogisticRegression,
    linear_model.RidgeClassifier,
    linear_model.RidgeClassifierCV,
    linear_model.SGDClassifier,
    LinearDiscriminantAnalysis,
    svm.LinearSVC,
    svm.SVC,
    linear_model.LinearRegression,
    linear_model.Ridge,
    linear_model.RidgeCV,
    linear_model.ElasticNet,  # and Lasso, which is one
    linear_model.ElasticNetCV,
    linear_model.LassoCV,
    linear_model.BayesianRidge,
    linear_model.HuberRegressor,
    linear_model.SGDRegressor,
    svm.LinearSVR,
    svm.SVR,
)
_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesRegressor,
)


@emit.register
def _own(estimator: Own, graph: Graph, x: str) -> str:
    found = emit(
        estimator.estimator_, graph, x if estimator.fill_ is None else filled(graph, x, estimator.fill_)
    )
    last = _last_step(estimator.estimator_)
    if is_classifier(estimator):
        return graph.add("Sub", found, 0.5) if is_regressor(last) else found
    # The margins for groups are the chances, where the classifier gives them.
    gives_log_chances = isinstance(last, linear_model.LogisticRegression | LinearDiscriminantAnalysis)
    return graph.add("Softmax", found, axis=1) if gives_log_chances else found


def _last_step(estimator: Any) -> Any:
    if isinstance(estimator, Pipeline):
        return _last_step(estimator[-1])
    return _last_step(estimator.best_estimator_) if hasattr(estimator, "best_estimator_") else estimator


@emit.register
def _pipeline(estimator: Pipeline, graph: Graph, x: str) -> str:
    for _, step in estimator.steps:
        x = x if step in (None, "passthrough") else emit(step, graph, x)
    return x


@emit.register
def _selector(estimator: SelectorMixin, graph: Graph, x: str) -> str:
    return columns(graph, x, estimator.get_support(indices=True))


@emit.register
def _search(estimator: GridSearchCV | RandomizedSearchCV, graph: Graph, x: str) -> str:
    return emit(estimator.best_estimator_, graph, x)


@emit.register
def _imputer(estimator: SimpleImputer, graph: Graph, x: str) -> str:
    if estimator.add_indicator or not pd.isna(estimator.missing_values):
        raise NoOnnxForm("this kind of SimpleImputer")
    fill = estimator.statistics_.astype(np.float64)
    return columns(graph, filled(graph, x, fill), np.flatnonzero(~np.isnan(fill)))


@emit.register
def _standard(estimator: StandardScaler, graph: Graph, x: str) -> str:
    return _scaled(graph, x, estimator.mean_ if estimator.with_mean else None, estimator.scale_)


@emit.register
def _robust(estimator: RobustScaler, graph: Graph, x: str) -> str:
    return _scaled(graph, x, estimator.center_, estimator.scale_)


@emit.register
def _range(estimator: MinMaxScaler | MaxAbsScaler, graph: Graph, x: str) -> str:
    if getattr(estimator, "clip", False):
        raise NoOnnxForm("a scaler that clips")
    if isinstance(estimator, MaxAbsScaler):
        return _scaled(graph, x, None, estimator.scale_)
    return graph.add("Add", graph.add("Mul", x, estimator.scale_), estimator.min_)


@emit.register
def _components(estimator: PCA, graph: Graph, x: str) -> str:
    if (
        estimator.n_samples_ <= estimator.n_features_in_
        and estimator.explained_variance_ratio_.sum() > 1 - 1e-6
    ):
        raise NoOnnxForm("a PCA that spans the training rows exactly, since it would show who took part")
    weights = estimator.components_.T / (np.sqrt(estimator.explained_variance_) if estimator.whiten else 1)
    return affine(graph, x, weights, -estimator.mean_ @ weights)


def _linear(estimator: Any, graph: Graph, x: str) -> str:
    if getattr(estimator, "kernel", "linear") != "linear":
        raise NoOnnxForm(f"an {type(estimator).__name__} with a kernel")
    return affine(graph, x, np.atleast_2d(estimator.coef_).T, estimator.intercept_)


def _forest(estimator: Any, graph: Graph, x: str) -> str:
    trees = [member.tree_ for member in estimator.estimators_]
    mean = graph.add("Div", sum_of_trees(graph, x, trees), float(len(trees)))
    return graph.add("Sub", mean, 0.5) if len(getattr(estimator, "classes_", ())) == 2 else mean


for _kind in _LINEAR_MODELS:
    emit.register(_kind, _linear)
for _kind in _FORESTS:
    emit.register(_kind, _forest)


def _scaled(graph: Graph, x: str, centre: np.ndarray | None, spread: np.ndarray | None) -> str:
    centred = x if centre is None else graph.add("Sub", x, centre)
    return centred if spread is None else graph.add("Div", centred, spread)
