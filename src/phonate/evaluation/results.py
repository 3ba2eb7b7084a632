"""The content of results.json, for a study and a validation. Each part is defined beside the code that computes it.

Where a class has several bases, the fields of the last come first in the file.
"""

from typing import Any, Literal, Self

from pydantic import ConfigDict, Field

from phonate.cohort.cohort import Exclusion
from phonate.core.records import Number, Record
from phonate.evaluation.binary.audit import AddedValue, Adjustment, CovariateTest
from phonate.evaluation.binary.curves import CalibrationPoint, NetBenefit, Roc
from phonate.evaluation.binary.evenness import Evenness
from phonate.evaluation.binary.hold_out import HoldOut
from phonate.evaluation.binary.identity import Inflation
from phonate.evaluation.binary.metrics import FlagRate, Metrics, PredictiveValues, Subgroup, TwoByTwo
from phonate.evaluation.binary.permutations import Permutations
from phonate.evaluation.binary.steadiness import Steadiness
from phonate.evaluation.bootstrap import Estimate
from phonate.evaluation.clinical_table import ClinicalTable
from phonate.evaluation.description import CohortDescription, Flow, Losses, Size
from phonate.evaluation.features import LeadingFeature
from phonate.evaluation.tasks import TaskValue
from phonate.evaluation.twins import Twins
from phonate.evaluation.validation.checks import Recalibration, Transfer
from phonate.features.recipe import Recipe
from phonate.methods.method import Choices
from phonate.model.card import Card, Condition

FORMAT = 1


class MethodDescription(Record):
    """What a method is. Only a study knows the fields with defaults."""

    summary: str
    recipes: list[Recipe]
    feature_count: int | None = None
    grid: dict[str, list[Any]] = Field(default_factory=dict)
    max_rows: int | None = None
    severity: str | None = None
    is_own: bool = False
    """Whether the analyst brought it, in Python."""
    fits: list[Choices] = Field(default_factory=list)
    leading_features: list[LeadingFeature] = Field(default_factory=list)
    leading_clinical_features: list[LeadingFeature] = Field(default_factory=list)
    """Only the results of version 0.1.0 have these."""
    leading_by_group: dict[str, list[LeadingFeature]] = Field(default_factory=dict)


class Performance(Record):
    two_by_two: TwoByTwo
    predictive_values: PredictiveValues
    auc_over: dict[str, Estimate]
    """The paired gain in AUC over each baseline, and over the first method."""
    adjusted: dict[str, Adjustment]
    added_value: AddedValue | None
    subgroups: list[Subgroup]
    roc: Roc | None
    calibration: list[CalibrationPoint]
    decision: list[NetBenefit]
    flag_rates: list[FlagRate] = Field(default_factory=list)
    """Of each label, where several count as a control."""


class MethodDetails(MethodDescription, Performance):
    pass


class BaselineDetails(Record):
    covariates: list[str]
    roc: Roc | None


class CohortChecks(Record):
    covariates: dict[str, CovariateTest]
    conditions: dict[str, CovariateTest]
    exclusion: Losses
    gaps: dict[str, CovariateTest] = Field(default_factory=dict)
    """For each covariate with unknown values, whether having one tells cases from controls."""
    unnamed: dict[str, CovariateTest] = Field(default_factory=dict)
    """The table's columns that were given no part."""
    evenness: dict[str, Evenness] = Field(default_factory=dict)
    """Of the first method's errors."""


class ModelChecks(Record):
    """Checks that need more than the scores: a study refits its first method, and a validation reads the card."""

    identity: Inflation | None = None
    permutations: Permutations | None = None
    steadiness: Steadiness | None = None
    hold_out: HoldOut | None = None
    twins: Twins | None = None
    training_cohort: bool = False


class Checks(ModelChecks, CohortChecks):
    pass


class Prevalence(Record):
    """The share of cases at which predictive values are given."""

    value: Number
    source: Literal["given", "population", "cohort"]


class Participants(Size):
    """Those whom a run rests on, and the rows that it left out. No other part of the results names anyone."""

    excluded: list[Exclusion]


class Evaluation(Participants):
    """Every figure of a run, before any is put into words."""

    outcome: Literal["binary"] = "binary"
    methods: dict[str, Metrics]
    baselines: dict[str, Metrics]
    condition: Condition
    prevalence: Prevalence
    cohort: CohortDescription
    flow: Flow
    details: dict[str, MethodDetails]
    baseline_details: dict[str, BaselineDetails]
    audit: Checks

    @property
    def primary(self) -> str:
        """The first method, which the findings, the verdict and the saved model are about."""
        return next(iter(self.methods))


class WordedFinding(Record):
    code: str
    message: str


Standing = Literal["unsupported", "qualified", "supported"]


class Verdict(Record):
    """How far the first method's result can be believed, what to do with it, and why."""

    standing: Standing
    advice: str
    grounds: str


class Header(Record):
    format: int
    kind: str
    simulated: bool
    verdict: Verdict | None = None
    """None in results written before the verdict was stored."""
    findings: list[WordedFinding]


class StudySettings(Record):
    folds: int
    repeats: int
    seed: int
    per_person: int | None
    trim: str | None
    rate: int | None
    sensitivity: float | None
    prevalence: float | None
    condition: str | None
    permutations: int | None
    hold_out: str | None = None
    adjust: list[str] = Field(default_factory=list)
    channel: int | None = None
    command: str


class Predictors(Record):
    used: list[str]
    unused: dict[str, str]
    on_trust: list[str] = Field(default_factory=list)
    """Those used that are not recognisably acoustic, and that the analyst named."""


class SavedModel(Record):
    """Why no model was saved, or else its `Choices` as further fields."""

    model_config = ConfigDict(extra="allow")

    method: str
    withheld: str | None
    holds_training_rows: bool = False


class StudyParts(Record):
    """What a study's results hold besides its figures, whatever the outcome."""

    versions: dict[str, str]
    settings: StudySettings
    predictors: Predictors | None
    clinical: ClinicalTable | None = None
    tasks: dict[str, TaskValue] = Field(default_factory=dict)
    """Where the visit is what is predicted."""
    model: SavedModel


class StudyResults(StudyParts, Evaluation, Header):
    kind: Literal["study"]


class ValidationSettings(Record):
    seed: int
    per_person: int | None
    prevalence: float | None
    sensitivity: float | None = None
    condition: str | None = None
    channel: int | None = None
    command: str


class TrainingCohort(CohortDescription, Size):
    pass


class OwnStudy(Record):
    """What a model's card says of its own study."""

    method: str
    validated: Metrics
    findings: list[WordedFinding]
    simulated: bool
    phonate_version: str

    @classmethod
    def of(cls, card: Card) -> Self:
        stored = card.to_json()
        return cls(**{name: stored[name] for name in cls.model_fields})


class ValidatedModel(OwnStudy):
    cohort: TrainingCohort
    threshold: Number


class ValidationResults(Evaluation, Header):
    kind: Literal["validation"]
    versions: dict[str, str]
    counts: dict[str, dict[str, int]]
    """Recordings by class, then by result."""
    settings: ValidationSettings
    model: ValidatedModel
    transfer: Transfer | None = None
    recalibration: Recalibration | None = None


Results = StudyResults | ValidationResults
