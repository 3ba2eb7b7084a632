"""Which rows train and which are tested."""

from dataclasses import dataclass, replace

import numpy as np

from phonate.cohort.outcome import Outcome
from phonate.core.statistics import stratified_folds

NEVER_TESTED = -1


@dataclass(frozen=True, eq=False)
class Split:
    """`folds` has shape (repeats, rows), and holds the fold in which each row is tested, or `NEVER_TESTED`.

    `people` numbers the unit that counts once, that inner folds keep together, and that intervals resample.
    """

    folds: np.ndarray
    people: np.ndarray
    seed: int
    cross_validated: bool = True
    """Whether those who are tested also train the models that score the others."""

    def tests(self, rows: np.ndarray | bool = True) -> list[tuple[int, np.ndarray]]:
        """The repeat of every fold, and the places of those of `rows` that it tests."""
        return [
            (repeat, np.flatnonzero((assignment == fold) & rows))
            for repeat, assignment in enumerate(self.folds)
            for fold in range(self.folds.max() + 1)
        ]

    def gather(self, by_fold: list[np.ndarray]) -> np.ndarray:
        """Each fold's values for its test rows, put back in the shape of `folds`. Untested rows get 0."""
        gathered = np.zeros((*self.folds.shape, *by_fold[0].shape[1:]), by_fold[0].dtype)
        for (repeat, test), values in zip(self.tests(), by_fold, strict=True):
            gathered[repeat, test] = values
        return gathered

    @property
    def tested(self) -> np.ndarray:
        """A mask of the rows that every repeat tests."""
        return (self.folds != NEVER_TESTED).all(axis=0)


def by_person(outcome: Outcome, people: np.ndarray, *, folds: int, repeats: int, seed: int) -> Split:
    """Repeated stratified folds, with all of a person's rows in one fold."""
    _, codes = np.unique(people, return_inverse=True)
    strata = outcome.strata(codes)
    drawn = [stratified_folds(strata, folds, np.random.default_rng([seed, one])) for one in range(repeats)]
    return Split(np.array([assignment[codes] for assignment in drawn]), people, seed)


def by_recording(outcome: Outcome, people: np.ndarray, *, folds: int, seed: int) -> Split:
    """Folds that put people on both sides, to measure how much that inflates a result."""
    return replace(
        by_person(outcome, np.arange(len(people)), folds=folds, repeats=1, seed=seed), people=people
    )


def fitted_elsewhere(people: np.ndarray, seed: int) -> Split:
    """Every row is tested, by one model that learnt from none of them."""
    return held_out_once(np.ones(len(people), bool), people, seed)


def held_out_once(test: np.ndarray, people: np.ndarray, seed: int) -> Split:
    """One model, tested on the rows of a mask."""
    return Split(np.where(test, 0, NEVER_TESTED)[np.newaxis], people, seed, cross_validated=False)
