"""The content of results.json for a score or for groups."""

from typing import Literal

from pydantic import Field

from phonate.core.records import Number, Record
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.binary.steadiness import Steadiness
from phonate.evaluation.bootstrap import Estimate
from phonate.evaluation.description import ClassDescription, Flow, Size
from phonate.evaluation.multivalued.audit import AddedValue, LinkTest
from phonate.evaluation.multivalued.groups import ByGroup
from phonate.evaluation.multivalued.refits import HoldOut, Inflation, Subgroup
from phonate.evaluation.multivalued.score import Agreement, OverVisits
from phonate.evaluation.results import (
    Header,
    MethodDescription,
    OwnStudy,
    Participants,
    StudyParts,
    ValidationSettings,
)
from phonate.evaluation.twins import Twins
from phonate.evaluation.validation.checks import Transfer
from phonate.model.card import Condition


class Description(Record):
    """Each group; or everyone together, with the `quartiles` of their scores."""

    target: str
    classes: dict[str, ClassDescription]
    quartiles: list[Number] = Field(default_factory=list)


class Details(MethodDescription):
    gain_over: dict[str, Estimate]
    """Over each baseline and the first method: the fall in mean absolute error, or the rise in AUC."""
    added_value: AddedValue | None
    subgroups: list[Subgroup]
    agreement: Agreement | None = None
    over_visits: OverVisits | None = None
    by_group: ByGroup | None = None


class Refits(Record):
    """Checks that need more than the scores."""

    identity: Inflation | None = None
    steadiness: Steadiness | None = None
    hold_out: HoldOut | None = None
    twins: Twins | None = None
    training_cohort: bool = False


class Unscored(Record):
    """The share of the wanted recordings that was unusable, and whether that goes with the outcome."""

    share: Number
    p: Number
    unequal: bool


class Checks(Refits):
    covariates: dict[str, LinkTest]
    conditions: dict[str, LinkTest]
    gaps: dict[str, LinkTest]
    unnamed: dict[str, LinkTest]
    exclusion: Unscored
    failed_subgroups: list[Subgroup]
    failed_levels: list[Subgroup]
    """Of those that were held out."""


class Evaluation(Participants):
    """Every figure of a run, before any is put into words."""

    outcome: Literal["groups", "score"]
    methods: dict[str, Metrics]
    baselines: dict[str, Metrics]
    condition: Condition
    cohort: Description
    flow: Flow
    details: dict[str, Details]
    baseline_covariates: dict[str, list[str]]
    audit: Checks

    @property
    def primary(self) -> str:
        """The first method, which the findings, the verdict and the saved model are about."""
        return next(iter(self.methods))


class MultivaluedStudy(StudyParts, Evaluation, Header):
    kind: Literal["study"]


class TrainingCohort(Description, Size):
    pass


class MultivaluedModel(OwnStudy):
    cohort: TrainingCohort


class Recalibration(Record):
    """The model with its calibration fitted to this cohort, and its figures on held-out people."""

    file: str
    folds: int
    repeats: int
    figures: Metrics


class MultivaluedValidation(Evaluation, Header):
    kind: Literal["validation"]
    versions: dict[str, str]
    settings: ValidationSettings
    model: MultivaluedModel
    transfer: Transfer
    recalibration: Recalibration | None = None


MultivaluedResults = MultivaluedStudy | MultivaluedValidation
