"""From held-out scores to every figure of a study or a validation."""

from collections.abc import Mapping

from phonate.cohort.cohort import Cohort
from phonate.cohort.outcome import Binary
from phonate.evaluation.binary import curves
from phonate.evaluation.binary.auc import at_least_chance, auc_draws
from phonate.evaluation.binary.audit import Audit
from phonate.evaluation.binary.evenness import evenness
from phonate.evaluation.binary.metrics import (
    flag_rates,
    metrics,
    predictive_values,
    repeated_recordings,
    subgroups,
    two_by_two,
)
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.covariates import audited_covariates, subgroupings
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.description import describe, flow, losses
from phonate.evaluation.results import (
    BaselineDetails,
    Checks,
    Evaluation,
    MethodDescription,
    MethodDetails,
    ModelChecks,
    Prevalence,
)
from phonate.evaluation.validation.folds import in_folds
from phonate.model.card import Condition

# In the general population, and among people with Parkinson's, as the two papers quote them.
_PREVALENCES = {"parkinsons": 0.003, "mood": 0.35}


def evaluate(
    cohort: Cohort,
    held_out: Mapping[str, HeldOut],
    bootstrap: Bootstrap[Binary],
    *,
    about: Mapping[str, MethodDescription],
    checks: ModelChecks,
    condition: Condition,
    prevalence: float | None,
    training_share: float | None = None,
) -> Evaluation:
    """`training_share` is the share of cases that the scores were calibrated at; by default, this cohort's."""
    covariates = audited_covariates(cohort, condition)
    described = describe(cohort, covariates)
    training_share = training_share or described.share_of_cases
    assumed = _prevalence(prevalence, condition, training_share)
    folded = in_folds(bootstrap)
    audit = folded and Audit(covariates, folded)

    baselines, baseline_details, rival_aucs = {}, {}, {}
    if audit:
        for name, baseline in audit.baselines.items():
            held = baseline.held_out
            baselines[name] = metrics(held, audit.bootstrap)
            baseline_details[name] = BaselineDetails(
                covariates=baseline.covariates, roc=curves.roc(held, audit.bootstrap)
            )
            rival_aucs[name] = at_least_chance(auc_draws(held.margins, audit.bootstrap))

    figures, details = {}, {}
    for place, (name, held) in enumerate(held_out.items()):
        figures[name] = metrics(held, bootstrap) | repeated_recordings(held, bootstrap)
        auc = auc_draws(held.margins, bootstrap)
        details[name] = MethodDetails(
            **about[name].fields_given(),
            two_by_two=two_by_two(held, bootstrap),
            predictive_values=predictive_values(figures[name], assumed.value),
            auc_over={rival: bootstrap.difference(auc - draws) for rival, draws in rival_aucs.items()},
            adjusted=audit.adjusted(held, bootstrap) if audit else {},
            added_value=audit.added_value(held, bootstrap) if audit and name != "severity" else None,
            subgroups=list(subgroups(held, bootstrap, subgroupings(covariates, bootstrap.people))),
            roc=curves.roc(held, bootstrap),
            calibration=curves.calibration(held, bootstrap),
            decision=curves.decision(held, bootstrap, assumed.value, training_share),
            flag_rates=list(flag_rates(held, bootstrap)),
        )
        if place == 0:
            rival_aucs[name] = auc
    first = next(iter(held_out))
    return Evaluation(
        people=cohort.people_count,
        recordings=int(cohort.recording_counts.sum()),
        excluded=list(cohort.excluded),
        outcome="binary",
        methods=figures,
        baselines=baselines,
        condition=condition,
        prevalence=assumed,
        cohort=described,
        flow=flow(cohort),
        details=details,
        baseline_details=baseline_details,
        audit=Checks(
            covariates=audit.confounders() if audit else {},
            conditions=audit.conditions if audit else {},
            gaps=audit.gaps() if audit else {},
            unnamed=audit.unnamed() if audit else {},
            evenness=evenness(held_out[first], bootstrap, covariates, details[first].subgroups),
            exclusion=losses(cohort),
            **checks.fields_given(),
        ),
    )


def _prevalence(given: float | None, condition: Condition, training_share: float) -> Prevalence:
    if given:
        return Prevalence(value=given, source="given")
    if condition.kind in _PREVALENCES:
        return Prevalence(value=_PREVALENCES[condition.kind], source="population")
    return Prevalence(value=training_share, source="cohort")
