"""What the audit of a score or of groups found, in words."""

from collections.abc import Iterator

from phonate.core.wording import first_few, listed
from phonate.evaluation import findings as shared
from phonate.evaluation.across_levels import carry_over
from phonate.evaluation.multivalued.audit import LinkTest
from phonate.evaluation.multivalued.refits import HoldOut
from phonate.evaluation.multivalued.results import Evaluation
from phonate.evaluation.results import WordedFinding
from phonate.report.findings import CAVEATS as BINARY_CAVEATS
from phonate.report.findings import LISTED, added_value_not_shown, unnamed_columns, unsteady_answers, worded
from phonate.report.findings import TITLES as BINARY_TITLES
from phonate.report.labels import covariate, covariates, sentence_case
from phonate.report.multivalued.kinds import wording_of
from phonate.report.multivalued.wording import Code, Wording
from phonate.report.numbers import p_value, percent

_FEW_IN_A_GROUP, _FEW_PEOPLE = 30, 60
_NOTABLE_INFLATION = 0.03  # as a share of the honest figure

TITLES = BINARY_TITLES | {
    **{f"{name}-confounding": f"The outcome goes with {name}" for name in ("age", "sex", "device", "site")},
    "recording-confounding": "The outcome goes with how the recordings were made",
    "unequal-gaps": "The outcome goes with unknown values",
    "unequal-exclusion": "The outcome goes with lost recordings",
    "identity-inflation": "A split by rows would overstate the result",
    "no-better-than-guessing": "It is not shown to beat a guess",
    "intervals-too-narrow": "The intervals are too narrow",
    "estimates-biased": "The estimates are biased",
    "change-not-followed": "It is not shown to follow a person’s change",
    "first-visit-is-better": "Carrying the first score forward does better",
    "unknown-groups": "The model does not know some groups",
    "pairs-not-told-apart": "Some groups are not told apart",
    "condition-unconfirmed": "The score may be on a different scale",
    "different-condition": "The score is on a different scale",
}
CAVEATS = BINARY_CAVEATS | {
    "recording-confounding": "the outcome goes with how the recordings were made",
    "unequal-gaps": "the outcome goes with unknown values",
    "unequal-exclusion": "the outcome goes with lost recordings",
    "unnamed-column": "a column that nobody named could explain the result",
    "uneven-errors": "it fails some subgroups",
    "held-out-weaker": "it is not shown to do as well where it did not learn",
    "estimates-biased": "its estimates are biased",
    "change-not-followed": "it is not shown to follow a person’s change",
    "first-visit-is-better": "carrying the first visit’s score forward does better",
    "unknown-groups": "the cohort has groups that the model does not know",
    "condition-unconfirmed": "the score is not known to be on the model’s scale",
}


def findings(results: Evaluation) -> list[WordedFinding]:
    """For the first method."""
    words, twins = wording_of(results), results.audit.twins
    alike: list[shared.Finding] = [shared.SameCohort()] * results.audit.training_cohort
    alike += [shared.RepeatedPeople(twins)] if twins and twins.suspected else []
    alike += [
        shared.DuplicateAudio(one.recordings)
        for one in results.flow.excluded
        if one.reason == "duplicate-audio"
    ]
    failure = words.failure() if words.details.added_value or words.details.gain_over else None
    guessing = [("no-better-than-guessing", f"{sentence_case(failure)}.")] if failure else []
    own = (
        *guessing,
        *_covariates(words),
        *words.findings(),
        *_refits(words),
        *_added_value(words),
        *_cohort(words),
    )
    return [*worded(alike), *(WordedFinding(code=code, message=message) for code, message in own)]


def by_rows(words: Wording) -> str | None:
    """What a split by rows would have claimed, as a clause, if that is notably better than the truth."""
    identity, lead = words.results.audit.identity, words.lead
    if not identity or identity.inflation.value < _NOTABLE_INFLATION * words.figures[lead].value:
        return None
    claimed = f"{words.value(lead, identity.by_recording[lead])} for the {words.names[lead]}"
    return f"a split by rows would have claimed {claimed}, not {words.value(lead, words.figures[lead])}"


