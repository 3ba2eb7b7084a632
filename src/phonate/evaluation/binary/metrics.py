"""Accuracy per recording, each weighted by 1 ÷ its person's recordings."""

from collections.abc import Iterator, Sequence

import numpy as np

from phonate.cohort.covariate import Covariate
from phonate.cohort.outcome import Binary
from phonate.core.records import Number, Record
from phonate.core.statistics import sigmoid, weighted_auc
from phonate.evaluation.binary.auc import auc_draws
from phonate.evaluation.bootstrap import UNMEASURED, Bootstrap, Estimate
from phonate.evaluation.crossvalidation import HeldOut

# With fewer people of a class, a subgroup's figures would be noise and might point to someone.
LEAST_SUBGROUP_PEOPLE = 5

Metrics = dict[str, Estimate]


class TwoByTwo(Record):
    """In people, each shared between their recordings."""

    cases_flagged: Number
    cases_not_flagged: Number
    controls_flagged: Number
    controls_not_flagged: Number


class PredictiveValues(Record):
    positive: Estimate
    negative: Estimate


class FlagRate(Record):
    """Of one of the labels that count as a control. It is None where they have too few people."""

    label: str
    people: int
    flagged: Estimate | None


class Subgroup(Record):
    """A figure is None where a class that it needs has too few people."""

    by: str
    level: str
    cases: int
    controls: int
    auc: Estimate | None
    sensitivity: Estimate | None
    specificity: Estimate | None
    brier: Estimate | None


def metrics(held: HeldOut, bootstrap: Bootstrap[Binary]) -> Metrics:
    hits, misses, false_alarms, clears = confusion(held, bootstrap)
    cases = bootstrap.outcome.cases
    with np.errstate(invalid="ignore", divide="ignore"):
        sensitivity, specificity = hits / (hits + misses), clears / (clears + false_alarms)
        both = np.where(np.isfinite(sensitivity + specificity), 1, np.nan)  # an F-score needs both classes
        figures = {
            "auc": bootstrap.share(auc_draws(held.margins, bootstrap)),
            "accuracy": bootstrap.share((hits + clears) / (hits + misses + false_alarms + clears)),
            "balanced_accuracy": bootstrap.share((sensitivity + specificity) / 2),
            "sensitivity": bootstrap.share(sensitivity, cases),
            "specificity": bootstrap.share(specificity, ~cases),
            "f_score_cases": bootstrap.share(both * 2 * hits / (2 * hits + misses + false_alarms)),
            "f_score_controls": bootstrap.share(both * 2 * clears / (2 * clears + misses + false_alarms)),
            "brier": bootstrap.share(
                bootstrap.mean(((held.scores - bootstrap.outcome.values) ** 2).mean(axis=0))
            ),
        }
    rates = [figures["sensitivity"], figures["specificity"]]
    if all(rate.measured for rate in rates) and any(rate.value in (0, 1) for rate in rates):
        # A class that is all right or all wrong never varies in the draws, so its own interval is used instead.
        figures["accuracy"] = _blended(rates, float(bootstrap.mean(bootstrap.outcome.values)[0]))
        figures["balanced_accuracy"] = _blended(rates, 0.5)
    return figures


def _blended(rates: list[Estimate], share_of_first: float) -> Estimate:
    """The weighted mean of two independent rates, by Newcombe's squaring and adding of their intervals."""
    parts = np.array([rate.as_array() for rate in rates]) * [[share_of_first], [1 - share_of_first]]
    value, low, high = (parts[:, 0].sum() + [0, -1, 1] * np.hypot(*(parts - parts[:, :1]))).tolist()
    return Estimate(value=value, low=low, high=high)


def confusion(held: HeldOut, bootstrap: Bootstrap[Binary]) -> list[np.ndarray]:
    """True positives, false negatives, false positives and true negatives in each draw, in people."""
    flagged = held.flagged.mean(axis=0)
    return [
        bootstrap.total(truth * answer)
        for truth in (bootstrap.outcome.values, 1 - bootstrap.outcome.values)
        for answer in (flagged, 1 - flagged)
    ]


def two_by_two(held: HeldOut, bootstrap: Bootstrap[Binary]) -> TwoByTwo:
    hits, misses, false_alarms, clears = (float(draws[0]) for draws in confusion(held, bootstrap))
    return TwoByTwo(
        cases_flagged=hits,
        cases_not_flagged=misses,
        controls_flagged=false_alarms,
        controls_not_flagged=clears,
    )


