"""Splits, the fold engine and the bootstrap ask nothing of an outcome but its strata and classes."""

import numpy as np
import pytest

from phonate.cohort.outcome import Outcome
from phonate.core.parallel import Workers
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.folds import Trial, fit_in_folds, folds_of
from phonate.evaluation.splits import by_person
from phonate.methods.inputs import Inputs
from phonate.methods.method import Method


class Rating(Outcome):
    def strata(self, people):
        return (np.bincount(people, self.values) / np.bincount(people) // 10).astype(int)

    @property
    def classes(self):
        return {"all": np.ones(len(self.values), bool)}

    def as_list(self):
        return self.values.tolist()


def least_squares(family, fold):
    training, test = fold.sides(family[0].inputs)
    return [test @ np.linalg.lstsq(training.matrix, fold.targets)[0]]


def test_another_kind_of_outcome_is_split_fitted_and_resampled():
    people = np.repeat(np.arange(30), 4)
    rating = Rating(people + 0.5)
    split = by_person(rating, people, folds=5, repeats=2, seed=0)
    for _, test in split.tests():
        assert np.bincount(people[test] // 10).tolist() == [8, 8, 8]
        assert not np.isin(np.delete(people, test), people[test]).any()

    trial = Trial(
        Method("line", ("table",), list, ""), Inputs.of({"table": 2 * rating.values[:, np.newaxis]})
    )
    fitted = fit_in_folds(least_squares, [trial], folds_of(split, rating), Workers(1), activity="Fitting")
    assert split.gather(fitted["line"]) == pytest.approx(np.array([rating.values] * 2))
    assert Bootstrap(rating, split).mean(people < 10) == pytest.approx(1 / 3)
