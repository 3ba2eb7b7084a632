"""The one engine that fits in folds, for studies, permutation tests and replications alike.

What is done in a fold is the caller's choice. The engine sees to it that no fit is given a test row's outcome.
"""

import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from phonate.cohort.outcome import Outcome
from phonate.core.parallel import LARGE_BYTES, Workers
from phonate.core.progress import track
from phonate.evaluation.splits import Split
from phonate.methods.inputs import Inputs
from phonate.methods.method import Method


@dataclass(frozen=True, eq=False)
class Trial:
    """A method with its inputs."""

    method: Method
    inputs: Inputs


@dataclass(frozen=True, eq=False)
class Fold:
    """`test` is a mask over all rows. `targets` and `people` are those of the other rows, which train."""

    test: np.ndarray
    targets: np.ndarray
    people: np.ndarray
    seed: int

    def sides(self, inputs: Inputs) -> tuple[Inputs, np.ndarray]:
        """The training rows' inputs, and the test rows' matrix."""
        return inputs.take(~self.test), inputs.matrix[self.test]


AnyTrial = TypeVar("AnyTrial", bound=Trial)
Result = TypeVar("Result")


def folds_of(split: Split, outcome: Outcome) -> list[Fold]:
    """In the order of `split.tests()`."""
    masks = (np.isin(np.arange(len(split.people)), test) for _, test in split.tests())
    return [Fold(test, outcome.values[~test], split.people[~test], split.seed) for test in masks]


def fit_in_folds(
    fit: Callable[[Sequence[AnyTrial], Fold], Sequence[Result]],
    trials: Sequence[AnyTrial],
    folds: Sequence[Fold],
    workers: Workers,
    *,
    activity: str,
    shared_work: Callable[[AnyTrial], Hashable] = lambda trial: trial.method.voice_only.name,
) -> dict[str, list[Result]]:
    """Each method's result in each fold.

    Trials with equal `shared_work` are a family. `fit` takes a family in one fold, so that it can reuse what it
    fitted for the first trial, and returns a result for each. A severity rule comes after its voice method.
    """
    families: dict[Hashable, list[AnyTrial]] = {}
    for trial in sorted(trials, key=lambda trial: trial.method.severity == "rule"):
        families.setdefault(shared_work(trial), []).append(trial)
    tasks = list(itertools.product(families.values(), folds))
    run = workers.map_sharing if all(map(_is_large, trials)) else workers.map
    done: Iterable[Sequence[Result]] = track(run(partial(_run, fit), tasks), activity, len(tasks))
    results: dict[str, list[Result]] = {trial.method.name: [] for trial in trials}
    for found, (family, _) in zip(done, tasks, strict=True):
        for trial, result in zip(family, found, strict=True):
            results[trial.method.name].append(result)
    return results


def _is_large(trial: Trial) -> bool:
    """The methods that take any number of rows are those written as kernels."""
    method = trial.method
    return trial.inputs.matrix.nbytes > LARGE_BYTES and not (method.max_rows or method.is_own)


def _run(fit: Callable[..., Sequence[Result]], task: tuple[Sequence[Trial], Fold]) -> Sequence[Result]:
    return fit(*task)
