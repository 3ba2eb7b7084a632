"""Fitted estimators as ONNX graphs.

The graphs are written here, in float64, because the ONNX-ML operators that skl2onnx uses for SVMs and scalers
work in float32, and most of these estimators would need converters of their own anyway.
"""

from functools import reduce
from types import SimpleNamespace

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator

import phonate.methods.export.scikit_learn  # noqa: F401 (the forms of scikit-learn's own steps)
from phonate.methods.classifiers.logistic import ShrunkLogistic
from phonate.methods.classifiers.mlp import OversampledMLP
from phonate.methods.classifiers.room_logistic import RoomLinear
from phonate.methods.classifiers.svm import KernelMachine
from phonate.methods.classifiers.trees import TreeClassifier
from phonate.methods.export.graph import Graph
from phonate.methods.export.operations import affine, columns, emit, filled, sum_of_trees
from phonate.methods.fitting.tuning import Search
from phonate.methods.fusion.blend import Members
from phonate.methods.fusion.severity import SeverityRule, SeverityThreshold
from phonate.methods.fusion.tasks import TaskFusion
from phonate.methods.inputs import take_columns
from phonate.methods.preparation.adjustment import RemoveCovariates
from phonate.methods.preparation.rooms import RoomWhitening
from phonate.methods.preparation.scaling import Scale
from phonate.methods.regression.estimators import (
    BoostedRegression,
    RegressionForest,
    RegressionMLP,
    ShrunkRidge,
)
from phonate.methods.trees.growing import Trees
from phonate.model.model import GRAPH_INPUT, GRAPH_OUTPUT


def to_onnx(estimator: BaseEstimator) -> bytes:
    """A graph from float32 features (rows, columns) to float64 margins (rows, 1), or (rows, groups)."""
    graph = Graph()
    margin = emit(estimator, graph, graph.cast(GRAPH_INPUT, np.float64))
    inputs = {GRAPH_INPUT: (np.float32, ("rows", estimator.n_features_in_))}
    return graph.serialised(
        inputs, {GRAPH_OUTPUT: (margin, (np.float64, ("rows", getattr(estimator, "n_outputs_", 1))))}
    )


def holds_training_rows(estimator: BaseEstimator) -> bool:
    """Whether the graph contains feature vectors of training recordings, as a kernel SVM's does."""
    if isinstance(estimator, SeverityRule):
        return holds_training_rows(estimator.voice_)
    if isinstance(fusion := getattr(estimator, "estimator", estimator), TaskFusion):  # also when frozen
        return any(holds_training_rows(part.estimator) for part in fusion.members_)
    return hasattr(estimator.best_estimator_[-1], "support_vectors_")


@emit.register
def _tuned(estimator: Search, graph: Graph, x: str) -> str:
    return emit(estimator.best_estimator_, graph, x)


@emit.register
def _frozen(estimator: FrozenEstimator, graph: Graph, x: str) -> str:
    return emit(estimator.estimator, graph, x)


@emit.register
def _scale(estimator: Scale, graph: Graph, x: str) -> str:
    scaled = graph.add(
        "Mul", graph.add("Sub", filled(graph, x, estimator.fill_), estimator.centre_), estimator.factor_
    )
    if estimator.kind != "robust":
        return scaled
    limit = float(estimator.limit)
    return graph.add("Mul", graph.add("Tanh", graph.add("Div", scaled, limit)), limit)


@emit.register
def _room_whitening(estimator: RoomWhitening, graph: Graph, x: str) -> str:
    return graph.add("MatMul", emit(estimator.scale_, graph, x), estimator.whitening_)


@emit.register
def _adjustment(estimator: RemoveCovariates, graph: Graph, x: str) -> str:
    scaled, directions = emit(estimator.scale_, graph, x), estimator.directions_
    if directions.size:
        along = graph.add("MatMul", graph.add("MatMul", scaled, directions), estimator.removed_.T.copy())
        scaled = graph.add("Sub", scaled, along)
    return graph.add("Add", graph.add("Mul", scaled, estimator.spread_), estimator.scale_.centre_)


@emit.register
def _linear(estimator: ShrunkLogistic | ShrunkRidge, graph: Graph, x: str) -> str:
    return affine(graph, x, np.c_[estimator.coef_], estimator.intercept_)


@emit.register
def _room_linear(estimator: RoomLinear, graph: Graph, x: str) -> str:
    return affine(graph, emit(estimator.scale_, graph, x), np.c_[estimator.coef_], estimator.intercept_)


