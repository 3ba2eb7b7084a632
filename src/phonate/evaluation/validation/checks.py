"""The parts of results.json that only a validation has."""

from typing import Literal

from phonate.core.records import Number, Record
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.validation.scales import OffScale
from phonate.model.card import Condition


class Overlap(Record):
    """What was left out because the model had learnt from it."""

    unchecked: Literal["no-record", "coarse-rows"] | None = None
    recordings: int = 0
    people: int = 0
    undecided_ids: int = 0
    """Ids that both cohorts have, with no age to tell whether they are the same people. They were kept."""


class Transfer(Record):
    """Whether this cohort can test the model."""

    overlap: Overlap
    off_scale: list[OffScale]
    cases_have: Condition
    same_condition: bool | None
    """Whether that is the model's condition, or None if the names cannot tell."""
    by_severity_alone: bool = False
    """Whether the model takes a severity score, and the voice moved none of its answers here."""


class Recalibration(Record):
    """The model with a scale and a threshold fitted to this cohort, and its figures on held-out people."""

    file: str
    folds: int
    repeats: int
    threshold: Number
    figures: Metrics
