"""The content of results.json for a rerun of Ozkanca et al."""

from typing import Literal

from phonate.core.records import Number, Record
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.bootstrap import Estimate
from phonate.papers.records import ByProtocol, PublishedRow, ReplicationResults


class Tables(Record):
    methods: list[PublishedRow]


class GroupSize(Record):
    """Its people on each side of the paper's split, and in the paper's own cohort."""

    group: str
    training: int
    test: int
    published: int | None


class ScoreAndMood(Record):
    """A severity score's correlation with the label and with the mood question's answer, and its mean by class."""

    correlation: Estimate
    frequency_correlation: Estimate | None
    controls: Number
    cases: Number


class Histogram(Record):
    edges: list[float]
    controls: list[int]
    cases: list[int]


class Spread(Record):
    group: str
    people: int
    percentiles: list[float]
    """The 10th, 25th, 50th, 75th and 90th."""


class SeverityDescription(Record):
    column: str
    published: dict[str, float]
    scores: dict[str, ScoreAndMood]
    histogram: Histogram
    spread: list[Spread]


class TopFeature(Record):
    feature: str
    folds: int
    """The leak-free folds in which it is among the first too."""


class OzkancaResults(ReplicationResults):
    paper: Literal["ozkanca"]
    tables: Tables
    gains: dict[str, ByProtocol[Metrics]]
    """Of each method that has voice and severity, over severity alone."""
    diagnosed_only: bool
    distribution: list[GroupSize]
    severity: SeverityDescription
    top_features: list[TopFeature] | None
