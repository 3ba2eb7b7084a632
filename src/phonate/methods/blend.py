"""A weighted mean of classifiers that see different columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from phonate.methods.base import BinaryClassifier, fit_by_person, margins, seeded


class Blend(BinaryClassifier):
    """Each of `members` is a classifier whose margins are log odds, with the `start` and `stop` of its columns."""

    def __init__(
        self,
        members: Sequence[tuple[BaseEstimator, int, int | None]],
        weights: Sequence[float] | None = None,
        random_state: int = 0,
    ) -> None:
        self.members = members
        self.weights = weights
        self.random_state = random_state

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        self.members_ = [
            (
                fit_by_person(seeded(clone(member), self.random_state), X[:, start:stop], labels, people),
                slice(start, stop),
            )
            for member, start, stop in self.members
        ]

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return np.average(self._member_margins(X), axis=0, weights=self.weights)

    def margins_over_grid(
        self,
        grid: Sequence[Mapping[str, Any]],
        X: np.ndarray,
        labels: np.ndarray,
        people: np.ndarray,
        test: np.ndarray,
    ) -> np.ndarray:
        """The margins of `test` under each setting of the weights, from one fit of the members."""
        each = clone(self).fit(X, labels, people)._member_margins(test)
        return np.array(
            [np.average(each, axis=0, weights=setting.get("weights", self.weights)) for setting in grid]
        )

    def _member_margins(self, X: np.ndarray) -> np.ndarray:
        return np.array([margins(member, X[:, columns]) for member, columns in self.members_])
