"""The ONNX forms of the regressors. Each gives one column of margins for each target."""

from functools import reduce

import numpy as np

from phonate.methods.export.converters import affine, columns, emit, emit_mlp, emit_svm, sum_of_trees
from phonate.methods.export.graph import Graph
from phonate.methods.inputs import take_columns
from phonate.methods.regression.composites import RegressionBlend, RoomRidge, TunedRegression
from phonate.methods.regression.estimators import (
    BOOSTING_RATE,
    BoostedRegression,
    LeastSquaresSVM,
    RegressionForest,
    RegressionMLP,
    ShrunkRidge,
)

emit.register(LeastSquaresSVM, emit_svm)
emit.register(RegressionMLP, emit_mlp)


@emit.register
def _tuned(estimator: TunedRegression, graph: Graph, x: str) -> str:
    return emit(estimator.best_estimator_, graph, x)


@emit.register
def _ridge(estimator: ShrunkRidge, graph: Graph, x: str) -> str:
    return affine(graph, x, estimator.coef_, estimator.intercept_)


@emit.register
def _room_ridge(estimator: RoomRidge, graph: Graph, x: str) -> str:
    return affine(graph, emit(estimator.scale_, graph, x), estimator.coef_, estimator.intercept_)


@emit.register
def _forest(estimator: RegressionForest, graph: Graph, x: str) -> str:
    trees = [member.tree_ for member in estimator.ensemble_.estimators_]
    return graph.add("Div", sum_of_trees(graph, x, trees), float(len(trees)))


@emit.register
def _boosted(estimator: BoostedRegression, graph: Graph, x: str) -> str:
    steps = graph.add("Mul", sum_of_trees(graph, x, estimator.trees_), BOOSTING_RATE)
    return graph.add("Add", steps, estimator.intercept_)


@emit.register
def _blend(estimator: RegressionBlend, graph: Graph, x: str) -> str:
    every = np.arange(estimator.n_features_in_)
    weights = np.array(estimator.weights or [1] * len(estimator.members_), np.float64)
    each = [
        graph.add("Mul", emit(member, graph, columns(graph, x, take_columns(every, spans))), share)
        for (member, spans), share in zip(estimator.members_, weights / weights.sum(), strict=True)
    ]
    return reduce(lambda total, one: graph.add("Add", total, one), each)
