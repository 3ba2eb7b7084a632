"""Tree ensembles in which each person, and each class, counts equally. Their margins are log odds."""

import numpy as np
from sklearn import config_context
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier

from phonate.core.statistics import turns
from phonate.methods.classifiers.logistic import balanced_weights
from phonate.methods.fitting.base import BinaryClassifier

# Trees cost far more per row than a linear model, and a person's further recordings add little.
TREE_ROWS = 4_000
# Log odds per unit of a forest's vote. A probability would give 4, but averaging pulls votes towards one half.
VOTE_LOG_ODDS = 6.0


class _Trees(BinaryClassifier):
    def __init__(self, trees: int = 100, random_state: int = 0) -> None:
        self.trees = trees
        self.random_state = random_state

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        order = turns(people, self.random_state).argsort()
        # Half the allowance for each class, so that a rare one keeps all its rows.
        rows = np.sort(np.concatenate([order[labels[order] == label][: TREE_ROWS // 2] for label in (0, 1)]))
        weights = balanced_weights(labels[rows], people[rows])
        with config_context(skip_parameter_validation=True):
            self.ensemble_ = self._ensemble().fit(X[rows], labels[rows], sample_weight=weights)

    def _ensemble(self) -> ExtraTreesClassifier | GradientBoostingClassifier:
        raise NotImplementedError


class ExtraTrees(_Trees):
    """Extremely randomised trees: smooth, and steady with few people."""

    def _ensemble(self) -> ExtraTreesClassifier:
        return ExtraTreesClassifier(self.trees, min_samples_leaf=3, random_state=self.random_state)

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return VOTE_LOG_ODDS * (self.ensemble_.predict_proba(X)[:, 1] - 0.5)


class BoostedTrees(_Trees):
    """Shallow boosted trees on random halves of the rows: they find the few telling features among thousands."""

    def __init__(self, trees: int = 150, random_state: int = 0) -> None:
        super().__init__(trees, random_state)

    def _ensemble(self) -> GradientBoostingClassifier:
        return GradientBoostingClassifier(
            n_estimators=self.trees,
            learning_rate=0.05,
            max_depth=3,
            subsample=0.5,
            max_features="sqrt",
            min_samples_leaf=5,
            init="zero",
            random_state=self.random_state,
        )

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return self.ensemble_.decision_function(X)
