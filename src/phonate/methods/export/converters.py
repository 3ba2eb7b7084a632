"""Fitted estimators as ONNX graphs.

The graphs are written here, in float64, because the ONNX-ML operators that skl2onnx uses for SVMs and scalers
work in float32, and most of these estimators would need converters of their own anyway.
"""

from functools import singledispatch
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from phonate.methods.classifiers.logistic import ShrunkLogistic
from phonate.methods.classifiers.mlp import OversampledMLP
from phonate.methods.classifiers.room_logistic import RoomLogistic
from phonate.methods.classifiers.svm import KernelSVM
from phonate.methods.classifiers.trees import VOTE_LOG_ODDS, BoostedTrees, ExtraTrees
from phonate.methods.export.graph import Graph
from phonate.methods.fitting.tuning import Tuned
from phonate.methods.fusion.blend import Blend
from phonate.methods.fusion.severity import SeverityRule, SeverityThreshold
from phonate.methods.fusion.tasks import TaskFusion
from phonate.methods.inputs import take_columns
from phonate.methods.preparation.adjustment import RemoveCovariates
from phonate.methods.preparation.rooms import RoomWhitening
from phonate.methods.preparation.scaling import Scale
from phonate.model.model import GRAPH_INPUT, GRAPH_OUTPUT


class NoOnnxForm(TypeError):
    """Its argument names the step. To give a step a form, use `emit.register`."""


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


@singledispatch
def emit(estimator: Any, graph: Graph, x: str) -> str:
    """Add what `estimator` does to the float64 matrix `x`: its transform, or its margins as one column."""
    raise NoOnnxForm(type(estimator).__name__)


@emit.register
def _pipeline(estimator: Pipeline, graph: Graph, x: str) -> str:
    for _, step in estimator.steps:
        x = x if step in (None, "passthrough") else emit(step, graph, x)
    return x


@emit.register
def _tuned(estimator: Tuned, graph: Graph, x: str) -> str:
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
def _selector(estimator: SelectorMixin, graph: Graph, x: str) -> str:
    return columns(graph, x, estimator.get_support(indices=True))


@emit.register
def _logistic(estimator: ShrunkLogistic, graph: Graph, x: str) -> str:
    return affine(graph, x, estimator.coef_[:, np.newaxis], estimator.intercept_)


@emit.register
def _room_logistic(estimator: RoomLogistic, graph: Graph, x: str) -> str:
    return affine(
        graph, emit(estimator.scale_, graph, x), estimator.coef_[:, np.newaxis], estimator.intercept_
    )


@emit.register
def emit_svm(estimator: KernelSVM, graph: Graph, x: str) -> str:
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
def emit_mlp(estimator: OversampledMLP, graph: Graph, x: str) -> str:
    hidden, output = estimator.layers_
    return affine(graph, graph.add("Relu", affine(graph, x, *hidden)), *output)


@emit.register
def _forest(estimator: RandomForestClassifier | ExtraTreesClassifier, graph: Graph, x: str) -> str:
    votes = sum_of_trees(graph, x, [member.tree_ for member in estimator.estimators_])
    return graph.add("Sub", graph.add("Div", votes, float(len(estimator.estimators_))), 0.5)


@emit.register
def _extra_trees(estimator: ExtraTrees, graph: Graph, x: str) -> str:
    return graph.add("Mul", emit(estimator.ensemble_, graph, x), VOTE_LOG_ODDS)


@emit.register
def _boosted_trees(estimator: BoostedTrees, graph: Graph, x: str) -> str:
    steps = sum_of_trees(graph, x, [member.tree_ for member in estimator.ensemble_.estimators_[:, 0]])
    return graph.add("Mul", steps, estimator.ensemble_.learning_rate)


@emit.register
def _blend(estimator: Blend, graph: Graph, x: str) -> str:
    every = np.arange(estimator.n_features_in_)
    each = [
        emit(member, graph, columns(graph, x, take_columns(every, spans)))
        for member, spans in estimator.members_
    ]
    weights = np.array(estimator.weights or [1] * len(each))[:, np.newaxis]
    return affine(graph, graph.add("Concat", *each, axis=1), weights / weights.sum(), 0)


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


def filled(graph: Graph, x: str, fill: np.ndarray) -> str:
    return graph.add("Where", graph.add("IsNaN", graph.cast(x, np.float32)), fill, x)


def columns(graph: Graph, x: str, indices: Any) -> str:
    return graph.add("Gather", x, np.asarray(indices, np.int64), axis=1)


def affine(graph: Graph, x: str, weights: np.ndarray, bias: np.ndarray | float) -> str:
    return graph.add("Add", graph.add("MatMul", x, weights.astype(np.float64)), np.asarray(bias, np.float64))


def sum_of_trees(graph: Graph, x: str, trees: list[Any]) -> str:
    """Of the leaves' values: a regression tree's output, or a classifier's share of the second class."""
    tree_ids = np.repeat(np.arange(len(trees)), [tree.node_count for tree in trees])
    node_ids = np.concatenate([np.arange(tree.node_count) for tree in trees])
    left, right, feature, threshold, value = (
        np.concatenate([getattr(tree, part) for tree in trees])
        for part in ("children_left", "children_right", "feature", "threshold", "value")
    )
    leaves, targets = left < 0, value.shape[1]
    # Trees compare float32 features with float64 thresholds; rounding these down keeps every answer.
    rounded = threshold.astype(np.float32)
    rounded = np.where(rounded > threshold, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    total = graph.add(
        "TreeEnsembleRegressor",
        graph.cast(x, np.float32),
        domain="ai.onnx.ml",
        n_targets=targets,
        nodes_treeids=tree_ids.tolist(),
        nodes_nodeids=node_ids.tolist(),
        nodes_modes=np.where(leaves, "LEAF", "BRANCH_LEQ").tolist(),
        nodes_featureids=np.maximum(feature, 0).tolist(),
        nodes_values=rounded.tolist(),
        nodes_truenodeids=np.maximum(left, 0).tolist(),
        nodes_falsenodeids=np.maximum(right, 0).tolist(),
        target_treeids=tree_ids[leaves].repeat(targets).tolist(),
        target_nodeids=node_ids[leaves].repeat(targets).tolist(),
        target_ids=list(range(targets)) * int(leaves.sum()),
        target_weights=value[leaves, :, -1].ravel().tolist(),
    )
    return graph.cast(total, np.float64)
