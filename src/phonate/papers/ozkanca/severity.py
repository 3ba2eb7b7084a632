"""How severity and mood go together in a cohort of one row a person, as Ozkanca et al. describe theirs."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.stats import pearsonr

from phonate.cohort.cohort import Cohort
from phonate.evaluation.binary.bins import round_step
from phonate.evaluation.binary.metrics import LEAST_SUBGROUP_PEOPLE
from phonate.evaluation.bootstrap import UNMEASURED, Estimate
from phonate.papers.ozkanca.records import GroupSize, Histogram, ScoreAndMood, SeverityDescription, Spread

_FREQUENCIES = ("never", "occasionally", "sometimes", "often", "always")
_MOST_BINS = 20
_PUBLISHED = {"correlation": 0.3936, "cases": 15.43, "controls": 6.25}
_PUBLISHED_PEOPLE = {"controls": 603, "never": 603, "cases": 318, "all": 921}


def distribution(cohort: Cohort, tested: np.ndarray) -> list[GroupSize]:
    """The people on each side of the paper's split."""
    groups = dict(_frequencies(cohort)) | dict(_classes(cohort)) | {"all": np.ones(len(tested), bool)}
    return [
        GroupSize(
            group=name,
            training=int((rows & ~tested).sum()),
            test=int((rows & tested).sum()),
            published=_PUBLISHED_PEOPLE.get(name),
        )
        for name, rows in groups.items()
    ]


def describe_severity(cohort: Cohort, other_scores: Sequence[str]) -> SeverityDescription:
    severity, frequency = cohort.covariates["severity"].values, cohort.extra.get("mood_frequency")
    scores = {"severity": severity} | {name: cohort.extra[name] for name in other_scores}
    edges = _edges(severity)
    counts = {side: np.histogram(severity[members], edges)[0].tolist() for side, members in _classes(cohort)}
    return SeverityDescription(
        column=str(cohort.columns.severity),
        published=_PUBLISHED,
        scores={
            name: ScoreAndMood(
                correlation=_correlation(values, cohort.labels),
                frequency_correlation=None if frequency is None else _correlation(values, frequency),
                **{side: values[members].mean() for side, members in _classes(cohort)},
            )
            for name, values in scores.items()
        },
        histogram=Histogram(edges=edges.tolist(), **counts),
        spread=[
            Spread(
                group=name,
                people=int(members.sum()),
                percentiles=np.percentile(severity[members], [10, 25, 50, 75, 90]).tolist(),
            )
            for name, members in list(_frequencies(cohort)) or _classes(cohort)
            if members.sum() >= LEAST_SUBGROUP_PEOPLE
        ],
    )


def _classes(cohort: Cohort) -> Iterator[tuple[str, np.ndarray]]:
    yield from reversed(cohort.outcome.classes.items())


def _frequencies(cohort: Cohort) -> Iterator[tuple[str, np.ndarray]]:
    """Nothing unless the table has the answers to the mood question."""
    answers = cohort.extra.get("mood_frequency")
    if answers is not None and np.isin(answers, range(len(_FREQUENCIES))).any():
        yield from ((name, answers == level) for level, name in enumerate(_FREQUENCIES))


def _correlation(first: np.ndarray, second: np.ndarray) -> Estimate:
    present = np.isfinite(second)
    if present.sum() < LEAST_SUBGROUP_PEOPLE or not (np.ptp(first[present]) and np.ptp(second[present])):
        return UNMEASURED
    found = pearsonr(first[present], second[present])
    low, high = found.confidence_interval()
    return Estimate(value=found.statistic, low=low, high=high)


def _edges(values: np.ndarray) -> np.ndarray:
    """Of bins of a round width, the last of which ends above the largest value."""
    least = (np.ptp(values) or 1) / _MOST_BINS
    width = round_step(max(least, 1) if (values % 1 == 0).all() else least)
    return (width * np.arange(values.min() // width, values.max() // width + 2)).round(9)
