"""The three sentences that open a report. They never read better than the audit allows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from phonate.core.wording import listed
from phonate.evaluation.binary.audit import ALPHA
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.bootstrap import Estimate
from phonate.evaluation.results import Results
from phonate.report.findings import CAVEATS
from phonate.report.labels import baseline, covariate
from phonate.report.numbers import counted, percent

Standing = Literal["unsupported", "qualified", "supported"]

_DO_NOT_SCREEN = "Do not screen with this model"
_CANNOT_VALIDATE = "This cohort cannot validate the model"
_NOT_YET = "Do not rely on this model yet"
_NOTABLE_UNSCORED_SHARE = 0.1


@dataclass(frozen=True)
class Verdict:
    standing: Standing
    advice: str
    grounds: str
    """With `advice`, the first sentence."""
    accuracy: str
    flags: str


def verdict(results: Results) -> Verdict:
    """For the first method, which is the saved model's."""
    method = results.primary
    standing, advice, grounds = _judgement(method, results)
    if results.simulated:
        standing, advice = (
            "unsupported",
            "Do not use this result for patients, since it rests on simulated voices",
        )
    figures = results.methods[method]
    flags = _flags(figures, results.details[method].predictive_values.positive, results, standing)
    return Verdict(standing, advice, grounds, _accuracy(figures, results), flags)


def _judgement(method: str, results: Results) -> tuple[Standing, str, str]:
    figures, added = results.methods[method], results.details[method].added_value
    if results.audit.training_cohort:
        return "unsupported", _CANNOT_VALIDATE, "it appears to be the one that the model learnt from"
    if not figures["auc"].measured:
        return "unsupported", _CANNOT_VALIDATE, _one_class(figures)
    if figures["auc"].low <= 0.5:
        return "unsupported", _DO_NOT_SCREEN, "it is not shown to tell cases from controls better than chance"
    if method == "severity":
        grounds = _but("the severity score alone tells cases from controls", method, results)
        return "qualified", "Draw no conclusion about the voice, which this rule does not use", grounds
    if added is None:
        return (
            "unsupported",
            _NOT_YET,
            "there are too few people to check whether it hears age, sex or device",
        )
    given = listed([covariate(name) for name in added.given])
    if added.p >= ALPHA:
        if not given:
            return (
                "unsupported",
                _DO_NOT_SCREEN,
                "the audit’s test does not show that it does better than chance",
            )
        alone = f"an AUC of {added.auc_without_voice.value:.2f} with no voice at all"
        return "unsupported", _DO_NOT_SCREEN, f"the voice is not shown to add anything to {given} ({alone})"
    if added.missing:
        missing = listed(added.missing)
        return (
            "unsupported",
            _NOT_YET,
            f"the table lacks {missing}, so the model may be hearing no more than that",
        )
    if "+severity" in method and "severity" not in added.given:
        return "unsupported", _NOT_YET, "its score includes severity, and the voice’s own part was not tested"
    merit = f"the voice adds to {given}" if given else "it does better than chance"
    if any(_caveats(method, results)):
        return "qualified", _NOT_YET, _but(merit, method, results)
    step = "in an independent cohort" if results.kind == "study" else "prospectively"
    grounds = f"{merit}, and the audit found no confounding in what it could check"
    return "supported", f"Test this model {step} before any clinical use", grounds


def _one_class(figures: Metrics) -> str:
    if not figures["sensitivity"].measured:
        return "no case was scored, so it shows false alarms but not how many cases would be found"
    if not figures["specificity"].measured:
        return "no control was scored, so it shows how many cases are found but not the false alarms"
    return "it has too few people to compare cases with controls"


def _but(merit: str, method: str, results: Results) -> str:
    caveats = list(_caveats(method, results))
    if len(caveats) > 1:  # clauses with an "and" of their own need the comma
        caveats[-1] = f"and {caveats[-1]}"
    return f"{merit}, but {', '.join(caveats)}" if caveats else merit


def _caveats(method: str, results: Results) -> Iterator[str]:
    figures, adjusted = results.methods[method], results.details[method].adjusted
    for name, rival in results.baselines.items():
        if name != method and rival["auc"].value >= figures["auc"].value:
            alone = baseline(name, results).lower()
            yield f"its AUC is no higher than that of {alone} alone ({rival['auc'].value:.2f})"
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
    if unscored > _NOTABLE_UNSCORED_SHARE:
        yield f"up to {percent(unscored)} of a group’s recordings got no score"
    # The confounders were named above, and inflation is a fault of other studies that this one avoids.
    covered = {"identity-inflation", *(f"{name}-confounding" for name in confounders)}
    for finding in results.findings:
        if finding.code not in covered:
            yield CAVEATS.get(finding.code, f"the audit reports {finding.code.replace('-', ' ')}")
    if results.kind == "validation":
        if figures["auc"].high < results.model.validated["auc"].value:
            yield "it does worse here than in its own study"
        if any(finding.code.endswith("-confounding") for finding in results.model.findings):
            yield "its own study was confounded"


def _beats_chance(estimate: Estimate) -> bool:
    return estimate.low > 0.5


def _accuracy(figures: Metrics, results: Results) -> str:
    sensitivity, specificity = figures["sensitivity"].value, figures["specificity"].value
    false_alarms = 1 - specificity
    cohort = results.cohort
    if results.kind == "study":
        opening = f"Tested on people it had not learnt from ({results.people:,} in all), the model flagged"
        rates = (
            f"{percent(sensitivity)} of those with {results.condition.name} and "
            f"{percent(false_alarms)} of those without"
        )
    else:
        # This cohort's cases may not have the model's condition, so the sentence names their column instead.
        offered = sum(sum(side.values()) for side in results.counts.values())
        opening = (
            f"The model scored {results.recordings:,} of {counted(offered, 'recording')} and, going by the column "
            f"“{cohort.target}”, flagged"
        )
        shares = {"cases": sensitivity, "controls": false_alarms}
        rates = listed(
            [f"{percent(share)} of the {side}" for side, share in shares.items() if not np.isnan(share)]
        )
    auc = figures["auc"]
    if not auc.measured:
        return f"{opening} {rates}."
    return f"{opening} {rates} (AUC {auc.value:.2f}, 95% interval {auc.low:.2f} to {auc.high:.2f})."


def _flags(figures: Metrics, right: Estimate, results: Results, standing: Standing) -> str:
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
