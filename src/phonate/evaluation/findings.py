"""What the audit found, as data. `report.findings` puts each kind into words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from phonate.evaluation.across_levels import carry_over
from phonate.evaluation.binary.audit import AddedValue, Adjustment
from phonate.evaluation.binary.evenness import Evenness
from phonate.evaluation.binary.hold_out import HoldOut
from phonate.evaluation.binary.identity import Inflation
from phonate.evaluation.binary.steadiness import Response
from phonate.evaluation.bootstrap import Estimate
from phonate.evaluation.description import Losses
from phonate.evaluation.results import Evaluation
from phonate.evaluation.twins import Twins

# Half the width of an AUC's interval: what a study should aim for, and what makes it a small one.
USEFUL_REACH, _WIDE_REACH = 0.05, 0.1
_FEW_PEOPLE = 30
_NOTABLE_INFLATION = 0.02


class Finding:
    """Something that a reader of the figures must know. None names a participant."""


@dataclass(frozen=True)
class SameCohort(Finding):
    """A validation's cohort looks like the one that the model learnt from."""


@dataclass(frozen=True)
class Confounding(Finding):
    covariate: str
    covariate_auc: float
    auc: Estimate
    adjustment: Adjustment
    added_value: AddedValue | None


@dataclass(frozen=True)
class UnnamedColumns(Finding):
    aucs: dict[str, float]
    """Each column that tells cases from controls, with its AUC."""


@dataclass(frozen=True)
class UnequalGaps(Finding):
    covariates: list[str]


@dataclass(frozen=True)
class UnevenErrors(Finding):
    covariates: dict[str, Evenness]


@dataclass(frozen=True)
class NotCarriedOver(Finding):
    """The model does worse, or is not shown to work, on levels that it did not learn from."""

    figures: HoldOut
    pooled_auc: Estimate
    failing_levels: list[str]
    is_lost: bool
    """Whether nothing is left of the result."""


@dataclass(frozen=True)
class RepeatedPeople(Finding):
    figures: Twins


@dataclass(frozen=True)
class RecordedDifferently(Finding):
    conditions: dict[str, float]
    """Each recording condition that differs by class, with its AUC."""
    name_forms: list[str]


@dataclass(frozen=True)
class UnsteadyAnswers(Finding):
    """Another room or other equipment changes too many answers."""

    responses: list[Response]


@dataclass(frozen=True)
class IdentityInflation(Finding):
    figures: Inflation


@dataclass(frozen=True)
class AddedValueNotShown(Finding):
    figures: AddedValue


@dataclass(frozen=True)
class UnequalExclusion(Finding):
    losses: Losses


@dataclass(frozen=True)
class DuplicateAudio(Finding):
    recordings: int


@dataclass(frozen=True)
class SmallSample(Finding):
    people: int
    in_rarer_class: int
    auc: Estimate
    people_needed: int
    """For an interval of `USEFUL_REACH` either way."""


def findings(evaluation: Evaluation) -> Iterator[Finding]:
    """For the first method."""
    audit, details = evaluation.audit, evaluation.details[evaluation.primary]
    auc = evaluation.methods[evaluation.primary]["auc"]
    if audit.training_cohort:
        yield SameCohort()
    for name, test in audit.covariates.items():
        if test.confounds:
            yield Confounding(name, test.auc, auc, details.adjusted[name], details.added_value)
    if differing := {name: test for name, test in audit.conditions.items() if test.confounds}:
        yield RecordedDifferently(
            conditions={name: test.auc for name, test in differing.items() if test.people},
            name_forms=[name for name, test in differing.items() if not test.people],
        )
    if aucs := {name: test.auc for name, test in audit.unnamed.items() if test.confounds}:
        yield UnnamedColumns(aucs)
    if gaps := [name for name, test in audit.gaps.items() if test.confounds]:
        yield UnequalGaps(gaps)
    if audit.twins and audit.twins.suspected:
        yield RepeatedPeople(audit.twins)
    if audit.hold_out and auc.low > 0.5:
        yield from _not_carried_over(audit.hold_out, auc)
    if uneven := {name: one for name, one in audit.evenness.items() if one.uneven}:
        yield UnevenErrors(uneven)
    if audit.steadiness and (unsteady := [one for one in audit.steadiness.responses if one.too_many_changed]):
        yield UnsteadyAnswers(unsteady)
    if audit.identity and audit.identity.inflation.value >= _NOTABLE_INFLATION:
        yield IdentityInflation(audit.identity)
    if details.added_value and not details.added_value.shown:
        yield AddedValueNotShown(details.added_value)
    if audit.exclusion.unequal:
        yield UnequalExclusion(audit.exclusion)
    for step in evaluation.flow.excluded:
        if step.reason == "duplicate-audio":
            yield DuplicateAudio(step.recordings)
    if auc.measured:
        yield from _small_sample(auc, evaluation)


def _not_carried_over(held: HoldOut, pooled: Estimate) -> Iterator[NotCarriedOver]:
    aucs = {one.level: one.auc for one in held.levels if one.auc}
    found = carry_over(held.auc, aucs, held.level_count, mixed=pooled, chance=0.5)
    if found.is_weaker:
        yield NotCarriedOver(held, pooled, found.failing_levels, found.is_lost)


def _small_sample(auc: Estimate, evaluation: Evaluation) -> Iterator[SmallSample]:
    reach, people = (auc.high - auc.low) / 2, evaluation.people
    rarer = min(evaluation.cohort.cases.people, evaluation.cohort.controls.people)
    if reach > _WIDE_REACH or rarer < _FEW_PEOPLE:
        needed = people * max((reach / USEFUL_REACH) ** 2, _FEW_PEOPLE / rarer)
        step = 10 ** max(1, int(math.log10(needed)) - 1)
        yield SmallSample(people, rarer, auc, math.ceil(needed / step) * step)
