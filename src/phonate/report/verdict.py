"""The verdict, which never reads better than the figures and the audit allow."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np

from phonate.core.wording import listed
from phonate.evaluation.binary.audit import AddedValue
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.bootstrap import Estimate
from phonate.evaluation.covariate_audit import ALPHA
from phonate.evaluation.results import Results, Standing, StudyResults, ValidationResults, Verdict
from phonate.report.findings import CANNOT_VALIDATE, CAVEATS, DO_NOT_SCREEN, NOT_YET, OBJECTIONS
from phonate.report.labels import baseline, covariate
from phonate.report.numbers import interval, p_value, percent

AnyResults = TypeVar("AnyResults", StudyResults, ValidationResults)

SIMULATED_ADVICE = "Do not use this result for patients, since it rests on simulated voices"
NOTABLE_UNSCORED_SHARE = 0.1
LEAST_USEFUL_AUC = 0.7
_LEAST_SHOWN_GAIN = 0.005  # anything less is printed as +0.00


def with_verdict(results: AnyResults) -> AnyResults:
    """The last step of a run, since the verdict rests on every other part of the results."""
    return results.model_copy(update={"verdict": verdict(results)})


def verdict(results: Results) -> Verdict:
    """For the first method, which is the saved model's."""
    standing, advice, grounds = _judgement(results.primary, results)
    if results.simulated:
        standing, advice = "unsupported", SIMULATED_ADVICE
    return Verdict(standing=standing, advice=advice, grounds=grounds)


def uses_voice(results: Results) -> bool:
    """A severity rule whose band is empty never asks the voice."""
    if results.primary == "severity":
        return False
    choices = (results.model.model_extra or {}) if results.kind == "study" else {}
    low, high = choices.get("severity_low"), choices.get("severity_high")
    return low is None or high is None or bool(low < high)


def _judgement(method: str, results: Results) -> tuple[Standing, str, str]:
    figures, added = results.methods[method], results.details[method].added_value
    found = {finding.code for finding in results.findings}
    for code, objection in OBJECTIONS.items():
        if code in found:
            return "unsupported", *objection
    if not figures["auc"].measured:
        return "unsupported", CANNOT_VALIDATE, _one_class(figures)
    if figures["auc"].low <= 0.5:
        return "unsupported", DO_NOT_SCREEN, "it is not shown to tell cases from controls better than chance"
    if method == "severity":
        grounds = _but("the severity score alone tells cases from controls", method, results)
        return "qualified", "Draw no conclusion about the voice, which this rule does not use", grounds
    if not uses_voice(results):
        return "unsupported", DO_NOT_SCREEN, "the fitted rule goes by severity alone and never uses the voice"
    if added is None:
        return (
            "unsupported",
            NOT_YET,
            "there are too few people to check whether it hears age, sex or device",
        )
    given = listed([covariate(name) for name in added.given])
    if added.p >= ALPHA:
        if not given:
            return (
                "unsupported",
                DO_NOT_SCREEN,
                "the audit’s test does not show that it does better than chance",
            )
        alone = f"an AUC of {added.auc_without_voice.value:.2f} with no voice at all"
        return "unsupported", DO_NOT_SCREEN, f"the voice is not shown to add anything to {given} ({alone})"
    if added.missing:
        missing = listed(added.missing)
        return (
            "unsupported",
            NOT_YET,
            f"the table lacks {missing}, so the model may be hearing no more than that",
        )
    if "+severity" in method and "severity" not in added.given:
        return "unsupported", NOT_YET, "its score includes severity, and the voice’s own part was not tested"
    if "held-out-lost" in found and (held := results.audit.hold_out):
        elsewhere = f"it does no better than chance on a {held.by} that it did not learn from"
        return "unsupported", DO_NOT_SCREEN, f"{elsewhere} (AUC {held.auc.value:.2f})"
    merit = _merit(added, given)
    if any(_caveats(method, results)):
        return "qualified", NOT_YET, _but(merit, method, results)
    step = "in an independent cohort" if results.kind == "study" else "prospectively"
    grounds = f"{merit}, and the audit found no confounding in what it could check"
    return "supported", f"Test this model {step} before any clinical use", grounds


def _merit(added: AddedValue, given: str) -> str:
    """The voice is said to add only where the gain that the report prints shows it."""
    if not given:
        return "it does better than chance"
    if _gain_is_shown(added):
        return f"the voice adds {interval(added.gain)} to the AUC of {given}"
    return f"a test finds some information in the voice beyond {given} ({p_value(added.p)})"


def _gain_is_shown(added: AddedValue) -> bool:
    return added.gain.low >= _LEAST_SHOWN_GAIN


def _one_class(figures: Metrics) -> str:
    if not figures["sensitivity"].measured:
        return "no case was scored, so it shows false alarms but not how many cases would be found"
    if not figures["specificity"].measured:
        return "no control was scored, so it shows how many cases are found but not the false alarms"
    return "it has too few people to compare cases with controls"


