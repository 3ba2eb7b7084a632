"""Accuracy per recording, each weighted by 1 ÷ its person's recordings."""

from typing import Any

import numpy as np

from phonate.core.statistics import sigmoid, weighted_auc
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.resampling import Estimate, Resampler

# With fewer people of a class, a subgroup's figures would be noise and might point to someone.
LEAST_SUBGROUP_PEOPLE = 5


def metrics(held: HeldOut, sample: Resampler) -> dict[str, Estimate]:
    hits, misses, false_alarms, clears = confusion(held, sample)
    cases = sample.labels == 1
    with np.errstate(invalid="ignore", divide="ignore"):
        sensitivity, specificity = hits / (hits + misses), clears / (clears + false_alarms)
        both = np.where(np.isfinite(sensitivity + specificity), 1, np.nan)  # one class alone has no F-score
        figures = {
            "auc": sample.share(sample.auc(held.margins)),
            "accuracy": sample.share((hits + clears) / (hits + misses + false_alarms + clears)),
            "balanced_accuracy": sample.share((sensitivity + specificity) / 2),
            "sensitivity": sample.share(sensitivity, cases),
            "specificity": sample.share(specificity, ~cases),
            "f_score_cases": sample.share(both * 2 * hits / (2 * hits + misses + false_alarms)),
            "f_score_controls": sample.share(both * 2 * clears / (2 * clears + misses + false_alarms)),
            "brier": sample.share(sample.mean(((held.scores - sample.labels) ** 2).mean(axis=0))),
        }
    rates = [figures["sensitivity"], figures["specificity"]]
    values = [rate["value"] for rate in rates]
    if None not in values and (0 in values or 1 in values):
        # Resampling sees no doubt about a class that is all right or all wrong, but its own interval does.
        figures["accuracy"] = _blended(rates, float(sample.mean(sample.labels)[0]))
        figures["balanced_accuracy"] = _blended(rates, 0.5)
    return figures


def _blended(rates: list[Estimate], share_of_first: float) -> Estimate:
    """The weighted mean of two independent rates, by Newcombe's squaring and adding of their intervals."""
    parts = np.array([list(rate.values()) for rate in rates]) * [[share_of_first], [1 - share_of_first]]
    value, low, high = (parts[:, 0].sum() + [0, -1, 1] * np.hypot(*(parts - parts[:, :1]))).tolist()
    return Estimate(value=value, low=low, high=high)


def confusion(held: HeldOut, sample: Resampler) -> list[np.ndarray]:
    """True positives, false negatives, false positives and true negatives in each draw, in people."""
    flagged = held.flagged.mean(axis=0)
    return [
        sample.total(truth * answer)
        for truth in (sample.labels, 1 - sample.labels)
        for answer in (flagged, 1 - flagged)
    ]


def two_by_two(held: HeldOut, sample: Resampler) -> dict[str, float]:
    names = ("cases_flagged", "cases_not_flagged", "controls_flagged", "controls_not_flagged")
    return {name: float(draws[0]) for name, draws in zip(names, confusion(held, sample), strict=True)}


def predictive_values(figures: dict[str, Estimate], prevalence: float) -> dict[str, Estimate]:
    """The share of flags, and of non-flags, that are right at this prevalence.

    The intervals combine those of sensitivity and specificity on the log scale of the likelihood ratio.
    """
    sensitivity, specificity = (
        np.array(list(figures[name].values()), float) for name in ("sensitivity", "specificity")
    )
    odds = prevalence / (1 - prevalence)
    return {
        "positive": _posterior(odds, sensitivity, 1 - specificity),
        "negative": _posterior(1 / odds, specificity, 1 - sensitivity),
    }


def _posterior(odds: float, right: np.ndarray, wrong: np.ndarray) -> Estimate:
    """`right` and `wrong` are rates as (value, at its worst, at its best)."""
    if np.isnan(right + wrong).any() or right[0] + wrong[0] == 0:
        return Estimate(value=None, low=None, high=None)
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log([right, wrong])
        ratio = logs[0] - logs[1]
        combined = ratio[0] + np.array([0, -1, 1]) * np.hypot(*(logs - logs[:, :1]))
    # A rate of zero has no log, and then both rates take their limits at once.
    value, low, high = sigmoid(np.log(odds) + (combined if np.isfinite(ratio[0]) else ratio)).tolist()
    return Estimate(value=value, low=low, high=high)


def repeated_recordings(held: HeldOut, sample: Resampler) -> dict[str, Estimate]:
    """With repeats: the AUC of each person's mean score or, where labels change, the AUC within people."""
    if sample.weights.min() == 1:
        return {}
    changing = changing_people(sample.labels, sample.people)
    if not changing.any():
        means = np.array(
            [np.bincount(sample.people, row * sample.weights)[sample.people] for row in held.margins]
        )
        return {"auc_per_person": sample.share(sample.auc(means))}
    within = np.zeros(len(sample.labels))
    for person in np.unique(sample.people[changing]):
        rows = sample.people == person
        within[rows] = np.mean(
            [weighted_auc(row[rows], sample.labels[rows], np.ones(rows.sum())) for row in held.margins]
        )
    return {"auc_within_person": sample.share(sample.mean(within, changing), changing)}


def changing_people(labels: np.ndarray, people: np.ndarray) -> np.ndarray:
    """A mask of the recordings of people who are a case in one and a control in another."""
    return np.isin(people, np.intersect1d(people[labels == 0], people[labels == 1]))


def subgroups(held: HeldOut, sample: Resampler, groupings: dict[str, np.ndarray]) -> list[dict[str, Any]]:
    """Figures for each level of each grouping; None where a class has too few people in it."""
    flagged, errors = held.flagged.mean(axis=0), (held.scores - sample.labels) ** 2
    found = []
    for by, levels in groupings.items():
        for level in sorted(set(levels) - {""}):
            rows = levels == level
            cases, controls = rows & (sample.labels == 1), rows & (sample.labels == 0)
            sizes = [sample.count_people(side) for side in (cases, controls)]
            enough = [size >= LEAST_SUBGROUP_PEOPLE for size in sizes]
            found.append(
                {
                    "by": by,
                    "level": level,
                    "cases": sizes[0],
                    "controls": sizes[1],
                    "auc": sample.share(sample.auc(held.margins, rows), rows) if all(enough) else None,
                    "sensitivity": sample.share(sample.mean(flagged, cases), cases) if enough[0] else None,
                    "specificity": sample.share(sample.mean(1 - flagged, controls), controls)
                    if enough[1]
                    else None,
                    "brier": sample.share(sample.mean(errors.mean(axis=0), rows), rows)
                    if any(enough)
                    else None,
                }
            )
    return found
