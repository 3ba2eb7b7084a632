"""Tree ensembles in which each person, and each class, counts equally. Their margins are log odds."""

import numpy as np

from phonate.core.statistics import sigmoid, turns
from phonate.methods.classifiers.logistic import balanced_weights
from phonate.methods.fitting.base import BinaryClassifier
from phonate.methods.trees.ensembles import TREE_ROWS, boosted, forest
from phonate.methods.trees.growing import Trees

# Log odds per unit of a forest's vote. A probability would give 4, but averaging pulls votes towards one half.
_VOTE_LOG_ODDS = 6.0
_BOOSTING_RATE = 0.05
_LEAST_CURVATURE = 1e-6


class TreeClassifier(BinaryClassifier):
    def __init__(self, trees: int = 100, random_state: int = 0) -> None:
        self.trees = trees
        self.random_state = random_state

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        order = turns(people, self.random_state).argsort()
        # Half the allowance for each class, so that a rare one keeps all its rows.
        rows = np.sort(np.concatenate([order[labels[order] == label][: TREE_ROWS // 2] for label in (0, 1)]))
        weights = balanced_weights(labels[rows], people[rows])
        self.trees_ = self._grown(X[rows], labels[rows, np.newaxis], weights)

    def _grown(self, X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Trees:
        raise NotImplementedError

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return self.trees_.total(X)[:, 0]


class ExtraTrees(TreeClassifier):
    """Extremely randomised trees: smooth, and steady with few people."""

    def _grown(self, X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Trees:
        return forest(X, _VOTE_LOG_ODDS * (labels - 0.5), weights, self.trees, self.random_state)


class BoostedTrees(TreeClassifier):
    """Shallow boosted trees on random halves of the rows: they find the few telling features among thousands."""

    def __init__(self, trees: int = 150, random_state: int = 0) -> None:
        super().__init__(trees, random_state)

    def _grown(self, X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Trees:
        def newton_step(log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            chances = sigmoid(log_odds)
            curvature = np.maximum(chances * (1 - chances), _LEAST_CURVATURE)
            return (labels - chances) / curvature, weights * curvature[:, 0]

        return boosted(X, newton_step, 1, self.trees, _BOOSTING_RATE, self.random_state)
