"""The steps of a verdict that are the same for every kind of outcome."""

from collections.abc import Iterable, Iterator, Mapping

from phonate.core.wording import listed
from phonate.evaluation.covariate_audit import ALPHA, AddedValueTest
from phonate.evaluation.results import Verdict
from phonate.evaluation.stored import AnyResults
from phonate.evaluation.validation.findings import is_worse
from phonate.report.findings import NOT_YET
from phonate.report.labels import covariates
from phonate.report.numbers import p_value

NOTABLE_UNSCORED_SHARE = 0.1
LEAST_USEFUL_AUC = 0.7
_SIMULATED_ADVICE = "Do not use this result for patients, since it rests on simulated voices"

UNAUDITED = Verdict(
    standing="unsupported",
    advice=NOT_YET,
    grounds="there are too few people to check whether it hears age, sex or device",
)


def unsupported(advice: str, grounds: str) -> Verdict:
    return Verdict(standing="unsupported", advice=advice, grounds=grounds)


def first_objection(results: AnyResults, objections: Mapping[str, tuple[str, str]]) -> Verdict | None:
    """`objections` gives the advice and the grounds for each finding that rules a result out."""
    found = {finding.code for finding in results.findings}
    return next((unsupported(*words) for code, words in objections.items() if code in found), None)


def uses_voice(results: AnyResults) -> bool:
    """A severity rule never asks the voice if its band is empty, or holds nobody of a validation's cohort."""
    if results.primary == "severity":
        return False
    if results.kind == "validation":
        return not (results.transfer and results.transfer.by_severity_alone)
    choices = results.model.model_extra or {}
    low, high = choices.get("severity_low"), choices.get("severity_high")
    return low is None or high is None or bool(low < high)


def without_voice(merit: str, caveats: Iterable[str]) -> Verdict:
    """On the method that takes severity alone."""
    advice = "Draw no conclusion about the voice, which this model does not use"
    return Verdict(standing="qualified", advice=advice, grounds=_with_caveats(merit, caveats))


def no_added_value(added: AddedValueTest, do_not_use: str, comparison: str) -> Verdict | None:
    """None if the voice is shown to add to the covariates. `comparison` says how well those do by themselves."""
    if added.p >= ALPHA and added.given:
        return unsupported(
            do_not_use, f"the voice is not shown to add anything to {covariates(added.given)} {comparison}"
        )
    if added.p >= ALPHA:
        return unsupported(do_not_use, "the audit’s test does not show that it does better than chance")
    if added.missing:
        return unsupported(
            NOT_YET, f"the table lacks {listed(added.missing)}, so the model may be hearing no more than that"
        )
    return None


def favourable(
    results: AnyResults, added: AddedValueTest, gain: str | None, caveats: Iterable[str]
) -> Verdict:
    """On a result that nothing rules out. `gain` says what the voice adds, where the printed figures show it."""
    if added.given:
        merit = (
            gain
            or f"a test finds some information in the voice beyond {covariates(added.given)} ({p_value(added.p)})"
        )
    else:
        merit = "it does better than chance"
    if caveats := list(caveats):
        return Verdict(standing="qualified", advice=NOT_YET, grounds=_with_caveats(merit, caveats))
    step = "in an independent cohort" if results.kind == "study" else "prospectively"
    return Verdict(
        standing="supported",
        advice=f"Test this model {step} before any clinical use",
        grounds=f"{merit}, and the audit found no confounding in what it could check",
    )


def unless_simulated(verdict: Verdict, results: AnyResults) -> Verdict:
    return unsupported(_SIMULATED_ADVICE, verdict.grounds) if results.simulated else verdict


def leader_on_trust(results: AnyResults) -> str | None:
    """The leading feature, if it stands among acoustic ones on the user's word alone."""
    predictors = results.predictors if results.kind == "study" else None
    leading = results.details[results.primary].leading_features
    if predictors and leading and len(predictors.on_trust) < len(predictors.used):
        return leading[0].name if leading[0].name in predictors.on_trust else None
    return None


def finding_caveats(results: AnyResults, clauses: Mapping[str, str], stated: Iterable[str]) -> Iterator[str]:
    """A clause for each finding, but for those whose codes the verdict has `stated` in its own words."""
    # Inflation by a split that mixes people is a fault of other studies, which this one avoids.
    passed_over = {"identity-inflation", *stated}
    for finding in results.findings:
        if finding.code not in passed_over:
            yield clauses.get(finding.code, f"the audit reports {finding.code.replace('-', ' ')}")


def own_study_caveats(results: AnyResults, metric: str) -> Iterator[str]:
    """For a validation. A higher `metric` is better."""
    if results.kind != "validation":
        return
    if is_worse(results.methods[results.primary][metric], results.model.validated[metric]):
        yield "it does worse here than in its own study"
    if any(finding.code.endswith("-confounding") for finding in results.model.findings):
        yield "its own study was confounded"


def _with_caveats(merit: str, clauses: Iterable[str]) -> str:
    caveats = list(clauses)
    if len(caveats) > 1:  # clauses with an "and" of their own need the comma
        caveats[-1] = f"and {caveats[-1]}"
    return f"{merit}, but {', '.join(caveats)}" if caveats else merit
