"""The messages of the findings that only a validation can have."""

from phonate.core.wording import first_few
from phonate.evaluation.results import WordedFinding
from phonate.evaluation.validation import findings as found
from phonate.evaluation.validation.checks import Overlap
from phonate.evaluation.validation.scales import OffScale
from phonate.model.training_record import FILE_NAME
from phonate.report.numbers import counted, interval, number, percent

_NAMED_PREDICTORS = 3


def code_and_message(finding: found.ValidationFinding) -> tuple[str, str]:
    match finding:
        case found.OverlapLeftOut(overlap):
            return "training-overlap", (
                f"The model learnt from {counted(overlap.people, 'person', 'people')} in this cohort, so their "
                f"{counted(overlap.recordings, 'recording')} count in no figure; results.json names them. Cohorts "
                "that share people may share others under new ids and with new recordings, which cannot be found."
            )
        case found.OverlapNotChecked(overlap):
            return "overlap-not-checked", (
                f"{_why_unchecked(overlap)} If anyone is in both cohorts, these figures are inflated."
            )
        case found.OtherCondition(screened_for, cases_have, True):
            return "different-condition", (
                f"The model screens for {screened_for.name}, but this cohort's cases have {cases_have.name}. The "
                "figures show how often it flags people with that, and not whether it finds its own condition."
            )
        case found.OtherCondition(screened_for, cases_have):
            return "condition-unconfirmed", (
                f"The model screens for {screened_for.name}, and this cohort's cases are marked as "
                f"{cases_have.name}, which may be a different condition. If it is the same, name the condition "
                "and validate again."
            )
        case found.LabelsReversed(auc):
            return "labels-swapped", (
                f"Controls score higher than cases: the AUC is {interval(auc)}, where chance is 0.5. The labels may "
                "be swapped, so check which value marks a case, here and in the model's own study."
            )
        case found.FeaturesOffScale(predictors):
            return "feature-scale", (
                f"{counted(len(predictors), 'predictor is', 'predictors are')} on another scale than in the "
                f"model's study: {first_few([_ranges(one) for one in predictors], _NAMED_PREDICTORS)}. Check the "
                "units, and that the same program and settings measured both cohorts."
            )
        case found.ThresholdMoved(rate, here, in_study):
            return "threshold-not-carried-over", (
                f"At the model's threshold, {rate} is {percent(here.value)} here ({percent(here.low)} to "
                f"{percent(here.high)}), against {percent(in_study.value)} in its own study. The share of cases "
                "cannot cause that: the scores themselves have moved, as they do with other microphones, units or "
                "patients."
            )
    raise TypeError(f"{type(finding).__name__} has no wording.")


def recalibrated_finding(people: int, fitted: str = "The score and the threshold") -> WordedFinding:
    """For the card of a recalibrated model, so that every answer says where its figures come from."""
    message = (
        f"{fitted} were fitted again to {people:,} people of a second cohort. The figures are "
        "from held-out people of that cohort, and hold for recordings made as theirs were."
    )
    return WordedFinding(code="recalibrated", message=message)


def _why_unchecked(overlap: Overlap) -> str:
    if overlap.unchecked == "no-record":
        return (
            "Overlap with the training cohort was not checked. A model holds nothing by which its people could be "
            f"known; that is in {FILE_NAME}, in its study's folder, which was not at hand."
        )
    if overlap.unchecked == "coarse-rows":
        return "Overlap of rows was not checked: the predictors are so few or coarse that strangers' rows are alike."
    return (
        f"The two cohorts share {counted(overlap.undecided_ids, 'id')}, and without ages it was not checked whether "
        "they are the same people. Their recordings differ, and were kept."
    )


def _ranges(predictor: OffScale) -> str:
    here, trained = (
        " to ".join(number(end, ".4g") for end in ends) if any(ends) else "constant"
        for ends in (predictor.here, predictor.trained)
    )
    return f"“{predictor.name}” (mostly {here} here, and {trained} there)"
