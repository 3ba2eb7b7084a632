"""A study, start to finish: measure, cross-validate, audit, and fit the model to keep."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.cohort.outcome import Binary
from phonate.cohort.variables import outcome_of
from phonate.core.errors import UsageError
from phonate.core.jsonable import plain
from phonate.core.options import require_within
from phonate.core.parallel import Workers
from phonate.core.progress import log
from phonate.evaluation import curves
from phonate.evaluation.crossvalidation import HeldOut, Protocol, cross_validate
from phonate.evaluation.findings import findings
from phonate.evaluation.folds import Trial
from phonate.evaluation.permutations import confounder_test, identity_test
from phonate.evaluation.resampling import Resampler
from phonate.evaluation.splits import by_person, by_recording
from phonate.features.batch import Batch
from phonate.methods.catalogue import find_method
from phonate.methods.method import Method
from phonate.model.card import Condition
from phonate.workflows import description
from phonate.workflows.checks import require_cohort, require_honest_predictors, require_people
from phonate.workflows.final_model import final_model
from phonate.workflows.measurement import Measured, measure_cohort
from phonate.workflows.results import FORMAT, Study, assemble, predictions_of


def run_study(
    cohort: Cohort,
    methods: str | Sequence[str] = "auto",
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
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Study:
    """Cross-validate `methods` by person, audit the result, and refit the first method on everyone.

    `per_person` draws at most that many recordings of each. `sensitivity` (0 to 1) sets the threshold for
    it; by default the threshold balances the two errors. `prevalence` (0 to 1) is the share of cases at which
    predictive values are given, and `condition` names what a case has. `permutations` adds the refitting tests.
    """
    require_within(folds=folds, repeats=repeats, seed=seed, per_person=per_person, permutations=permutations)
    require_within(sensitivity=sensitivity, prevalence=prevalence)
    require_cohort(cohort)
    chosen = choose_methods(cohort, methods)
    cohort = eligible(cohort, chosen, per_person, seed)
    require_people(cohort, folds)
    require_honest_predictors(cohort)
    protocol = Protocol(seed, sensitivity, Workers(jobs, scheduler))
    measured = measure_cohort(cohort, chosen, trim=trim, rate=rate, batch=Batch(protocol.workers, cache))
    cohort = measured.cohort
    require_people(cohort, folds)

    trials = [Trial(method, measured.inputs(method)) for method in chosen]
    split = by_person(outcome_of(cohort), cohort.people, folds=folds, repeats=repeats, seed=seed)
    held_out = cross_validate(trials, outcome_of(cohort), split, protocol)
    sample = Resampler(cohort.labels, cohort.people, split.folds, seed)
    about = description.condition_of(cohort, condition)
    results: dict[str, Any] = {"format": FORMAT, "kind": "study"} | assemble(
        cohort, held_out, judge=sample, baseline_sample=sample, condition=about, prevalence=prevalence
    )
    for method in chosen:
        results["details"][method.name] |= _method_details(method, measured, held_out[method.name])
    results["audit"]["identity"] = _identity(trials[0], held_out[chosen[0].name], sample, protocol)
    results["audit"]["permutations"] = _permutations(trials[0], cohort, about, permutations, protocol)
    settings: dict[str, Any] = {
        "folds": folds,
        "repeats": repeats,
        "seed": seed,
        "per_person": per_person,
        "trim": trim,
        "rate": rate,
    }
    settings |= {
        "sensitivity": sensitivity,
        "prevalence": prevalence,
        "condition": condition,
        "permutations": permutations or None,
    }
    results["settings"] = settings | {
        "command": command("study TABLE", cohort, settings, [one.name for one in chosen])
    }
    results["predictors"] = (
        {"used": cohort.predictors, "unused": cohort.unused} if cohort.predictors else None
    )
    results["findings"] = findings(results)
    results = plain(results)
    model, results["model"] = final_model(trials[0], measured, results, protocol)
    return Study(plain(results), predictions_of(cohort, held_out, split.folds), model)


def choose_methods(cohort: Cohort, names: str | Sequence[str]) -> list[Method]:
    found = [
        find_method(name, has_audio=cohort.has_audio)
        for name in ([names] if isinstance(names, str) else names)
    ]
    if not found:
        raise UsageError("Name at least one method. `phonate methods` lists them.")
    for method in found:
        method.check_installed()
        if method.severity and "severity" not in cohort.rows:
            raise UsageError(f"{method.name} needs a severity score. Name its column with --severity.")
    return list({method.name: method for method in found}.values())


def with_severity(cohort: Cohort) -> Cohort:
    return cohort.without(
        cohort.rows["severity"].isna(), "missing-severity", "The row has no severity score."
    )


def eligible(cohort: Cohort, methods: Sequence[Method], per_person: int | None, seed: int) -> Cohort:
    """The rows that all these methods can use, so that their figures are paired."""
    if any(method.severity for method in methods):
        cohort = with_severity(cohort)
    if per_person:
        cohort = cohort.at_most_per_person(per_person, seed)
    for method in methods:
        if method.max_rows and len(cohort.rows) > method.max_rows:
            log.warning(
                f"{method.name} takes at most {method.max_rows:,} recordings, so the study draws that many of the "
                f"{len(cohort.rows):,} at random, evenly over people."
            )
            cohort = cohort.at_most(method.max_rows, seed)
    return cohort


def command(verb: str, cohort: Cohort, settings: Mapping[str, Any], methods: Sequence[str] = ()) -> str:
    """The command that repeats a run, with placeholders for its paths."""
    options = [
        *[("--audio", "AUDIO")] * cohort.has_audio,
        *cohort.options,
        *(("--method", name) for name in methods),
    ]
    options += [
        (f"--{name.replace('_', '-')}", str(value)) for name, value in settings.items() if value is not None
    ]
    return f"phonate {verb} {shlex.join(word for option in options for word in option)} -o DIR"


def _method_details(method: Method, measured: Measured, held: HeldOut) -> dict[str, Any]:
    names = measured.names(method)
    # Beside a large set, the measures that a clinician knows would seldom be among the leaders.
    clinical = [place for place, name in enumerate(names) if name.startswith("dysphonia.")]
    among_clinical = replace(held, patterns=None if held.patterns is None else held.patterns[:, clinical])
    return {
        "summary": method.summary,
        "recipes": [asdict(recipe) for recipe in measured.recipes.get(method.name, ())],
        "feature_count": len(names),
        "grid": dict(method.grid) | ({"k": method.counts} if method.counts else {}),
        "max_rows": method.max_rows,
        "severity": method.severity,
        "fits": held.fits,
        "leading_features": curves.leading_features(held, names),
        "leading_clinical_features": curves.leading_features(
            among_clinical, [names[one] for one in clinical]
        ),
    }


def _identity(first: Trial, held: HeldOut, sample: Resampler, protocol: Protocol) -> dict[str, Any] | None:
    """What one pass of the same method would score if a person's recordings could fall on both sides."""
    if sample.weights.min() == 1:
        return None
    outcome = Binary(sample.labels)
    split = by_recording(outcome, sample.people, folds=sample.folds.max() + 1, seed=protocol.seed)
    (leaky,) = cross_validate([first], outcome, split, protocol).values()
    inflated, honest = sample.auc(leaky.margins, folds=split.folds), sample.auc(held.margins)
    return {
        "method": first.method.name,
        "auc_by_recording": sample.share(inflated),
        "auc_by_person": sample.share(honest),
        "inflation": sample.difference(inflated - honest),
    }


def _permutations(
    first: Trial, cohort: Cohort, condition: Condition, count: int, protocol: Protocol
) -> dict[str, Any] | None:
    if not count:
        return None
    labels, people = cohort.labels, cohort.people
    groups = description.groupings(description.context_of(cohort, condition), people)
    within = {name: groups[name] for name in ("age", "sex") if name in groups}
    strata = (
        pd.DataFrame(within | {"all": np.zeros(len(labels))}).groupby([*within, "all"]).ngroup().to_numpy()
    )
    repeated = len(np.unique(people)) < len(people)
    return {
        "confounders": confounder_test(first, outcome_of(cohort), people, strata, count, protocol)
        | {"within": list(within)},
        "identity": identity_test(first, outcome_of(cohort), people, count, protocol) if repeated else None,
    }
