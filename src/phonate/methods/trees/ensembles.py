"""Forests and boosting, for two classes, a score and groups alike. Targets have shape (rows, targets)."""

from collections.abc import Callable

import numpy as np

from phonate.methods.trees.growing import Growth, Trees, grow

# Trees cost far more per row than a linear model, and a person's further recordings add little.
TREE_ROWS = 4_000
_FINE_CUTS = 32
_DEEPEST = 40


def forest(
    X: np.ndarray, targets: np.ndarray, weights: np.ndarray, trees: int, seed: int, *, extreme: bool = True
) -> Trees:
    """Extremely randomised trees (Geurts 2006) or, if not `extreme`, a random forest. Their total is their mean."""
    random, shape = np.random.default_rng(seed), (trees, len(X))
    samples = np.tile(np.arange(len(X)), (trees, 1)) if extreme else random.integers(len(X), size=shape)
    growth = Growth(cuts=1 if extreme else _FINE_CUTS, least_rows=3, depth=_DEEPEST)
    grown = grow(_columns(X), targets, weights, samples, growth, random)
    return grown._replace(value=grown.value / trees)


def boosted(
    X: np.ndarray,
    newton_step: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]],
    outputs: int,
    trees: int,
    rate: float,
    seed: int,
) -> Trees:
    """Shallow trees on random halves of the rows, each of which takes `rate` of a step down the loss.

    Given the total so far, `newton_step` says how far each row should move, and how much the row counts.
    """
    random, X = np.random.default_rng(seed), X.astype(np.float32, order="C", copy=False)
    columns, total, grown = _columns(X), np.zeros((len(X), outputs)), []
    for _ in range(trees):
        half = np.sort(random.permutation(len(X))[np.newaxis, : -(-len(X) // 2)])
        tree = grow(columns, *newton_step(total), half, Growth(_FINE_CUTS, least_rows=5, depth=3), random)
        grown.append(tree._replace(value=rate * tree.value))
        total += grown[-1].total(X)
    return Trees(*map(np.concatenate, zip(*grown, strict=True)))


def _columns(X: np.ndarray) -> np.ndarray:
    return np.array(X.T, np.float32, order="C")