def _covariates(words: Wording) -> Iterator[tuple[Code, str]]:
    audit, subject = words.results.audit, words.subject

    def linked(tests: dict[str, LinkTest], quoted: str = "{}") -> str:
        found = [
            f"{quoted.format(covariate(name))} ({words.strength} {test.strength:.2f})"
            for name, test in tests.items()
            if test.confounds
        ]
        return first_few(found, LISTED)

    for name, test in audit.covariates.items():
        if test.confounds:
            message = (
                f"{sentence_case(subject)} goes with {linked({name: test})}, which a voice model can hear."
            )
            if (added := words.details.added_value) and name in added.given:
                message += (
                    f" Beyond {covariates(added.given)}, the voice’s gain in "
                    f"{words.names[words.lead]} is {words.stated(words.lead, added.gain, signed=True)}."
                )
            yield f"{name}-confounding", message
    if conditions := linked(audit.conditions):
        message = (
            f"{sentence_case(subject)} goes with {conditions}, so the model may be hearing how people were "
            "recruited or recorded. (Illness can also make a voice quieter or shorter.)"
        )
        yield "recording-confounding", message
    if columns := linked(audit.unnamed, "“{}”"):
        yield "unnamed-column", unnamed_columns(f"{sentence_case(subject)} also goes with {columns}", subject)
    if gaps := [name for name, test in audit.gaps.items() if test.confounds]:
        message = (
            f"Whether {listed(gaps)} is known at all goes with {subject}, and the audit cannot compare people "
            "whose values it lacks."
        )
        yield "unequal-gaps", message
    if audit.failed_subgroups:
        metric = "coverage" if "coverage" in words.figures else words.lead
        failed = [
            f"{one.by} {one.level} ({words.names[metric]}: {words.value(metric, one.figures[metric])})"
            for one in audit.failed_subgroups
            if one.figures
        ]
        yield "uneven-errors", f"The model does clearly worse for {first_few(failed, LISTED)}."


def _refits(words: Wording) -> Iterator[tuple[Code, str]]:
    audit = words.results.audit
    if audit.hold_out and words.figures[words.ranking].low > words.chance:
        yield from _not_carried_over(audit.hold_out, words)
    responses = audit.steadiness.responses if audit.steadiness else []
    if unsteady := [one for one in responses if one.too_many_changed]:
        yield "unsteady-answers", unsteady_answers(unsteady, words.changed)
    if claim := by_rows(words):
        advice = "This study keeps people apart; do not compare it with ones that do not."
        yield "identity-inflation", f"By recognising people, {claim}. {advice}"


def _not_carried_over(held: HoldOut, words: Wording) -> Iterator[tuple[Code, str]]:
    metric = words.ranking
    within, mixed = held.ranking, words.figures[metric]
    if not within.measured:
        message = (
            f"Fewer than two of the {held.level_count} levels of {held.by} could be held out with people to "
            "compare in them, so nothing shows that the model works where it did not learn."
        )
        yield "held-out-weaker", message
        return
    own = {one.level: one.figures[metric] for one in held.levels if one.figures}
    found = carry_over(within, own, held.level_count, mixed=mixed, chance=words.chance)
    # A site whose answers are all shifted still puts its people in order.
    shifted = [one.level for one in words.results.audit.failed_levels]
    if found.is_weaker or shifted:
        message = (
            f"Within each level of {held.by}, with none of its people learnt from, the {words.names[metric]} averages "
            f"{words.stated(metric, within)} over {held.compared} levels. With all levels mixed it is "
            f"{words.value(metric, mixed)}."
        )
        if worse := [f"“{level}”" for level in dict.fromkeys([*found.failing_levels, *shifted])]:
            message += f" It does clearly worse at {first_few(worse, LISTED)}."
        yield f"held-out-{'lost' if found.is_lost else 'weaker'}", message


def _added_value(words: Wording) -> Iterator[tuple[Code, str]]:
    added, lead = words.details.added_value, words.lead
    if added and not added.shown:
        gain = f"Its gain in {words.names[lead]} is {words.stated(lead, added.gain, signed=True)}."
        yield "added-value-not-shown", added_value_not_shown(added, gain)


def _cohort(words: Wording) -> Iterator[tuple[Code, str]]:
    results, lead, unscored = words.results, words.lead, words.results.audit.exclusion
    if unscored.unequal:
        message = (
            f"No answer could be given for {percent(unscored.share)} of the recordings, and which they were goes with "
            f"{words.subject} ({p_value(unscored.p)}). The figures hold only for the rest, who may not be typical."
        )
        yield "unequal-exclusion", message
    sizes = [one.people for one in results.cohort.classes.values()]
    if results.people < _FEW_PEOPLE or min(sizes) < _FEW_IN_A_GROUP:
        smallest = f", {min(sizes)} of them in the smallest group" * (len(sizes) > 1)
        figure = words.stated(lead, words.figures[lead])
        yield (
            "small-sample",
            f"With {results.people} people{smallest}, the {words.names[lead]} is known only as {figure}.",
        )
