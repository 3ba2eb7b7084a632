"""Chaibub Neto's two permutation tests. Every shuffle fits the whole method again."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from phonate.cohort.covariate import Covariate, Role
from phonate.cohort.outcome import Binary
from phonate.core.records import Number, Record
from phonate.core.statistics import person_folds, person_weights, weighted_auc
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.covariates import subgroupings, with_role
from phonate.evaluation.crossvalidation import Protocol
from phonate.evaluation.folds import Fold, Trial, fit_in_folds, folds_of
from phonate.evaluation.splits import Split, held_out_once
from phonate.methods.fitting.base import margins

_TEST_FOLDS = 3  # one fixed split, with a third held out
_REDRAWS = 100


class PermutationTest(Record):
    """`p_signal` sets the true labels' AUC against the shuffles', and `p_confounded` the shuffles' against chance."""

    permutations: int
    observed_auc: Number
    null_aucs: list[Number]
    null_median: Number
    null_mean: Number
    null_sd: Number
    chance_sd: Number
    p_signal: Number
    p_confounded: Number


class ConfounderTest(PermutationTest):
    adjusted_auc: Number
    within: list[str]


class Permutations(Record):
    confounders: ConfounderTest
    identity: PermutationTest | None


def permutation_tests(
    trial: Trial,
    covariates: Sequence[Covariate],
    bootstrap: Bootstrap[Binary],
    count: int,
    protocol: Protocol,
) -> Permutations:
    outcome, people = bootstrap.outcome, bootstrap.people
    within = [band for one in with_role(covariates, Role.ESSENTIAL) for band in subgroupings([one], people)]
    return Permutations(
        confounders=_confounder_test(trial, outcome, people, within, count, protocol),
        identity=_identity_test(trial, outcome, people, count, protocol) if bootstrap.has_repeats else None,
    )


def _identity_test(
    trial: Trial, outcome: Binary, people: np.ndarray, count: int, protocol: Protocol
) -> PermutationTest:
    """Labels shuffled between people, under a split by recording: what recognising people alone achieves."""
    random = np.random.default_rng([protocol.seed, 1])
    labels = outcome.values
    test = person_folds(labels, np.arange(len(labels)), _TEST_FOLDS, random) == 0
    commonest = outcome.strata(people)

    def shuffled() -> np.ndarray:
        for _ in range(_REDRAWS):
            drawn = random.permutation(commonest)[people]
            if all(len(np.unique(drawn[side])) == 2 for side in (test, ~test)):
                break
        return drawn

    split = held_out_once(test, people, protocol.seed)
    return _compared(trial, split, labels, [shuffled() for _ in range(count)], protocol)


def _confounder_test(
    trial: Trial,
    outcome: Binary,
    people: np.ndarray,
    within: Sequence[Covariate],
    count: int,
    protocol: Protocol,
) -> ConfounderTest:
    """One row per person, labels shuffled only among people of one stratum: what the confounders alone achieve."""
    random = np.random.default_rng([protocol.seed, 2])
    order = random.permutation(len(people))
    rows = order[np.unique(people[order], return_index=True)[1]]
    labels = outcome.values[rows]
    test = person_folds(labels, people[rows], _TEST_FOLDS, random) == 0
    blocks = pd.Series(labels).groupby([*(one.values[rows] for one in within), test])
    shuffles = [
        blocks.transform(lambda block: random.permutation(block.to_numpy())).to_numpy() for _ in range(count)
    ]
    split = held_out_once(test, people[rows], protocol.seed)
    result = _compared(replace(trial, inputs=trial.inputs.take(rows)), split, labels, shuffles, protocol)
    gap = result.observed_auc - result.null_mean
    adjusted = (
        np.clip(0.5 + gap * result.chance_sd / result.null_sd, 0, 1) if result.null_sd > 0 else math.nan
    )
    return ConfounderTest(**result.fields_given(), adjusted_auc=adjusted, within=[one.name for one in within])


def _test_margins(family: Sequence[Trial], fold: Fold) -> list[np.ndarray]:
    (trial,) = family
    training, test = fold.sides(trial.inputs)
    return [margins(trial.method.fit(training, fold.targets, fold.people, seed=fold.seed).estimator, test)]


def _compared(
    trial: Trial, split: Split, labels: np.ndarray, shuffles: list[np.ndarray], protocol: Protocol
) -> PermutationTest:
    labellings, test = [labels, *shuffles], split.tested
    folds = [fold for one in labellings for fold in folds_of(split, Binary(one))]
    (tested,) = fit_in_folds(_test_margins, [trial], folds, protocol.workers, activity="Permuting").values()
    weights = person_weights(split.people[test])
    observed, *others = (
        float(weighted_auc(scores, one[test], weights))
        for scores, one in zip(tested, labellings, strict=True)
    )
    null = np.array(others)
    controls, cases = np.bincount(labels[test], minlength=2)
    chance_sd = float(np.sqrt((controls + cases + 1) / (12 * controls * cases)))
    return PermutationTest(
        permutations=len(null),
        observed_auc=observed,
        null_aucs=np.sort(null).round(4).tolist(),
        null_median=float(np.median(null)),
        null_mean=float(null.mean()),
        null_sd=float(null.std()),
        chance_sd=chance_sd,
        p_signal=float((1 + (null >= observed).sum()) / (1 + len(null))),
        p_confounded=float(ndtr((0.5 - np.median(null)) / chance_sd)),
    )