def flag_rates(held: HeldOut, bootstrap: Bootstrap[Binary]) -> Iterator[FlagRate]:
    """Where several labels count as a control, how often each is flagged."""
    outcome, flagged = bootstrap.outcome, held.flagged.mean(axis=0)
    for label in sorted(set(outcome.pooled[outcome.controls])) if outcome.pooled is not None else ():
        rows = outcome.controls & (outcome.pooled == label)
        people = bootstrap.count_people(rows)
        rate = (
            bootstrap.share(bootstrap.mean(flagged, rows), rows) if people >= LEAST_SUBGROUP_PEOPLE else None
        )
        yield FlagRate(label=label, people=people, flagged=rate)


def predictive_values(figures: Metrics, prevalence: float) -> PredictiveValues:
    """The share of flags, and of non-flags, that are right at this prevalence.

    The intervals combine those of sensitivity and specificity on the log scale of the likelihood ratio.
    """
    sensitivity, specificity = (figures["sensitivity"].as_array(), figures["specificity"].as_array())
    odds = prevalence / (1 - prevalence)
    return PredictiveValues(
        positive=_posterior(odds, sensitivity, 1 - specificity),
        negative=_posterior(1 / odds, specificity, 1 - sensitivity),
    )


def _posterior(odds: float, right: np.ndarray, wrong: np.ndarray) -> Estimate:
    """`right` and `wrong` are rates as (value, at its worst, at its best)."""
    if np.isnan(right + wrong).any() or right[0] + wrong[0] == 0:
        return UNMEASURED
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log([right, wrong])
        ratio = logs[0] - logs[1]
        combined = ratio[0] + np.array([0, -1, 1]) * np.hypot(*(logs - logs[:, :1]))
    # A rate of zero has no log, and then both rates take their limits at once.
    value, low, high = sigmoid(np.log(odds) + (combined if np.isfinite(ratio[0]) else ratio)).tolist()
    return Estimate(value=value, low=low, high=high)


def repeated_recordings(held: HeldOut, bootstrap: Bootstrap[Binary]) -> Metrics:
    """With repeats: the AUC of each person's mean score or, where labels change, the AUC within people."""
    if not bootstrap.has_repeats:
        return {}
    changing = bootstrap.outcome.changing(bootstrap.people)
    if not changing.any():
        means = np.array(
            [np.bincount(bootstrap.people, row * bootstrap.weights)[bootstrap.people] for row in held.margins]
        )
        return {"auc_per_person": bootstrap.share(auc_draws(means, bootstrap))}
    within = np.zeros(len(bootstrap.outcome.values))
    for person in np.unique(bootstrap.people[changing]):
        rows = bootstrap.people == person
        within[rows] = np.mean(
            [
                weighted_auc(row[rows], bootstrap.outcome.values[rows], np.ones(rows.sum()))
                for row in held.margins
            ]
        )
    return {"auc_within_person": bootstrap.share(bootstrap.mean(within, changing), changing)}


def subgroups(
    held: HeldOut, bootstrap: Bootstrap[Binary], groupings: Sequence[Covariate]
) -> Iterator[Subgroup]:
    """Figures for each level of each grouping."""
    flagged, errors = held.flagged.mean(axis=0), ((held.scores - bootstrap.outcome.values) ** 2).mean(axis=0)

    def mean(values: np.ndarray, rows: np.ndarray) -> Estimate:
        return bootstrap.share(bootstrap.mean(values, rows), rows)

    for grouping in groupings:
        for level in grouping.levels:
            rows = grouping.values == level
            cases, controls = rows & bootstrap.outcome.cases, rows & bootstrap.outcome.controls
            sizes = [bootstrap.count_people(side) for side in (cases, controls)]
            enough = [size >= LEAST_SUBGROUP_PEOPLE for size in sizes]
            yield Subgroup(
                by=grouping.name,
                level=level,
                cases=sizes[0],
                controls=sizes[1],
                auc=bootstrap.share(auc_draws(held.margins, bootstrap, rows), rows) if all(enough) else None,
                sensitivity=mean(flagged, cases) if enough[0] else None,
                specificity=mean(1 - flagged, controls) if enough[1] else None,
                brier=mean(errors, rows) if any(enough) else None,
            )
