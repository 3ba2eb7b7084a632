"""One answer from several tasks, any of which a visit may lack.

Each task has its own model. Its margin counts from where a person of neither class would stand, and a missing task
stands exactly there. No model is told which tasks a visit has, so it cannot learn the label from that.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags

from phonate.core.errors import UsageError
from phonate.core.statistics import person_weights
from phonate.methods.fitting.base import margins, people_of
from phonate.methods.inputs import Blocks

LEAST_PEOPLE = 4
"""Of each class, for a task to be fitted."""
_LEAST_EVIDENCE = 0.05  # standard errors; it keeps a ranking when no task shows anything
_SURE_EVIDENCE = 2.5
_PRIOR_PEOPLE = 20  # whose errors are independent from task to task


class Part(NamedTuple):
    """One task's unfitted estimator, which must have `held_out_margins_` once it is fitted."""

    task: str
    estimator: BaseEstimator
    columns: slice
    """The task's features. A visit lacks the task if all are NaN."""
    shared: slice
    """Further columns that the estimator takes, such as severity."""


def block_name(task: str, name: str) -> str:
    """Of a task's feature, feature set or block for fitting."""
    return f"{task} · {name}"


def has_task(X: np.ndarray, part: Part) -> np.ndarray:
    return ~np.isnan(X[:, part.columns]).all(axis=1)


class _Evidence(NamedTuple):
    """What a task's held-out margins show."""

    centre: np.ndarray
    slope: float
    """Of the margin on the target, shrunk to nothing where chance would explain it."""
    noise: float
    errors: np.ndarray
    """For each visit, in units of `noise`; 0 where the task is missing."""


class TaskFusion(ClassifierMixin, BaseEstimator):
    """A sum of the tasks' centred margins, weighted as in a linear discriminant of their held-out values.

    The targets may be labels of 0 and 1, a score, or a column for each group.
    """

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts

    def __sklearn_clone__(self) -> "TaskFusion":
        return TaskFusion([part._replace(estimator=clone(part.estimator)) for part in self.parts])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True  # a task that is missing
        return tags

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, fitting_only: Blocks | None = None
    ) -> Self:
        """A block of `fitting_only` goes to the task that it is named for, or else to all."""
        values, targets = np.asarray(X), np.asarray(y)
        people = people_of(groups, len(values))
        self.n_features_in_, self.n_outputs_ = values.shape[1], targets[0].size
        self._is_class = bool(np.isin(targets, (0, 1)).all())
        neutral = (np.unique(targets, axis=0) if self._is_class else targets).mean(axis=0)
        self.members_: list[Part] = []
        evidence, held_out = [], []
        for part in self.parts:
            rows = has_task(values, part)
            if self._has_enough(targets, people, rows):
                blocks = _blocks_of(part.task, fitting_only or {}, rows)
                fitted = clone(part.estimator).fit(
                    _own(values[rows], part), targets[rows], people[rows], blocks
                )
                self.members_.append(part._replace(estimator=fitted))
                evidence.append(_evidence(fitted.held_out_margins_, targets - neutral, people, rows))
                held_out.append(np.zeros(targets.shape))
                held_out[-1][rows] = fitted.held_out_margins_ - evidence[-1].centre
        if not self.members_:
            raise UsageError(
                "No task was recorded by enough people of each class to learn from. More are needed."
            )
        self.centres_ = [one.centre for one in evidence]
        self.offset_ = 0.0 if self._is_class and targets.ndim == 1 else neutral
        spread = float(np.mean((targets - neutral) ** 2))
        self.weights_ = _weights(evidence, people, spread)
        self.weights_without_ = [
            np.insert(_weights(evidence[:place] + evidence[place + 1 :], people, spread), place, 0)
            for place in range(len(evidence))
        ]
        self.held_out_margins_ = self._sum(self.weights_, held_out)
        influences = self.weights_ * [one.noise for one in evidence]
        shares = dict(zip((part.task for part in self.members_), influences / influences.sum(), strict=True))
        self.best_params_ = {
            block_name(part.task, "weight"): round(float(shares.get(part.task, 0)), 2) for part in self.parts
        }
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return self._sum(self.weights_, list(self._centred(np.asarray(X)).values()))

    def margins_by_task(self, X: np.ndarray) -> np.ndarray:
        """For each of `parts`, its margin alone, that of the others, and that of all. Shape (tasks, 3, rows, …)."""
        centred = self._centred(X)
        each = list(centred.values())
        without = {
            task: self._sum(weights, each)
            for task, weights in zip(centred, self.weights_without_, strict=True)
        }
        fused = self._sum(self.weights_, each)
        return np.array(
            [(centred.get(part.task, 0 * fused), without.get(part.task, fused), fused) for part in self.parts]
        )

    def _centred(self, X: np.ndarray) -> Mapping[str, np.ndarray]:
        centred = {}
        for part, centre in zip(self.members_, self.centres_, strict=True):
            rows, centred[part.task] = has_task(X, part), np.zeros((len(X), *centre.shape))
            if rows.any():
                centred[part.task][rows] = margins(part.estimator, _own(X[rows], part)) - centre
        return centred

    def _sum(self, weights: np.ndarray, centred: Sequence[np.ndarray]) -> np.ndarray:
        return np.tensordot(weights, centred, 1) + self.offset_

    def _has_enough(self, targets: np.ndarray, people: np.ndarray, rows: np.ndarray) -> bool:
        if not self._is_class:
            return len(np.unique(people[rows])) >= 2 * LEAST_PEOPLE and bool(np.ptp(targets[rows]))
        classes = np.unique(targets, axis=0, return_inverse=True)[1].ravel()
        return all(
            len(np.unique(people[rows & (classes == one)])) >= LEAST_PEOPLE for one in np.unique(classes)
        )


