"""What a validation found, as data. `report.validation_findings` puts each kind into words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.bootstrap import Estimate
from phonate.evaluation.findings import AddedValueNotShown, Finding, findings
from phonate.evaluation.results import Evaluation
from phonate.evaluation.validation.checks import Overlap, Transfer
from phonate.evaluation.validation.scales import OffScale
from phonate.model.card import Condition

_NOTABLE_FALL = 0.1


class ValidationFinding(Finding):
    pass


@dataclass(frozen=True)
class OverlapLeftOut(ValidationFinding):
    overlap: Overlap


@dataclass(frozen=True)
class OverlapNotChecked(ValidationFinding):
    overlap: Overlap


@dataclass(frozen=True)
class OtherCondition(ValidationFinding):
    screened_for: Condition
    cases_have: Condition
    is_certain: bool


@dataclass(frozen=True)
class LabelsReversed(ValidationFinding):
    auc: Estimate


@dataclass(frozen=True)
class FeaturesOffScale(ValidationFinding):
    predictors: list[OffScale]


@dataclass(frozen=True)
class ThresholdMoved(ValidationFinding):
    rate: str
    """Sensitivity or specificity, whichever fell."""
    here: Estimate
    in_study: Estimate


def validation_findings(evaluation: Evaluation, transfer: Transfer, in_study: Metrics) -> Iterator[Finding]:
    """Those that only a validation can have, and then those that a study can have too."""
    figures, overlap = evaluation.methods[evaluation.primary], transfer.overlap
    auc = figures["auc"]
    yield from overlap_findings(overlap)
    if not transfer.same_condition and evaluation.cohort.cases.people:
        yield OtherCondition(evaluation.condition, transfer.cases_have, transfer.same_condition is False)
    if is_reversed := auc.high < 0.5:
        yield LabelsReversed(auc)
    if transfer.off_scale:
        yield FeaturesOffScale(transfer.off_scale)
    fallen = [rate for rate in ("sensitivity", "specificity") if _fell(figures[rate], in_study[rate])]
    # If both rates fall, or the scores are no better than chance, no other threshold would help.
    if len(fallen) == 1 and not auc.low <= 0.5:
        yield ThresholdMoved(fallen[0], figures[fallen[0]], in_study[fallen[0]])
    for finding in findings(evaluation):
        if not (is_reversed and isinstance(finding, AddedValueNotShown) and not finding.figures.missing):
            yield finding


def overlap_findings(overlap: Overlap) -> Iterator[Finding]:
    if overlap.recordings:
        yield OverlapLeftOut(overlap)
    if overlap.unchecked or overlap.undecided_ids:
        yield OverlapNotChecked(overlap)


def is_worse(here: Estimate, in_study: Estimate) -> bool:
    """Whether a figure lies below the study's. A small fall counts only if it is beyond chance in both cohorts."""
    is_notable = in_study.value - here.value >= _NOTABLE_FALL
    return (is_notable and here.high < in_study.value) or _is_shown_lower(here, in_study)


def _fell(here: Estimate, in_study: Estimate) -> bool:
    """By enough to matter, and by more than chance."""
    return in_study.value - here.value >= _NOTABLE_FALL and _is_shown_lower(here, in_study)


def _is_shown_lower(here: Estimate, in_study: Estimate) -> bool:
    """By Newcombe's interval for the difference."""
    return in_study.value - here.value > math.hypot(here.high - here.value, in_study.value - in_study.low)
