"""The sentences beside the verdict: what the model used, how accurate it was, and how many flags would be right."""

import numpy as np

from phonate.cohort.predictors import NOT_NAMED, NOT_PHONATES
from phonate.core.wording import first_few, listed
from phonate.evaluation.description import Losses
from phonate.evaluation.results import Predictors, Results, Standing
from phonate.report.numbers import counted, interval, percent

_NAMED_COLUMNS = 8


def predictors_sentence(predictors: Predictors) -> str:
    """Which of a table's columns were taken for the voice, and which other numbers were not."""
    parts = [f"{counted(len(predictors.used), 'predictor')}: {first_few(predictors.used, _NAMED_COLUMNS)}."]
    if predictors.on_trust:
        names = first_few(predictors.on_trust, _NAMED_COLUMNS)
        parts.append(f"Credited to the voice on the analyst’s word, and not recognisably acoustic: {names}.")
    if left := [name for name, why in predictors.unused.items() if why in (NOT_NAMED, NOT_PHONATES)]:
        parts.append(f"Not used: {first_few(left, _NAMED_COLUMNS)}.")
    return " ".join(parts)


def losses_sentence(losses: Losses) -> str:
    """Rows that were left out by choice count on neither side of these shares."""
    parts = [
        f"{one.recordings_lost:,} of the {side}’ {counted(one.recordings, 'recording')} "
        f"({percent(one.recordings_lost / one.recordings)})"
        for side, one in losses.counts.items()
        if one.recordings
    ]
    lost = [
        f"{one.people_lost:,} of {one.people:,} {side}"
        for side, one in losses.counts.items()
        if one.people_lost and one.people < one.recordings
    ]
    return f"No score could be given to {listed(parts)}" + (
        f", which leaves {listed(lost)} with none." if lost else "."
    )


def accuracy_sentence(results: Results) -> str:
    figures = results.methods[results.primary]
    sensitivity, specificity = figures["sensitivity"].value, figures["specificity"].value
    false_alarms = 1 - specificity
    cases, controls = results.cohort.cases.people, results.cohort.controls.people
    if results.kind == "study":
        opening = "Tested on people it had not learnt from, the model flagged"
        rates = (
            f"{percent(sensitivity)} of the {cases:,} with {results.condition.name} and "
            f"{percent(false_alarms)} of the {controls:,} without"
        )
    else:
        # This cohort's cases may not have the model's condition, so the sentence names their column instead.
        offered = sum(sum(side.values()) for side in results.counts.values())
        opening = (
            f"The model scored {results.recordings:,} of {counted(offered, 'recording')} and, going by the column "
            f"“{results.cohort.target}”, flagged"
        )
        shares = {
            counted(cases, "scored case"): sensitivity,
            counted(controls, "scored control"): false_alarms,
        }
        rates = listed(
            [f"{percent(share)} of the {side}" for side, share in shares.items() if not np.isnan(share)]
        )
    if results.recordings > results.people:
        rates += ", each person counting once"
    auc = figures["auc"]
    if not auc.measured:
        return f"{opening} {rates}."
    return f"{opening} {rates} (AUC {auc.value:.2f}, 95% interval {auc.low:.2f} to {auc.high:.2f})."


def controls_sentence(results: Results) -> str | None:
    """Where several labels count as a control, since one rate for all could hide a group that is often flagged."""
    rates = [
        f"{interval(one.flagged, '.0%')} of the {one.people:,} in “{one.label}”"
        if one.flagged
        else f"an unstated share of the {one.people} in “{one.label}”, who are too few"
        for one in results.details[results.primary].flag_rates
    ]
    return f"Among the controls, it flagged {listed(rates)}." if rates else None


def flags_sentence(results: Results, standing: Standing) -> str:
    figures = results.methods[results.primary]
    right = results.details[results.primary].predictive_values.positive
    prevalence, specificity = results.prevalence.value, figures["specificity"].value
    setting = f"where {percent(prevalence)} of people have {results.condition.name}"
    if results.prevalence.source == "cohort":
        setting += " (as in the model’s own cohort)"
    if not figures["specificity"].measured:
        return f"Without controls, nobody can say how many flags would be right {setting}."
    if not figures["sensitivity"].measured:
        if specificity == 1:
            return f"Without cases, nobody can say how many flags would be right {setting}."
        ceiling = prevalence / (prevalence + (1 - prevalence) * (1 - specificity))
        return f"Even if it found every case, {_share_of_flags(ceiling)} would be right {setting}."
    if not right.measured:
        return f"It flagged nobody, so nobody can say how many flags would be right {setting}."
    opening = f"{'If' if standing == 'supported' else 'Even if'} these rates held {setting}"
    if specificity == 1:  # the estimate is then 100%, which no cohort can show
        return (
            f"{opening}, as few as {percent(right.low)} of flags might be right: "
            "no control was flagged here, but rare false alarms cannot be ruled out."
        )
    interval = f"{percent(right.value)}, 95% interval {percent(right.low)} to {percent(right.high)}"
    return f"{opening}, {_share_of_flags(right.value)} would be right ({interval})."


def _share_of_flags(share: float) -> str:
    """
    >>> _share_of_flags(0.00497), _share_of_flags(0.62)
    ('only about 1 flag in 200', 'about 62 flags in 100')
    """
    if share == 0:
        return "no flag"
    if share < 0.1:
        return f"only about 1 flag in {float(f'{1 / share:.2g}'):,.0f}"
    return f"about {min(99, round(100 * share))} flags in 100"
