"""A study, start to finish: measure, cross-validate, audit, and fit the model to keep."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from phonate.cohort.by_visit import one_row_per_visit, with_sampled_visits
from phonate.cohort.cohort import Cohort
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.options import require_within
from phonate.core.parallel import Workers
from phonate.core.progress import log
from phonate.evaluation.crossvalidation import Protocol
from phonate.evaluation.folds import Trial
from phonate.evaluation.results import (
    StudySettings,
)
from phonate.evaluation.splits import by_person
from phonate.features.batch import Batch
from phonate.methods.method import Method
from phonate.methods.own import Choice, methods_of, with_column_names
from phonate.report.command import command
from phonate.workflows.binary_study import study_binary
from phonate.workflows.checks import require_cohort, require_honest_predictors, require_people
from phonate.workflows.clinical import sampled
from phonate.workflows.cohort_inputs import measure_cohort
from phonate.workflows.covariates import (
    adjusted,
    against_severity,
    levels_to_hold_out,
    require_adjustable,
    with_audited,
)
from phonate.workflows.multivalued import for_outcome, require_no_flag_options, study_multivalued
from phonate.workflows.results import Study
from phonate.workflows.tasks import has_visits, with_kinds, with_task_named
from phonate.workflows.visit_inputs import measure_visits


def run_study(
    cohort: Cohort,
    methods: Choice | Sequence[Choice] = "auto",
    *,
    folds: int = 5,
    repeats: int = 5,
    seed: int = 0,
    per_person: int | None = None,
    trim: str | None = None,
    rate: int | None = None,
    sensitivity: float | None = None,
    prevalence: float | None = None,
    condition: str | None = None,
    permutations: int = 0,
    hold_out: str | None = None,
    adjust: str | Sequence[str] = (),
    channel: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Study:
    """Cross-validate methods by person, audit the result, and fit the first method to everyone.

    Parameters
    ----------
    cohort : Cohort
        From `read_cohort`.
    methods : method or list of methods
        Each is a name that `phonate methods` lists, a scikit-learn estimator, a function from `Audio` to features,
        or an `OwnMethod`. The audit, the verdict and the model are those of the first.
    folds : int
        The number of groups into which the people are divided.
    repeats : int
        How often they are divided anew.
    seed : int
        The seed of all random choices.
    per_person : int
        Draw at most this many recordings of each person, or visits if there are several tasks.
    trim : {"take", "ends", "sohn", "none"}
        Which stretch of each take is measured; by default, all of the take.
    rate : int
        The sample rate to analyse at, in Hz. By default one is chosen that suits the recordings.
    sensitivity : float
        The share of cases, from 0 to 1, that the threshold should flag. By default it balances the two errors.
    prevalence : float
        The share of cases, from 0 to 1, at which predictive values are given. The default depends on the condition.
    condition : str
        What a case has, in the words of the results.
    permutations : int
        The number of refits in each permutation test. With 0 there are no such tests.
    hold_out : str
        A column whose levels are also left out one at a time; by default the site, if there are several.
    adjust : str or list of str
        Columns, such as "age", that the model must not lean on. It will not need them to score.
    channel : int
        The channel to use, counting from 1. By default it is the one that sounds most like a microphone.
    jobs : int
        The number of worker processes; by default one for each core.
    scheduler : str
        The address of a Dask cluster to run on.
    cache : bool
        Whether to read and write the feature cache.

    Returns
    -------
    Study
        The figures, the audit, the verdict and the model. Nothing is written until you call its `save`.

    Raises
    ------
    UsageError
        If the cohort is too small, or does not suit the methods or the options.

    Examples
    --------
    >>> cohort = phonate.read_cohort("sim/cohort.csv", target="parkinsons")
    >>> study = phonate.run_study(cohort, folds=2, repeats=1)
    >>> study
    Study(auto; 24 people)
    """
    require_within(folds=folds, repeats=repeats, seed=seed, per_person=per_person, permutations=permutations)
    require_within(sensitivity=sensitivity, prevalence=prevalence)
    require_cohort(cohort)
    require_no_flag_options(cohort, sensitivity=sensitivity, prevalence=prevalence, permutations=permutations)
    chosen = [for_outcome(method, cohort) for method in choose_methods(cohort, methods)]
    adjust = [adjust] if isinstance(adjust, str) else list(adjust)
    cohort = with_audited(with_audited(cohort, adjust, "adjust"), [hold_out] if hold_out else [], "hold_out")
    arguments: dict[str, Any] = {
        "folds": folds,
        "repeats": repeats,
        "seed": seed,
        "per_person": per_person,
        "trim": trim,
        "rate": rate,
        "sensitivity": sensitivity,
        "prevalence": prevalence,
        "condition": condition,
        "permutations": permutations or None,
        "hold_out": hold_out,
        "adjust": adjust,
        "channel": channel,
    }
    settings = StudySettings(
        **arguments, command=command("study TABLE", cohort, arguments, [method.name for method in chosen])
    )
    protocol = Protocol(seed, sensitivity, Workers(jobs, scheduler))
    batch = Batch(protocol.workers, cache, channel=channel)
    cohort = with_kinds(cohort, batch)
    by_visit = has_visits(cohort)
    cohort = with_task_named(cohort) if by_visit else cohort
    cohort = eligible(against_severity(cohort) if chosen[0].severity else cohort, chosen, per_person, seed)
    require_people(cohort, folds)
    require_honest_predictors(cohort)
    require_adjustable(cohort, adjust)
    levels_to_hold_out(cohort, hold_out)  # so that a mistake stops the study before it measures
    if by_visit:
        measured, chosen = measure_visits(cohort, chosen, trim=trim, rate=rate, batch=batch)
    else:
        described = cohort.has_audio and len(sampled(cohort).recordings) == len(cohort.recordings)
        measured = measure_cohort(cohort, chosen, trim=trim, rate=rate, batch=batch, described=described)
    cohort = measured.cohort
    require_people(cohort, folds)

    outcome = cohort.outcome
    chosen = [with_column_names(method, measured.names(method)) for method in chosen]
    trials = [adjusted(Trial(method, measured.inputs(method)), cohort, adjust) for method in chosen]
    split = by_person(outcome, cohort.people, folds=folds, repeats=repeats, seed=seed)
    finish = study_binary if outcome.kind == "binary" else study_multivalued
    return finish(trials, measured, split, settings, batch, protocol)


def choose_methods(cohort: Cohort, choices: Choice | Sequence[Choice]) -> list[Method]:
    found = methods_of(choices, has_audio=cohort.has_audio)
    if not found:
        raise UsageError("Name at least one method. `phonate methods` lists them.")
    for method in found:
        method.check_installed()
        if method.severity and cohort.severity is None:
            raise UsageError(
                f"{method.name} needs a severity score. Name its column with {argument('severity')}."
            )
    return found


def with_severity(cohort: Cohort) -> Cohort:
    return cohort.without(pd.isna(cohort.severity), "missing-severity", "The row has no severity score.")


def eligible(cohort: Cohort, methods: Sequence[Method], per_person: int | None, seed: int) -> Cohort:
    """The rows that all these methods can use, so that their figures are paired."""
    if any(method.severity for method in methods):
        cohort = with_severity(cohort)
    takes, cohort = cohort, one_row_per_visit(cohort) if has_visits(cohort) else cohort
    if per_person:
        cohort = cohort.at_most_per_person(per_person, seed)
    for method in methods:
        if method.max_rows and len(cohort.recordings) > method.max_rows:
            log.warning(
                f"{method.name} takes at most {method.max_rows:,} recordings, so the study draws that many of the "
                f"{len(cohort.recordings):,} at random, evenly over people."
            )
            cohort = cohort.at_most(method.max_rows, seed)
    return with_sampled_visits(takes, cohort) if has_visits(takes) else cohort
