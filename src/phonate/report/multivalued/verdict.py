"""The verdict on a score or on groups, which never reads better than the figures and the audit allow."""

from collections.abc import Iterator
from typing import TypeVar

from phonate.core.wording import listed
from phonate.evaluation.covariate_audit import ALPHA
from phonate.evaluation.multivalued.audit import AddedValue
from phonate.evaluation.multivalued.results import MultivaluedResults, MultivaluedStudy, MultivaluedValidation
from phonate.evaluation.results import Standing, Verdict
from phonate.report.findings import CANNOT_VALIDATE, NOT_YET, OBJECTIONS
from phonate.report.labels import covariate
from phonate.report.multivalued.findings import CAVEATS, by_rows
from phonate.report.multivalued.kinds import wording_of
from phonate.report.multivalued.wording import Wording
from phonate.report.numbers import p_value, percent
from phonate.report.verdict import NOTABLE_UNSCORED_SHARE, SIMULATED_ADVICE, with_caveats

AnyResults = TypeVar("AnyResults", MultivaluedStudy, MultivaluedValidation)

_OBJECTIONS = OBJECTIONS | {
    "different-condition": (CANNOT_VALIDATE, "its score is on another scale than the model estimates"),
}
# The verdict states these in its own words.
_COVERED = {"identity-inflation", "pairs-not-told-apart"}


def with_verdict(results: AnyResults) -> AnyResults:
    """The last step of a run, since the verdict rests on every other part of the results."""
    words = wording_of(results)
    standing, advice, grounds = _judgement(results, words)
    if claim := by_rows(words):
        grounds += f"; {claim}"
    if results.simulated:
        standing, advice = "unsupported", SIMULATED_ADVICE
    return results.model_copy(update={"verdict": Verdict(standing=standing, advice=advice, grounds=grounds)})


def _judgement(results: MultivaluedResults, words: Wording) -> tuple[Standing, str, str]:
    found, added = {finding.code for finding in results.findings}, words.details.added_value
    for code, (advice, grounds) in _OBJECTIONS.items():
        if code in found:
            return "unsupported", advice, grounds
    if failure := words.failure():
        return "unsupported", words.do_not_use, failure
    if "intervals-too-narrow" in found:
        held = percent(words.figures["coverage"].value)
        return "unsupported", words.do_not_use, f"its intervals hold only {held} of the scores"
    if results.primary == "severity":
        grounds = with_caveats(
            f"the severity score alone tells something of {words.subject}", _caveats(results, words)
        )
        return "qualified", "Draw no conclusion about the voice, which this model does not use", grounds
    if added is None:
        return "unsupported", NOT_YET, "there are too few people to check whether it hears age, sex or device"
    given, lead = listed([covariate(name) for name in added.given]), words.lead
    if added.p >= ALPHA:
        if not given:
            return (
                "unsupported",
                words.do_not_use,
                "the audit’s test does not show that it does better than chance",
            )
        alone = f"{words.names[lead]} {words.value(lead, added.without_voice)} with no voice at all"
        grounds = f"the voice is not shown to add anything to {given} ({alone})"
        worse = f", and does no better than {listed(rivals)}" if (rivals := words.unbeaten()) else ""
        return "unsupported", words.do_not_use, grounds + worse
    if added.missing:
        return (
            "unsupported",
            NOT_YET,
            f"the table lacks {listed(added.missing)}, so the model may be hearing no more than that",
        )
    if "held-out-lost" in found and (held_out := results.audit.hold_out):
        return (
            "unsupported",
            words.do_not_use,
            f"it does no better than chance on a {held_out.by} that it did not learn from",
        )
    merit = _merit(added, given, words)
    if caveats := list(_caveats(results, words)):
        return "qualified", NOT_YET, with_caveats(merit, caveats)
    step = "in an independent cohort" if results.kind == "study" else "prospectively"
    grounds = f"{merit}, and the audit found no confounding in what it could check"
    return "supported", f"Test this model {step} before any clinical use", grounds


def _merit(added: AddedValue, given: str, words: Wording) -> str:
    if not given:
        return "it does better than chance"
    if added.gain.low > 0:
        return f"the voice improves the {words.names[words.lead]} of {given} by {words.stated(words.lead, added.gain)}"
    return f"a test finds some information in the voice beyond {given} ({p_value(added.p)})"


def _caveats(results: MultivaluedResults, words: Wording) -> Iterator[str]:
    added, lead = words.details.added_value, words.lead
    if added and added.given and not added.gain.low > 0:
        yield f"the gain in {words.names[lead]}, {words.stated(lead, added.gain, signed=True)}, may be nothing"
    yield from words.caveats()
    if rivals := words.unbeaten():
        yield f"it does no better than {listed(rivals)}"
    confounders = [name for name, test in results.audit.covariates.items() if test.confounds]
    if confounders:
        yield f"{words.subject} also goes with {listed([covariate(name) for name in confounders])}"
    if results.audit.exclusion.share > NOTABLE_UNSCORED_SHARE:
        yield f"{percent(results.audit.exclusion.share)} of the recordings got no answer"
    predictors = results.predictors if results.kind == "study" else None
    leading = [one.name for one in words.details.leading_features[:1]]
    if (
        predictors
        and len(predictors.on_trust) < len(predictors.used)
        and set(leading) & set(predictors.on_trust)
    ):
        yield f"it mostly follows “{leading[0]}”, which is not recognisably a measure of the voice"
    for code in (finding.code for finding in results.findings):
        if code not in _COVERED and code.removesuffix("-confounding") not in confounders:
            yield CAVEATS.get(code, f"the audit reports {code.replace('-', ' ')}")
    if results.kind == "validation":
        if words.figures[words.ranking].high < results.model.validated[words.ranking].value:
            yield "it does worse here than in its own study"
        if any(finding.code.endswith("-confounding") for finding in results.model.findings):
            yield "its own study was confounded"
