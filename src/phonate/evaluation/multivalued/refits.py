"""The checks that fit the first method again: on other levels of a covariate, and under a split by rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from phonate.cohort.covariate import Covariate
from phonate.cohort.outcome import Outcome
from phonate.core.records import Record
from phonate.evaluation.across_levels import level_batches, mean_across_levels
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.bootstrap import UNMEASURED, Bootstrap, Estimate
from phonate.evaluation.crossvalidation import Protocol
from phonate.evaluation.folds import Fold, Trial, fit_in_folds
from phonate.evaluation.multivalued.figures import Figures
from phonate.evaluation.multivalued.predictions import fit_fold, predict_in_folds
from phonate.evaluation.splits import by_person, fitted_elsewhere

LEAST_SUBGROUP_PEOPLE = 10
_LEAST_TRAINING_PEOPLE, _LEAST_OF_A_CLASS = 10, 3
_LEAST_RANKED_PEOPLE = 4


class Subgroup(Record):
    """It has no figures if it has too few people."""

    by: str
    level: str
    people: int
    figures: Metrics | None


class HoldOut(Record):
    """The first method on each level of a covariate, having learnt from none of that level's people."""

    by: str
    level_count: int
    untested: int
    """Levels without which too few people were left to learn from."""
    compared: int
    """Levels with people enough, and different enough, to be put in order."""
    ranking: Estimate
    """The mean over those levels of the rank correlation or AUC within each."""
    figures: Metrics
    """Of all the tested levels' people together."""
    levels: list[Subgroup]


class Inflation(Record):
    """The first method's figures with people on both sides of every split, and its gain in the leading one."""

    by_recording: Metrics
    inflation: Estimate


def subgroups(
    scores: np.ndarray, grouping: Covariate, bootstrap: Bootstrap, figures: Figures
) -> list[Subgroup]:
    found = []
    for level in grouping.levels:
        rows = grouping.values == level
        people = bootstrap.count_people(rows)
        own = figures.metrics(scores, bootstrap, rows) if people >= LEAST_SUBGROUP_PEOPLE else None
        found.append(Subgroup(by=grouping.name, level=level, people=people, figures=own))
    return found


def hold_out_levels(
    trial: Trial, covariate: Covariate, bootstrap: Bootstrap, figures: Figures, protocol: Protocol
) -> HoldOut:
    """Someone with recordings in a level that is left out trains with none of their recordings."""
    outcome, people, count = bootstrap.outcome, bootstrap.people, len(covariate.levels)
    sides = [(test, np.isin(people, people[test])) for test in level_batches(covariate)]
    sides = [(test, out) for test, out in sides if _can_learn(outcome.take(~out), people[~out])]
    if not sides:
        return HoldOut(
            by=covariate.name,
            level_count=count,
            untested=count,
            compared=0,
            ranking=UNMEASURED,
            figures={},
            levels=[],
        )
    folds = [Fold(out, outcome.values[~out], people[~out], protocol.seed) for _, out in sides]
    (results,) = fit_in_folds(fit_fold, [trial], folds, protocol.workers, activity="Holding out").values()
    scores = np.zeros((1, len(people), results[0].scores.shape[1]))
    for (test, out), result in zip(sides, results, strict=True):
        scores[0, test] = result.scores[test[out]]
    tested = np.any([test for test, _ in sides], axis=0)
    own = Bootstrap(outcome.take(tested), fitted_elsewhere(people[tested], protocol.seed))
    found = by_level(scores[:, tested], covariate.take(tested), own, figures, bootstrap.inflation)
    return found.model_copy(update={"level_count": count, "untested": count - found.level_count})


def by_level(
    scores: np.ndarray, covariate: Covariate, bootstrap: Bootstrap, figures: Figures, inflation: float = 1
) -> HoldOut:
    """From scores given by a model that learnt from nobody in the row's level."""
    sizes = pd.Series(bootstrap.people).groupby(covariate.values).nunique().drop("", errors="ignore")
    ranked = sizes[sizes >= _LEAST_RANKED_PEOPLE]
    within = np.array(
        [figures.ranking_draws(scores, bootstrap, covariate.values == one)[0] for one in ranked.index]
    )
    compared = np.isfinite(within)
    # The mean is taken on a scale from 0 to 1 with chance at a half, where a ranking of n people by a model that
    # knows nothing has a variance of about 1 ÷ 3(n − 1) as an AUC, and less as a correlation.
    stretch = 2 * (1 - figures.chance)
    variances = 1 / (3 * (ranked.to_numpy()[compared] - 1))
    mean = mean_across_levels(0.5 + (within[compared] - figures.chance) / stretch, variances, inflation)
    value, low, high = (figures.chance + stretch * (mean.as_array() - 0.5)).tolist()
    large = pd.Series(covariate.values).isin(sizes.index[sizes >= LEAST_SUBGROUP_PEOPLE])
    return HoldOut(
        by=covariate.name,
        level_count=len(sizes),
        untested=0,
        compared=int(compared.sum()),
        ranking=Estimate(value=value, low=low, high=high),
        figures=figures.metrics(scores, bootstrap),
        levels=subgroups(
            scores, covariate.with_values(np.where(large, covariate.values, "")), bootstrap, figures
        ),
    )


def _can_learn(outcome: Outcome, people: np.ndarray) -> bool:
    return (
        len(np.unique(people)) >= _LEAST_TRAINING_PEOPLE
        and min(outcome.people_per_class(people).values()) >= _LEAST_OF_A_CLASS
        and bool(np.ptp(outcome.values))
    )


def identity_inflation(
    trial: Trial, honest: np.ndarray, bootstrap: Bootstrap, figures: Figures, protocol: Protocol
) -> Inflation | None:
    """One more cross-validation, whose inner folds ignore people too. None if nobody has two recordings."""
    if not bootstrap.has_repeats:
        return None
    outcome, rows = bootstrap.outcome, np.arange(len(bootstrap.people))
    split = by_person(outcome, rows, folds=bootstrap.split.folds.max() + 1, repeats=1, seed=protocol.seed)
    (leaky,) = predict_in_folds([trial], outcome, split, protocol.workers).values()
    by_rows = Bootstrap(outcome, replace(split, people=bootstrap.split.people))
    inflated = figures.lead_draws(leaky.scores, by_rows)
    return Inflation(
        by_recording=figures.metrics(leaky.scores, by_rows),
        inflation=figures.gain(inflated, figures.lead_draws(honest, bootstrap), bootstrap),
    )
