"""ONNX forms of the scikit-learn steps that users' pipelines most often have. None holds a training row."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier, RidgeClassifierCV, SGDClassifier
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC

from phonate.methods.classifiers.own import OwnEstimator
from phonate.methods.export.converters import NoOnnxForm, affine, columns, emit, filled
from phonate.methods.export.graph import Graph


@emit.register
def _own(estimator: OwnEstimator, graph: Graph, x: str) -> str:
    return emit(
        estimator.estimator_, graph, x if estimator.fill_ is None else filled(graph, x, estimator.fill_)
    )


@emit.register
def _search(estimator: GridSearchCV | RandomizedSearchCV, graph: Graph, x: str) -> str:
    return emit(estimator.best_estimator_, graph, x)


@emit.register
def _imputer(estimator: SimpleImputer, graph: Graph, x: str) -> str:
    if (
        estimator.add_indicator or estimator.missing_values == estimator.missing_values
    ):  # only NaN differs from itself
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
    weights = estimator.components_.T / (np.sqrt(estimator.explained_variance_) if estimator.whiten else 1)
    return affine(graph, x, weights, -estimator.mean_ @ weights)


@emit.register
def _linear(
    estimator: LogisticRegression
    | LinearSVC
    | LinearDiscriminantAnalysis
    | RidgeClassifier
    | RidgeClassifierCV
    | SGDClassifier
    | SVC,
    graph: Graph,
    x: str,
) -> str:
    if isinstance(estimator, SVC) and estimator.kernel != "linear":
        raise NoOnnxForm("an SVC with a kernel")
    return affine(graph, x, estimator.coef_.reshape(-1, 1), estimator.intercept_)


def _scaled(graph: Graph, x: str, centre: np.ndarray | None, spread: np.ndarray | None) -> str:
    centred = x if centre is None else graph.add("Sub", x, centre)
    return centred if spread is None else graph.add("Div", centred, spread)
