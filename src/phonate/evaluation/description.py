"""A cohort in figures that name nobody."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ConfigDict, Field

from phonate.cohort.cohort import Cohort
from phonate.cohort.covariate import Covariate, Role
from phonate.cohort.outcome import Binary
from phonate.core.records import Number, Record
from phonate.core.statistics import person_weights
from phonate.evaluation.binary.baselines import separation
from phonate.evaluation.covariate_audit import ALPHA

IN_TRAINING = "in-training"
# Reasons for which a row was never wanted, as opposed to wanted but unusable.
CHOSEN_EXCLUSIONS = (
    *("filtered", "not-sampled", "not-diagnosed", "repeated-row", "other-task", "rare-task", IN_TRAINING),
    *("missing-label", "other-label", "unknown-group", "missing-person"),
)
_LEAST_REPORTED_PEOPLE = 3


class Summary(Record):
    """One covariate in one class, in people: the size of each of its `levels`, or its `mean` and `sd`."""

    unknown: int
    levels: dict[str, int] = Field(default_factory=dict)
    mean: Number = math.nan
    sd: Number = math.nan


class Size(Record):
    people: int
    recordings: int


class ClassDescription(Size):
    """In results.json, each covariate's summary stands under its name, beside `people` and `recordings`."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Summary] = Field(init=False)

    @property
    def summaries(self) -> dict[str, Summary]:
        return self.__pydantic_extra__


class CohortDescription(Record):
    cases: ClassDescription
    controls: ClassDescription
    target: str
    positive: list[str]
    people_whose_label_changes: int
    share_of_cases: Number


class FlowStep(Record):
    reason: str
    recordings: int
    cases: int = 0
    controls: int = 0
    """Only a binary outcome has these two."""
    people_lost: int


class Flow(Record):
    """From the table's `rows` and `people` to the recordings studied, reason by reason."""

    rows: int
    people: int
    excluded: list[FlowStep]


class LostCounts(Record):
    """Of one class's wanted `recordings` and `people`, those that got no score at all."""

    recordings: int
    recordings_lost: int
    people: int
    people_lost: int


class Losses(Record):
    """The share of each class's recordings that was wanted but unusable, and whether the classes differ."""

    cases: Number
    controls: Number
    p: Number
    """From a test in which each person counts once."""
    unequal: bool
    counts: dict[str, LostCounts] = Field(default_factory=dict)


def describe(cohort: Cohort, covariates: Sequence[Covariate]) -> CohortDescription:
    """The two classes side by side. Each person counts once."""
    outcome, people = cohort.binary, cohort.people
    return CohortDescription(
        **describe_classes(cohort, covariates),
        target=outcome.column,
        positive=list(outcome.positive),
        people_whose_label_changes=len(np.unique(people[outcome.changing(people)])),
        share_of_cases=float(np.average(outcome.values, weights=person_weights(people))),
    )


def describe_classes(cohort: Cohort, covariates: Sequence[Covariate]) -> dict[str, ClassDescription]:
    people = cohort.people
    shown = [one.pooled(people) for one in covariates if not one.roles & (Role.NAME_FORM | Role.UNNAMED)]

    def side(rows: np.ndarray) -> ClassDescription:
        summaries = {one.name: _summary(one.take(rows), people[rows]) for one in shown}
        size = int(cohort.visits["person"][rows].nunique())
        return ClassDescription(people=size, recordings=int(cohort.recording_counts[rows].sum()), **summaries)

    return {name: side(rows) for name, rows in cohort.outcome.classes.items()}


def flow(cohort: Cohort) -> Flow:
    gone = pd.DataFrame(cohort.excluded, columns=["file", "reason", "message", "person", "label"])
    remaining = set(cohort.visits["person"])
    steps = []
    for reason, rows in reversed(list(gone.groupby("reason", sort=False))):
        lost = set(rows["person"]) - remaining - {""}
        remaining |= lost
        classes = Binary(rows["label"].to_numpy()).classes if cohort.outcome.kind == "binary" else {}
        counts = {name: int(members.sum()) for name, members in classes.items()}
        steps.append(FlowStep(reason=reason, recordings=len(rows), people_lost=len(lost), **counts))
    return Flow(
        rows=int(cohort.recording_counts.sum()) + len(gone), people=len(remaining), excluded=steps[::-1]
    )


@dataclass(frozen=True, eq=False)
class WantedRecordings:
    """Those that were used, and then those that were wanted but unusable."""

    labels: list[Any]
    people: np.ndarray
    lost: Covariate
    """1 for a recording that was unusable, and otherwise 0."""


def wanted_recordings(cohort: Cohort) -> WantedRecordings:
    cohort = cohort.take(np.arange(len(cohort.visits)).repeat(cohort.recording_counts))
    lost = [one for one in cohort.excluded if one.reason not in CHOSEN_EXCLUSIONS and one.label is not None]
    people = pd.factorize(np.array([*cohort.visits["person"], *(one.person for one in lost)], object))[0]
    return WantedRecordings(
        [*cohort.outcome.as_list(), *(one.label for one in lost)],
        people,
        Covariate("lost", Role.CONDITION, (np.arange(len(people)) >= len(cohort.recordings)).astype(float)),
    )


def losses(cohort: Cohort) -> Losses:
    recordings = wanted_recordings(cohort)
    wanted, people, dropped = Binary(np.array(recordings.labels)), recordings.people, recordings.lost.values
    scored = np.isin(people, people[dropped == 0])
    counts = {
        name: LostCounts(
            recordings=int(rows.sum()),
            recordings_lost=int(dropped[rows].sum()),
            people=len(np.unique(people[rows])),
            people_lost=len(np.unique(people[rows & ~scored])),
        )
        for name, rows in wanted.classes.items()
    }
    shares = {name: dropped[rows].mean() if rows.any() else math.nan for name, rows in wanted.classes.items()}
    p = separation(recordings.lost, wanted, people).p
    return Losses(**shares, p=p, unequal=p < ALPHA, counts=counts)


def _summary(covariate: Covariate, people: np.ndarray) -> Summary:
    weights, present = person_weights(people), covariate.present
    unknown = round(float(weights[~present].sum()))
    values, weights = covariate.values[present], weights[present]
    if not covariate.is_numeric:
        return Summary(
            unknown=unknown, levels=pd.Series(weights).groupby(values).sum().round().astype(int).to_dict()
        )
    if len(np.unique(people[present])) < _LEAST_REPORTED_PEOPLE:
        return Summary(unknown=unknown, mean=math.nan, sd=math.nan)
    mean, count = np.average(values, weights=weights), weights.sum()
    variance = np.average((values - mean) ** 2, weights=weights)
    return Summary(unknown=unknown, mean=mean, sd=np.sqrt(variance * count / max(count - 1, 1)))
