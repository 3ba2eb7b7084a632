"""A weighted mean of classifiers that see different blocks."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from phonate.methods.fitting.base import BinaryClassifier, fit_by_person, margins, seeded
from phonate.methods.inputs import SEVERITY, Layout, take_columns


class Blend(BinaryClassifier):
    """Each of `members` is a classifier whose margins are log odds, with the names of the blocks that it sees.

    A member that names none sees everything. Severity is left out where the method has none. `Method` sets `layout`.
    """

    def __init__(
        self,
        members: Sequence[tuple[BaseEstimator, Sequence[str]]],
        weights: Sequence[float] | None = None,
        random_state: int = 0,
        layout: Layout | None = None,
    ) -> None:
        self.members = members
        self.weights = weights
        self.random_state = random_state
        self.layout = layout

    def _fit(self, X: np.ndarray, labels: np.ndarray, people: np.ndarray) -> None:
        self.members_ = []
        for member, blocks in self.members:
            spans = self._spans(blocks)
            unfitted = seeded(clone(member), self.random_state)
            self.members_.append((fit_by_person(unfitted, take_columns(X, spans), labels, people), spans))

    def _spans(self, blocks: Sequence[str]) -> list[slice]:
        layout = self.layout or {}
        return [layout[name] for name in blocks if name in layout or name != SEVERITY] or [slice(None)]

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
        return np.array([margins(member, take_columns(X, spans)) for member, spans in self.members_])
