"""A weighted mean of estimators that see different blocks."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from phonate.methods.fitting.base import BinaryClassifier, fit_by_person, margins, seeded
from phonate.methods.inputs import SEVERITY, Blocks, Layout, take_columns


class Members(BaseEstimator):
    """Each of `members` is an estimator, with the names of the blocks that it sees.

    A member that names none sees everything. Severity is left out where the method has none. `Method` sets `layout`.
    """

    _validated: Callable[..., tuple[np.ndarray, np.ndarray, np.ndarray]]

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

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, fitting_only: Blocks | None = None
    ) -> Self:
        """The last axis of each `fitting_only` block runs along the columns of `X`, and is shared out like them."""
        values, labels, people = self._validated(X, y, groups)
        self.members_ = []
        for member, blocks in self.members:
            spans = self._spans(blocks)
            unfitted = seeded(clone(member), self.random_state)
            own = {name: take_columns(block, spans) for name, block in (fitting_only or {}).items()}
            self.members_.append(
                (fit_by_person(unfitted, take_columns(values, spans), labels, people, own), spans)
            )
        return self

    def _spans(self, blocks: Sequence[str]) -> list[slice]:
        layout = self.layout or {}
        return [layout[name] for name in blocks if name in layout or name != SEVERITY] or [slice(None)]

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return np.average(self._member_margins(X), axis=0, weights=self.weights)

    def _member_margins(self, X: np.ndarray) -> np.ndarray:
        return np.array([margins(member, take_columns(X, spans)) for member, spans in self.members_])


class Blend(Members, BinaryClassifier):
    """A weighted mean of classifiers whose margins are log odds."""

    @property
    def _allows_nan(self) -> bool:  # type: ignore[override]
        first_steps = (member[0] if isinstance(member, Pipeline) else member for member, _ in self.members)
        return all(get_tags(step).input_tags.allow_nan for step in first_steps)
