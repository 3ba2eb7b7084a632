"""Each finding in words: its code and message in results.json, its title in the report, its clause in the verdict."""

from collections.abc import Iterable, Iterator

from phonate.core.wording import first_few, listed
from phonate.evaluation import findings as found
from phonate.evaluation.binary.evenness import Evenness
from phonate.evaluation.binary.steadiness import Response
from phonate.evaluation.covariate_audit import ALPHA, AddedValueTest
from phonate.evaluation.results import WordedFinding
from phonate.evaluation.validation.findings import ValidationFinding
from phonate.report import alterations, validation_findings
from phonate.report.command import flag
from phonate.report.labels import covariates, sentence_case
from phonate.report.numbers import interval, p_value
from phonate.report.summary import losses_sentence

LISTED = 6
"""The most columns or levels that one message names."""

TITLES = {
    "age-confounding": "Cases and controls differ in age",
    "sex-confounding": "Cases and controls differ in sex",
    "device-confounding": "Cases and controls differ in device",
    "site-confounding": "Cases and controls differ in site",
    "unnamed-column": "A column that was not named could explain the result",
    "unequal-gaps": "One class has more unknown values",
    "repeated-people": "Some people seem to have several ids",
    "held-out-weaker": "The result is not shown to carry over",
    "held-out-lost": "The result does not carry over",
    "uneven-errors": "The errors fall unevenly",
    "recording-confounding": "Cases and controls may have been recorded differently",
    "unsteady-answers": "The room or the equipment changes the answer",
    "identity-inflation": "A split by recording would overstate the result",
    "added-value-not-shown": "Added value of the voice is not shown",
    "unequal-exclusion": "One class lost more recordings",
    "duplicate-audio": "Some recordings were filed twice",
    "small-sample": "The sample is small",
    "training-cohort": "This looks like the training cohort",
    "training-overlap": "The model learnt from some of these people",
    "overlap-not-checked": "Overlap with the training cohort was not checked",
    "different-condition": "The cases have a different condition",
    "condition-unconfirmed": "The cases may have a different condition",
    "labels-swapped": "The labels may be swapped",
    "feature-scale": "Some features are on another scale",
    "threshold-not-carried-over": "The threshold does not carry over",
}
DO_NOT_SCREEN = "Do not screen with this model"
CANNOT_VALIDATE = "This cohort cannot validate the model"
NOT_YET = "Do not rely on this model yet"
# These make the verdict "unsupported". The first that applies gives its advice and grounds.
OBJECTIONS = {
    "training-cohort": (CANNOT_VALIDATE, "it appears to be the one that the model learnt from"),
    "different-condition": (CANNOT_VALIDATE, "its cases have another condition than the model screens for"),
    "labels-swapped": ("Check the labels", "controls score higher than cases, so they may be swapped"),
    "threshold-not-carried-over": (DO_NOT_SCREEN, "its threshold does not carry over to this cohort"),
    "repeated-people": (NOT_YET, "some people seem to be on both sides of its splits, under different ids"),
}
# Any other finding makes it "qualified" at best, and adds its clause to the grounds.
CAVEATS = {
    "recording-confounding": "the two groups may have been recorded differently",
    "unsteady-answers": "its answers change with the room or the equipment",
    "unequal-gaps": "one group has more unknown values than the other",
    "unequal-exclusion": "one group lost more recordings than the other",
    "duplicate-audio": "some recordings were filed twice",
    "small-sample": "the sample is small",
    "training-overlap": "the cohort shares people with the model’s own study",
    "overlap-not-checked": "overlap with the training cohort was not checked",
    "condition-unconfirmed": "the cases are not known to have the model’s condition",
    "feature-scale": "some features are on another scale than in the model’s own study",
}


def worded(findings: Iterable[found.Finding]) -> list[WordedFinding]:
    return [WordedFinding(code=code, message=message) for code, message in map(_code_and_message, findings)]


def _code_and_message(finding: found.Finding) -> tuple[str, str]:
    match finding:
        case ValidationFinding():
            return validation_findings.code_and_message(finding)
        case found.SameCohort():
            return "training-cohort", (
                "This cohort is closer to the one that the model learnt from than another sample would be. If they "
                "are the same people, these figures are inflated and validate nothing: use the study's own."
            )
        case found.Confounding():
            return f"{finding.covariate}-confounding", " ".join(_confounding(finding))
        case found.UnnamedColumns(aucs):
            shown = [f"“{name}” (AUC {auc:.2f})" for name, auc in aucs.items()]
            return "unnamed-column", unnamed_columns(
                f"Cases and controls also differ in {first_few(shown, LISTED)}", "the condition"
            )
        case found.UnequalGaps(names):
            return "unequal-gaps", (
                f"Whether {listed(names)} is known at all tells cases from controls. They may have been recruited "
                "differently, and the audit cannot compare people whose values it lacks."
            )
        case found.RepeatedPeople(twins):
            return "repeated-people", (
                f"For {twins.share:.0%} of the ids, the most similar voice under another id has the very same age "
                f"and sex, where {twins.expected:.0%} would be expected. If these are the same people, the model "
                f"was tested on voices that it had learnt. Check {flag('person')}."
            )
        case found.NotCarriedOver():
            return f"held-out-{'lost' if finding.is_lost else 'weaker'}", " ".join(_not_carried_over(finding))
        case found.UnevenErrors(covariates):
            return "uneven-errors", " ".join(_uneven(name, one) for name, one in covariates.items())
        case found.RecordedDifferently():
            return "recording-confounding", " ".join(_recorded_differently(finding))
        case found.UnsteadyAnswers(responses):
            return "unsteady-answers", unsteady_answers(responses, "changed between flagged and not flagged")
        case found.IdentityInflation(figures):
            return "identity-inflation", (
                f"Split by recording, {figures.method} would have had an AUC of {figures.auc_by_recording.value:.2f}, "
                f"not {figures.auc_by_person.value:.2f}, by recognising people: {interval(figures.inflation, '+.2f')}. "
                "This study keeps people apart; do not compare it with ones that do not."
            )
        case found.AddedValueNotShown(added):
            return "added-value-not-shown", added_value_not_shown(
                added, f"Adding it changes the AUC by {interval(added.gain, '+.2f')}."
            )
        case found.UnequalExclusion(losses):
            return "unequal-exclusion", (
                f"{losses_sentence(losses)} The figures hold only for the rest, who may not be typical."
            )
        case found.DuplicateAudio(recordings):
            return "duplicate-audio", (
                f"{recordings} rows hold a recording that is also filed under another person or label. They were "
                "left out, and those people were kept on one side of every split. results.json names them."
            )
        case found.SmallSample(people, rarer, auc, needed):
            return "small-sample", (
                f"With {people} people, {rarer} of them in the smaller class, the AUC could be anywhere from "
                f"{auc.low:.2f} to {auc.high:.2f}. About {needed:,} people like these would fix it to "
                f"±{found.USEFUL_REACH}."
            )
    raise TypeError(f"{type(finding).__name__} has no wording.")


