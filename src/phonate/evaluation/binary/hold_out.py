"""Leaving out one level at a time, such as a site: how a model does where it did not learn."""

import numpy as np
import pandas as pd

from phonate.cohort.covariate import LEAST_LEVEL_PEOPLE, Covariate
from phonate.cohort.outcome import Binary
from phonate.core.records import Record
from phonate.core.statistics import person_weights, weighted_auc
from phonate.evaluation.across_levels import level_batches, mean_across_levels
from phonate.evaluation.binary.metrics import Subgroup, subgroups
from phonate.evaluation.bootstrap import TRAINING_INFLATION, UNMEASURED, Bootstrap, Estimate
from phonate.evaluation.crossvalidation import HeldOut, Protocol, held_out_together
from phonate.evaluation.folds import Trial
from phonate.evaluation.splits import fitted_elsewhere

_LEAST_TRAINING_PEOPLE = 3  # of each class, one for each inner fold


class HoldOut(Record):
    """The first method on each level of a covariate, having learnt from none of that level's people."""

    by: str
    level_count: int
    untested: int
    """Levels without which too few people of a class were left to learn from."""
    compared: int
    """Levels that hold both classes, and so have an AUC."""
    auc: Estimate
    sensitivity: Estimate
    specificity: Estimate
    """These three are means over the levels, small ones included."""
    levels: list[Subgroup]
    """Those with enough people to be named."""


def hold_out_levels(
    trial: Trial, covariate: Covariate, outcome: Binary, people: np.ndarray, protocol: Protocol
) -> HoldOut:
    """Someone with recordings in a level that is left out trains with none of their recordings."""
    sizes = pd.Series(covariate.values[covariate.present]).value_counts().sort_index()
    tests = [rows for rows in level_batches(covariate) if _leaves_enough(rows, outcome, people)]
    if not tests:
        figures = dict.fromkeys(("auc", "sensitivity", "specificity"), UNMEASURED)
        return HoldOut(
            by=covariate.name, level_count=len(sizes), untested=len(sizes), compared=0, levels=[], **figures
        )
    tested = np.any(tests, axis=0)
    held = held_out_together(trial, outcome, people, tests, protocol)
    bootstrap = Bootstrap(outcome.take(tested), fitted_elsewhere(people[tested], protocol.seed))
    found = by_level(held, covariate.take(tested), bootstrap, TRAINING_INFLATION)
    return found.model_copy(update={"level_count": len(sizes), "untested": len(sizes) - found.level_count})


def by_level(
    held: HeldOut, covariate: Covariate, bootstrap: Bootstrap[Binary], inflation: float = 1
) -> HoldOut:
    """From one score for each row, given by a model that learnt from nobody in the row's level."""
    labels, people = bootstrap.outcome.values, bootstrap.people
    places = pd.Series(labels).groupby(covariate.values).indices
    places.pop("", None)
    counts, rates, aucs = np.zeros((len(places), 2)), np.zeros((len(places), 2)), np.zeros(len(places))
    for place, rows in enumerate(places.values()):
        weights = person_weights(people[rows])
        counts[place] = np.bincount(labels[rows], weights, 2)
        rates[place] = np.bincount(labels[rows], weights * (held.flagged[0, rows] == labels[rows]), 2)
        aucs[place] = weighted_auc(held.margins[0, rows], labels[rows], weights)
    both = counts.all(axis=1)
    large = [level for level, rows in places.items() if len(np.unique(people[rows])) >= LEAST_LEVEL_PEOPLE]
    named = covariate.with_values(np.where(pd.Series(covariate.values).isin(large), covariate.values, ""))
    return HoldOut(
        by=covariate.name,
        level_count=len(places),
        untested=0,
        compared=int(both.sum()),
        auc=mean_across_levels(aucs[both], _auc_variances(aucs[both], *counts[both].T), inflation),
        sensitivity=_mean_rate(rates[:, 1], counts[:, 1], inflation),
        specificity=_mean_rate(rates[:, 0], counts[:, 0], inflation),
        levels=list(subgroups(held, bootstrap, [named])),
    )


def _leaves_enough(test: np.ndarray, outcome: Binary, people: np.ndarray) -> bool:
    train = ~np.isin(people, people[test])
    strata = outcome.take(train).strata(pd.factorize(people[train])[0]) if train.any() else np.empty(0, int)
    return bool(np.bincount(strata, minlength=2).min() >= _LEAST_TRAINING_PEOPLE)


def _common(figures: np.ndarray, sizes: np.ndarray) -> float:
    """The figure of all levels together, kept off 0 and 1.

    Variances are taken at this and not at each level's own figure, which would give a lucky level more weight.
    """
    return float((figures @ sizes + 1) / (sizes.sum() + 2))


def _auc_variances(aucs: np.ndarray, controls: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """Hanley and McNeil's formula, in Newcombe's form that treats the classes alike."""
    auc = _common(aucs, np.minimum(cases, controls))
    others = np.maximum((cases + controls) / 2 - 1, 0)
    return auc * (1 - auc) * (1 + others * ((1 - auc) / (2 - auc) + auc / (1 + auc))) / (cases * controls)


def _mean_rate(right: np.ndarray, sizes: np.ndarray, inflation: float) -> Estimate:
    rates, sizes = right[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0]
    rate = _common(rates, sizes)
    return mean_across_levels(rates, rate * (1 - rate) / sizes, inflation)