@emit.register
def _svm(estimator: KernelMachine, graph: Graph, x: str) -> str:
    if estimator.kernel == "linear":
        return affine(graph, x, np.c_[estimator.coef_], estimator.intercept_)
    # Sorted, so that their order says nothing of the order of the people.
    order = np.argsort(estimator.support_vectors_.sum(axis=1))
    vectors, gamma = estimator.support_vectors_[order].astype(np.float64), float(estimator.gamma_)
    # −γ‖x − v‖² = 2γ x·v − γ‖v‖² − γ‖x‖²
    exponent = affine(graph, x, 2 * gamma * vectors.T, -gamma * (vectors**2).sum(axis=1))
    exponent = graph.add("Sub", exponent, graph.add("Mul", graph.add("ReduceSumSquare", x, axes=[1]), gamma))
    return affine(graph, graph.add("Exp", exponent), np.c_[estimator.dual_coef_[order]], estimator.intercept_)


@emit.register
def _mlp(estimator: OversampledMLP | RegressionMLP, graph: Graph, x: str) -> str:
    hidden, output = estimator.layers_
    return affine(graph, graph.add("Relu", affine(graph, x, *hidden)), *output)


@emit.register
def _trees(estimator: TreeClassifier | RegressionForest, graph: Graph, x: str) -> str:
    return sum_of_trees(graph, x, _one_by_one(estimator.trees_))


@emit.register
def _boosted_regression(estimator: BoostedRegression, graph: Graph, x: str) -> str:
    return graph.add("Add", sum_of_trees(graph, x, _one_by_one(estimator.trees_)), estimator.intercept_)


def _one_by_one(trees: Trees) -> list[SimpleNamespace]:
    """In the layout of scikit-learn's trees, without the unused nodes."""
    counts = 1 + 2 * np.count_nonzero(trees.left, axis=1)
    return [
        SimpleNamespace(
            node_count=count,
            children_left=np.where(left, left, -1)[:count],
            children_right=np.where(left, left + 1, -1)[:count],
            feature=feature[:count],
            threshold=threshold[:count],
            value=value[:count, :, np.newaxis],
        )
        for count, left, feature, threshold, value in zip(counts, *trees, strict=True)
    ]


@emit.register
def _blend(estimator: Members, graph: Graph, x: str) -> str:
    every = np.arange(estimator.n_features_in_)
    weights = np.array(estimator.weights or [1] * len(estimator.members_), np.float64)
    each = [
        graph.add("Mul", emit(member, graph, columns(graph, x, take_columns(every, spans))), share)
        for (member, spans), share in zip(estimator.members_, weights / weights.sum(), strict=True)
    ]
    return reduce(lambda total, one: graph.add("Add", total, one), each)


@emit.register
def _tasks(estimator: TaskFusion, graph: Graph, x: str) -> str:
    every = np.arange(estimator.n_features_in_)
    total = graph.add("Identity", np.asarray(estimator.offset_, np.float64))
    for part, centre, weight in zip(estimator.members_, estimator.centres_, estimator.weights_, strict=True):
        unknown = graph.add("IsNaN", graph.cast(columns(graph, x, every[part.columns]), np.float32))
        missing = graph.cast(graph.add("ReduceMin", graph.cast(unknown, np.float32), axes=[1]), np.bool_)
        margin = emit(
            part.estimator, graph, columns(graph, x, np.r_[every[part.columns], every[part.shared]])
        )
        say = graph.add("Mul", graph.add("Sub", margin, centre.astype(np.float64)), float(weight))
        total = graph.add("Add", graph.add("Where", missing, 0.0, say), total)
    return total


@emit.register
def _threshold(estimator: SeverityThreshold, graph: Graph, x: str) -> str:
    return graph.add("Sub", columns(graph, x, [-1]), estimator.origin_)


@emit.register
def _rule(estimator: SeverityRule, graph: Graph, x: str) -> str:
    voice_columns, severity_column = estimator.split(np.arange(estimator.n_features_in_))
    severity = columns(graph, x, severity_column)
    voice = emit(estimator.voice_, graph, columns(graph, x, voice_columns))
    in_band = graph.add(
        "And", graph.add("Greater", severity, estimator.low_), graph.add("Less", severity, estimator.high_)
    )
    by_rule = graph.add("Mul", emit(estimator.rule_, graph, severity), estimator.rule_slope_)
    by_voice = affine(
        graph, voice, np.array([[estimator.voice_odds_.slope]]), estimator.voice_odds_.intercept
    )
    return graph.add("Where", in_band, by_voice, by_rule)