def _own(X: np.ndarray, part: Part) -> np.ndarray:
    return np.hstack([X[:, part.columns], X[:, part.shared]])


def _blocks_of(task: str, blocks: Blocks, rows: np.ndarray) -> Blocks:
    own, separator = block_name(task, ""), block_name("", "")
    return {
        name.removeprefix(own): block[rows]
        for name, block in blocks.items()
        if name.startswith(own) or separator not in name
    }


def _evidence(held_out: np.ndarray, targets: np.ndarray, people: np.ndarray, rows: np.ndarray) -> _Evidence:
    """`targets` count from the neutral value, and `held_out` has only the `rows` with this task."""
    weights = person_weights(people[rows])
    mean_margin, mean_target = (np.average(one, axis=0, weights=weights) for one in (held_out, targets[rows]))
    margin, target = (
        one.reshape(len(weights), -1) for one in (held_out - mean_margin, targets[rows] - mean_target)
    )
    information = (weights @ target**2).sum()
    slope = (weights @ (margin * target)).sum() / information
    errors = np.zeros((len(rows), margin.shape[1]))
    errors[rows] = margin - slope * target
    noise = float(np.sqrt(np.average(errors[rows] ** 2, axis=0, weights=weights).mean())) + 1e-9
    standard_error = noise / np.sqrt(information)
    z = slope / standard_error
    shrunk, sure = (standard_error * (z - least**2 / z if z > least else 0) for least in (1, _SURE_EVIDENCE))
    # Without clear evidence the centre is the mean, so even a task that only cases recorded adds nothing on average.
    centre = np.asarray(mean_margin - sure * mean_target)
    return _Evidence(centre, float(shrunk + _LEAST_EVIDENCE * standard_error), noise, errors / noise)


def _weights(evidence: Sequence[_Evidence], people: np.ndarray, spread: float) -> np.ndarray:
    """None is negative, and tasks that err together share theirs. They make the sum an estimate of the target."""
    if not evidence:
        return np.zeros(0)
    weights = person_weights(people)
    errors = np.array([(np.sqrt(weights)[:, None] * one.errors).ravel() for one in evidence])
    products = errors @ errors.T + _PRIOR_PEOPLE * np.eye(len(evidence))
    sizes = np.sqrt(np.diag(products))
    root = np.linalg.cholesky(products / np.outer(sizes, sizes))
    noises = np.array([one.noise for one in evidence])
    separations = np.array([one.slope for one in evidence]) / noises
    best = nnls(root.T, np.linalg.solve(root, separations))[0]
    return best / noises / (1 / spread + best @ separations)