def _but(merit: str, method: str, results: Results) -> str:
    return with_caveats(merit, _caveats(method, results))


def with_caveats(merit: str, clauses: Iterable[str]) -> str:
    caveats = list(clauses)
    if len(caveats) > 1:  # clauses with an "and" of their own need the comma
        caveats[-1] = f"and {caveats[-1]}"
    return f"{merit}, but {', '.join(caveats)}" if caveats else merit


def _caveats(method: str, results: Results) -> Iterator[str]:
    figures, adjusted = results.methods[method], results.details[method].adjusted
    added = results.details[method].added_value
    if added and added.given and not _gain_is_shown(added):
        yield f"the gain in AUC, {interval(added.gain, '+.2f')}, may be nothing"
    if figures["auc"].value < LEAST_USEFUL_AUC:
        yield f"an AUC of {figures['auc'].value:.2f} is too low for screening"
    for rate, failing in (("sensitivity", "misses {} of cases"), ("specificity", "flags {} of controls")):
        if figures[rate].value < 0.5:
            yield "it " + failing.format(percent(1 - figures[rate].value))
    for one in results.details[method].flag_rates:
        if one.flagged and one.flagged.value > 0.5:
            yield f"it flags {percent(one.flagged.value)} of the controls in “{one.label}”"
    for name, rival in results.baselines.items():
        if name != method and rival["auc"].value >= figures["auc"].value:
            alone = baseline(name, results).lower()
            yield f"its AUC is no higher than that of {alone} alone ({rival['auc'].value:.2f})"
    if leader := _leader_on_trust(method, results):
        yield f"the score mostly follows “{leader}”, which is not recognisably a measure of the voice"
    confounders = [name for name, tested in results.audit.covariates.items() if tested.confounds]
    if confounders:
        yield f"cases and controls also differ in {listed([covariate(name) for name in confounders])}"
    if lost := [covariate(name) for name in confounders if not _beats_chance(adjusted[name].adjusted_auc)]:
        yield f"it is not shown to beat chance among people alike in {listed(lost)}"
    if not _beats_chance(figures["balanced_accuracy"]):
        yield "at its threshold the flags are not shown to beat chance"
    if "auc_within_person" in figures and not _beats_chance(figures["auc_within_person"]):
        yield "it is not shown to follow change within a person"
    losses = results.audit.exclusion
    unscored = max(np.nan_to_num([losses.cases, losses.controls]))
    if unscored > NOTABLE_UNSCORED_SHARE:
        yield f"up to {percent(unscored)} of a group’s recordings got no score"
    elif (left_out := _share_of_people_lost(results)) > NOTABLE_UNSCORED_SHARE:
        yield f"up to {percent(left_out)} of a group’s people got no score"
    # The confounders were named above, and inflation is a fault of other studies that this one avoids.
    covered = {"identity-inflation", *(f"{name}-confounding" for name in confounders)}
    clauses = CAVEATS | _named_caveats(results)
    for finding in results.findings:
        if finding.code not in covered:
            yield clauses.get(finding.code, f"the audit reports {finding.code.replace('-', ' ')}")
    if results.kind == "validation":
        if figures["auc"].high < results.model.validated["auc"].value:
            yield "it does worse here than in its own study"
        if any(finding.code.endswith("-confounding") for finding in results.model.findings):
            yield "its own study was confounded"


def _leader_on_trust(method: str, results: Results) -> str | None:
    """The leading feature, if it stands among acoustic ones on the user's word alone."""
    predictors = results.predictors if results.kind == "study" else None
    leading = results.details[method].leading_features
    if predictors and leading and len(predictors.on_trust) < len(predictors.used):
        return leading[0].name if leading[0].name in predictors.on_trust else None
    return None


def _named_caveats(results: Results) -> dict[str, str]:
    """The clauses that name a column, by their finding's code."""
    audit = results.audit
    unnamed = [f"“{name}”" for name, test in audit.unnamed.items() if test.confounds]
    uneven = [name for name, one in audit.evenness.items() if one.uneven]
    columns = listed(unnamed) if len(unnamed) <= 3 else f"{len(unnamed)} columns"
    by = audit.hold_out.by if audit.hold_out else ""
    return {
        "unnamed-column": f"the result could come from {columns}, which nobody named",
        "uneven-errors": f"its errors depend on {listed(uneven)}",
        "held-out-weaker": f"it is not shown to do as well on a {by} that it did not learn from",
    }


def _share_of_people_lost(results: Results) -> float:
    counts = results.audit.exclusion.counts.values()
    return max((one.people_lost / one.people for one in counts if one.people), default=0)


def _beats_chance(estimate: Estimate) -> bool:
    return estimate.low > 0.5
