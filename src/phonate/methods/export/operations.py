"""`emit`, with which a step's ONNX form is registered, and the operations that the forms share."""

from functools import singledispatch
from typing import Any

import numpy as np

from phonate.methods.export.graph import Graph


class NoOnnxForm(TypeError):
    """Its argument names the step. To give a step a form, use `emit.register`."""


@singledispatch
def emit(estimator: Any, graph: Graph, x: str) -> str:
    """Add what `estimator` does to the float64 matrix `x`: its transform, or its margins as columns."""
    raise NoOnnxForm(type(estimator).__name__)


def filled(graph: Graph, x: str, fill: np.ndarray) -> str:
    return graph.add("Where", graph.add("IsNaN", graph.cast(x, np.float32)), fill, x)


def columns(graph: Graph, x: str, indices: Any) -> str:
    return graph.add("Gather", x, np.asarray(indices, np.int64), axis=1)


def affine(graph: Graph, x: str, weights: np.ndarray, bias: np.ndarray | float) -> str:
    return graph.add("Add", graph.add("MatMul", x, weights.astype(np.float64)), np.asarray(bias, np.float64))


def sum_of_trees(graph: Graph, x: str, trees: list[Any]) -> str:
    """Of the leaves' values: a regression tree's outputs, or each class's share (of two, only the second's)."""
    tree_ids = np.repeat(np.arange(len(trees)), [tree.node_count for tree in trees])
    node_ids = np.concatenate([np.arange(tree.node_count) for tree in trees])
    left, right, feature, threshold, value = (
        np.concatenate([getattr(tree, part) for tree in trees])
        for part in ("children_left", "children_right", "feature", "threshold", "value")
    )
    value = value[:, 0, :] if value.shape[2] > 2 else value[:, :, -1]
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
        target_weights=value[leaves].ravel().tolist(),
    )
    return graph.cast(total, np.float64)