def _confounding(finding: found.Confounding) -> Iterator[str]:
    title = finding.covariate
    adjustment, added = finding.adjustment, finding.added_value
    yield (
        f"{sentence_case(title)} alone tells cases from controls (AUC {finding.covariate_auc:.2f}), and a voice "
        "model can hear it."
    )
    if adjustment.adjusted_auc.measured:
        yield (
            f"The model's AUC of {finding.auc.value:.2f} is {interval(adjustment.adjusted_auc)} adjusted for {title}, "
            f"and {interval(adjustment.matched_auc)} on the {adjustment.matched_pairs} matched pairs."
        )
    else:
        yield f"No cases and controls are alike in {title}, so its effect cannot be told from the condition's."
    if added and added.given:
        yield f"Adding the voice to {listed(added.given)} changes the AUC by {interval(added.gain, '+.2f')}."


def _not_carried_over(finding: found.NotCarriedOver) -> Iterator[str]:
    held, pooled = finding.figures, finding.pooled_auc
    if held.auc.measured:
        yield (
            f"Within each level of {held.by}, with none of its people learnt from, the AUC averages "
            f"{interval(held.auc)} over {held.compared} levels. With all levels mixed it is {pooled.value:.2f}."
        )
    else:
        yield (
            f"Fewer than two of the {held.level_count} levels of {held.by} could be held out with both cases and "
            "controls in them, so nothing shows that the model works where it did not learn."
        )
    if finding.failing_levels:
        yield f"It is not shown to beat chance at {listed([f'“{level}”' for level in finding.failing_levels])}."


def _uneven(name: str, evenness: Evenness) -> str:
    ranges = [
        f"{rate} runs from {one.lowest:.0%} ({one.lowest_in}) to {one.highest:.0%} ({one.highest_in})"
        for rate, one in (("sensitivity", evenness.sensitivity), ("specificity", evenness.specificity))
        if one
    ]
    figures = f": {listed(ranges)}" if ranges else ""
    return f"Flags depend on {name} as well as on the condition ({p_value(evenness.p)}){figures}."


def _recorded_differently(finding: found.RecordedDifferently) -> Iterator[str]:
    if measured := [f"{name} (AUC {auc:.2f})" for name, auc in finding.conditions.items()]:
        yield (
            f"The classes' recordings differ in {listed(measured)}, so the model may be hearing how they "
            "were made. (Illness can also make a voice quieter or shorter.)"
        )
    if names := sorted({form.rsplit(" ", 1)[0] + "s" for form in finding.name_forms}):
        yield (
            f"The {listed(names)} of cases and controls are formed differently, which hints that they were "
            "recruited or recorded separately."
        )


def unnamed_columns(link: str, outcome: str) -> str:
    """`link` is the clause that names the columns."""
    return (
        f"{link}, for which nothing here is adjusted. Name a column with {flag('site')} or {flag('covariate')} to "
        f"audit it, or with {flag('ignore')} if it only follows from {outcome}."
    )


def unsteady_answers(responses: Iterable[Response], change: str) -> str:
    counts = [f"{one.changed} of {one.compared} with {alterations.title(one)}" for one in responses]
    return (
        f"When the study's recordings were altered by simulation, many answers {change}: {listed(counts)}. "
        "The model's figures hold only for recordings made as the study's were."
    )


def added_value_not_shown(added: AddedValueTest, gain: str) -> str:
    """`gain` is the sentence that gives the paired gain."""
    sentences = []
    if added.p >= ALPHA:
        claim = f"adds to {covariates(added.given)}" if added.given else "does better than chance"
        sentences.append(
            f"This cohort does not show that the voice {claim} ({p_value(added.p)}). {gain} The cohort cannot tell; "
            "that is no proof that voice has no value."
        )
    if missing := listed(added.missing):
        sentences.append(
            f"The table lacks {missing} for most or all people, so this cohort cannot show that the model "
            f"hears more than {missing}."
        )
    return " ".join(sentences)
