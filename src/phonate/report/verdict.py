"""The verdict on cases and controls, which never reads better than the figures and the audit allow."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from phonate.core.wording import listed
from phonate.evaluation.binary.audit import AddedValue
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.bootstrap import Estimate
from phonate.evaluation.results import Results, StudyResults, ValidationResults, Verdict
from phonate.report import verdict_rules as rules
from phonate.report.findings import CANNOT_VALIDATE, CAVEATS, DO_NOT_SCREEN, NOT_YET, OBJECTIONS
from phonate.report.labels import baseline, covariates
from phonate.report.numbers import interval, percent
from phonate.report.verdict_rules import LEAST_USEFUL_AUC, NOTABLE_UNSCORED_SHARE, unsupported

Run = TypeVar("Run", StudyResults, ValidationResults)

_LEAST_SHOWN_GAIN = 0.005  # anything less is printed as +0.00


def with_verdict(results: Run) -> Run:
    """The last step of a run, since the verdict rests on every other part of the results."""
    return results.model_copy(update={"verdict": verdict(results)})


def verdict(results: Results) -> Verdict:
    """For the first method, which is the saved model's."""
    return rules.unless_simulated(_verdict(results), results)


def _verdict(results: Results) -> Verdict:
    method = results.primary
    figures, added = results.methods[method], results.details[method].added_value
    if objection := rules.first_objection(results, OBJECTIONS):
        return objection
    if not figures["auc"].measured:
        return unsupported(CANNOT_VALIDATE, _one_class(figures))
    if not _beats_chance(figures["auc"]):
        return unsupported(DO_NOT_SCREEN, "it is not shown to tell cases from controls better than chance")
    if method == "severity":
        return rules.without_voice("the severity score alone tells cases from controls", _caveats(results))
    if not rules.uses_voice(results):
        here = " in this cohort" * (results.kind == "validation")
        return unsupported(
            DO_NOT_SCREEN, f"the fitted rule goes by severity alone and never uses the voice{here}"
        )
    if added is None:
        return rules.UNAUDITED
    alone = f"(an AUC of {added.auc_without_voice.value:.2f} with no voice at all)"
    if objection := rules.no_added_value(added, DO_NOT_SCREEN, alone):
        return objection
    if "+severity" in method and "severity" not in added.given:
        return unsupported(NOT_YET, "its score includes severity, and the voice’s own part was not tested")
    if (held := results.audit.hold_out) and any(one.code == "held-out-lost" for one in results.findings):
        elsewhere = f"it does no better than chance on a {held.by} that it did not learn from"
        return unsupported(DO_NOT_SCREEN, f"{elsewhere} (AUC {held.auc.value:.2f})")
    gain = f"the voice adds {interval(added.gain)} to the AUC of {covariates(added.given)}"
    return rules.favourable(results, added, gain if _gain_is_shown(added) else None, _caveats(results))


def _gain_is_shown(added: AddedValue) -> bool:
    return added.gain.low >= _LEAST_SHOWN_GAIN


def _one_class(figures: Metrics) -> str:
    if not figures["sensitivity"].measured:
        return "no case was scored, so it shows false alarms but not how many cases would be found"
    if not figures["specificity"].measured:
        return "no control was scored, so it shows how many cases are found but not the false alarms"
    return "it has too few people to compare cases with controls"


def _caveats(results: Results) -> Iterator[str]:
    method = results.primary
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
    if leader := rules.leader_on_trust(results):
        yield f"the score mostly follows “{leader}”, which is not recognisably a measure of the voice"
    confounders = [name for name, tested in results.audit.covariates.items() if tested.confounds]
    if confounders:
        yield f"cases and controls also differ in {covariates(confounders)}"
    if lost := [name for name in confounders if not _beats_chance(adjusted[name].adjusted_auc)]:
        yield f"it is not shown to beat chance among people alike in {covariates(lost)}"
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
    stated = [f"{name}-confounding" for name in confounders]
    yield from rules.finding_caveats(results, CAVEATS | _named_caveats(results), stated)
    yield from rules.own_study_caveats(results, "auc")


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
