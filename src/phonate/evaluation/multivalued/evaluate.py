"""From held-out scores to every figure of a study or a validation."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.cohort.columns import why_not_voice
from phonate.cohort.covariate import SEVERITY, Covariate
from phonate.cohort.outcome import Groups, Outcome
from phonate.core.statistics import person_weights, weighted_quantile
from phonate.evaluation.bootstrap import UNMEASURED, Bootstrap
from phonate.evaluation.covariate_audit import ALPHA
from phonate.evaluation.covariates import audited_covariates, subgroupings
from phonate.evaluation.description import describe_classes, flow, wanted_recordings
from phonate.evaluation.multivalued.audit import Audit
from phonate.evaluation.multivalued.figures import Figures
from phonate.evaluation.multivalued.groups import GroupFigures
from phonate.evaluation.multivalued.predictions import Predictions
from phonate.evaluation.multivalued.refits import Subgroup, subgroups
from phonate.evaluation.multivalued.results import Checks, Description, Details, Evaluation, Refits, Unscored
from phonate.evaluation.multivalued.score import ScoreFigures
from phonate.evaluation.results import MethodDescription
from phonate.evaluation.validation.folds import in_folds
from phonate.model.card import Condition

# A guess that is the same for everyone puts nobody in order, and a baseline's intervals are never used.
_NOT_OF_BLIND, _NOT_OF_BASELINES = ("concordance", "spearman"), ("coverage", "width")


def figures_of(outcome: Outcome) -> Figures:
    return GroupFigures(outcome.names) if isinstance(outcome, Groups) else ScoreFigures()


def evaluate(
    cohort: Cohort,
    held_out: Mapping[str, Predictions],
    bootstrap: Bootstrap,
    *,
    about: Mapping[str, MethodDescription],
    checks: Refits,
    condition: Condition,
) -> Evaluation:
    kind = cohort.outcome.kind
    assert kind != "binary"
    figures, covariates = figures_of(cohort.outcome), covariates_of(cohort, condition)
    folded = in_folds(bootstrap)
    audit = folded and Audit(covariates, folded, figures)

    baselines, used, rival_draws = {}, {}, {}
    for name, (members, scores) in audit.baselines.items() if audit else ():
        assert audit
        used[name] = members
        found = figures.metrics(scores, audit.bootstrap)
        baselines[name] = {key: one for key, one in found.items() if key not in _NOT_OF_BASELINES}
        if name == figures.blind_baseline:
            baselines[name] |= dict.fromkeys(_NOT_OF_BLIND, UNMEASURED)
        rival_draws[name] = figures.baseline_draws(scores, audit.bootstrap)

    methods, details = {}, {}
    rivals = (audit.rivals, audit.rows_with_rivals) if audit else ([], np.zeros(len(bootstrap.people), bool))
    groupings = subgroupings(covariates, bootstrap.people)
    for name, held in held_out.items():
        draws = figures.lead_draws(held.scores, bootstrap)
        gains = {rival: figures.gain(draws, other, bootstrap) for rival, other in rival_draws.items()}
        methods[name] = figures.metrics(held.scores, bootstrap)
        if (blind := figures.blind_baseline) in gains:
            methods[name][f"gain_over_{blind}"] = gains[str(blind)]
        details[name] = Details(
            **about[name].fields_given(),
            gain_over=gains,
            added_value=audit.added_value(held, bootstrap) if audit and name != SEVERITY.name else None,
            subgroups=[one for by in groupings for one in subgroups(held.scores, by, bootstrap, figures)],
            **figures.particulars(held.scores, cohort, bootstrap, *rivals),
        )
        if len(details) == 1:
            rival_draws[name] = draws
    first = next(iter(held_out))

    def failed(some: Sequence[Subgroup]) -> list[Subgroup]:
        return [one for one in some if one.figures and figures.falls_short(one.figures, methods[first])]

    return Evaluation(
        people=cohort.people_count,
        recordings=int(cohort.recording_counts.sum()),
        excluded=list(cohort.excluded),
        outcome=kind,
        methods=methods,
        baselines=baselines,
        condition=condition,
        cohort=describe(cohort, covariates),
        flow=flow(cohort),
        details=details,
        baseline_covariates=used,
        audit=Checks(
            covariates=audit.confounders() if audit else {},
            conditions=audit.conditions if audit else {},
            gaps=audit.gaps() if audit else {},
            unnamed=audit.unnamed() if audit else {},
            exclusion=_unscored(cohort, figures),
            failed_subgroups=failed(details[first].subgroups),
            failed_levels=failed(checks.hold_out.levels if checks.hold_out else []),
            **checks.fields_given(),
        ),
    )


def covariates_of(cohort: Cohort, condition: Condition) -> list[Covariate]:
    """A rating of severity need not add to another, such as its own subtotal, unless the user asks for that."""
    is_rating = why_not_voice(cohort.outcome.column) == SEVERITY.name
    return [
        one
        for one in audited_covariates(cohort, condition)
        if one.chosen or not (is_rating and why_not_voice(one.name) == SEVERITY.name)
    ]


def describe(cohort: Cohort, covariates: Sequence[Covariate]) -> Description:
    outcome = cohort.outcome
    described: dict[str, Any] = {"target": outcome.column, "classes": describe_classes(cohort, covariates)}
    if isinstance(outcome, Groups):
        return Description(**described)
    weights = person_weights(cohort.people)
    quartiles = [
        float(f"{weighted_quantile(outcome.values, weights, share):.3g}") for share in (0.25, 0.5, 0.75)
    ]
    return Description(**described, quartiles=quartiles)


def _unscored(cohort: Cohort, figures: Figures) -> Unscored:
    wanted = wanted_recordings(cohort)
    p = figures.link(wanted.lost, figures.values_of(wanted.labels), wanted.people).p
    return Unscored(share=wanted.lost.values.mean(), p=p, unequal=p < ALPHA)
