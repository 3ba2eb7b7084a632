"""The verdict on a score or on groups, which never reads better than the figures and the audit allow."""

from collections.abc import Iterator
from typing import TypeVar

from phonate.core.wording import listed
from phonate.evaluation.multivalued.results import MultivaluedResults, MultivaluedStudy, MultivaluedValidation
from phonate.evaluation.results import Verdict
from phonate.report import verdict_rules as rules
from phonate.report.findings import CANNOT_VALIDATE, OBJECTIONS
from phonate.report.labels import covariates
from phonate.report.multivalued.findings import CAVEATS, by_rows
from phonate.report.multivalued.kinds import wording_of
from phonate.report.multivalued.wording import Wording
from phonate.report.numbers import percent
from phonate.report.verdict_rules import NOTABLE_UNSCORED_SHARE, unsupported

Run = TypeVar("Run", MultivaluedStudy, MultivaluedValidation)

_OBJECTIONS = OBJECTIONS | {
    "different-condition": (CANNOT_VALIDATE, "its score is on another scale than the model estimates"),
}


def with_verdict(results: Run) -> Run:
    """The last step of a run, since the verdict rests on every other part of the results."""
    words = wording_of(results)
    verdict = rules.unless_simulated(_verdict(results, words), results)
    if claim := by_rows(words):
        verdict = verdict.model_copy(update={"grounds": f"{verdict.grounds}; {claim}"})
    return results.model_copy(update={"verdict": verdict})


def _verdict(results: MultivaluedResults, words: Wording) -> Verdict:
    found, added, lead = {finding.code for finding in results.findings}, words.details.added_value, words.lead
    if objection := rules.first_objection(results, _OBJECTIONS):
        return objection
    if failure := words.failure():
        return unsupported(words.do_not_use, failure)
    if "intervals-too-narrow" in found:
        held = percent(words.figures["coverage"].value)
        return unsupported(words.do_not_use, f"its intervals hold only {held} of the scores")
    if results.primary == "severity":
        merit = f"the severity score alone tells something of {words.subject}"
        return rules.without_voice(merit, _caveats(results, words))
    if added is None:
        return rules.UNAUDITED
    alone = f"({words.names[lead]} {words.value(lead, added.without_voice)} with no voice at all)"
    worse = f", and does no better than {listed(rivals)}" if (rivals := words.unbeaten()) else ""
    if objection := rules.no_added_value(added, words.do_not_use, alone + worse):
        return objection
    if "held-out-lost" in found and (held_out := results.audit.hold_out):
        return unsupported(
            words.do_not_use, f"it does no better than chance on a {held_out.by} that it did not learn from"
        )
    size = words.stated(lead, added.gain)
    gain = f"the voice improves the {words.names[lead]} of {covariates(added.given)} by {size}"
    return rules.favourable(results, added, gain if added.gain.low > 0 else None, _caveats(results, words))


def _caveats(results: MultivaluedResults, words: Wording) -> Iterator[str]:
    added, lead = words.details.added_value, words.lead
    if added and added.given and not added.gain.low > 0:
        yield f"the gain in {words.names[lead]}, {words.stated(lead, added.gain, signed=True)}, may be nothing"
    yield from words.caveats()
    if rivals := words.unbeaten():
        yield f"it does no better than {listed(rivals)}"
    confounders = [name for name, test in results.audit.covariates.items() if test.confounds]
    if confounders:
        yield f"{words.subject} also goes with {covariates(confounders)}"
    if results.audit.exclusion.share > NOTABLE_UNSCORED_SHARE:
        yield f"{percent(results.audit.exclusion.share)} of the recordings got no answer"
    if leader := rules.leader_on_trust(results):
        yield f"it mostly follows “{leader}”, which is not recognisably a measure of the voice"
    stated = ["pairs-not-told-apart", *(f"{name}-confounding" for name in confounders)]
    yield from rules.finding_caveats(results, CAVEATS, stated)
    yield from rules.own_study_caveats(results, words.ranking)
