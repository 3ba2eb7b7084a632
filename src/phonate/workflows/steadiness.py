"""Screening some of a study's own recordings again, as they would have been made elsewhere."""

import math
from dataclasses import asdict

import numpy as np

from phonate.cohort.cohort import Cohort
from phonate.core.statistics import stratified_folds, turns
from phonate.evaluation.binary.steadiness import Steadiness, answers_held_out, responses
from phonate.evaluation.crossvalidation import Protocol
from phonate.evaluation.folds import Trial, folds_of
from phonate.evaluation.splits import NEVER_TESTED, Split
from phonate.features.alterations import ALTERATIONS
from phonate.features.batch import Batch
from phonate.model.card import ModelTask
from phonate.workflows.altered_visits import altered_visits
from phonate.workflows.cohort_inputs import MeasuredCohort
from phonate.workflows.final_model import input_limits, model_tasks, screening_recipes

MOST_PEOPLE = 40
_MOST_HELD_OUT_SHARE = 1 / 3


def check_steadiness(
    trial: Trial, measured: MeasuredCohort, batch: Batch, protocol: Protocol
) -> Steadiness | None:
    """None where no recording reaches the method. Nobody is scored by a fit, or by limits, that learnt from them."""
    cohort, recipes = measured.cohort, screening_recipes(trial.method, measured)
    if not recipes:
        return None
    rows, fold_of = _drawn(cohort, protocol.seed)
    by_person = dict(zip(cohort.people[rows], fold_of, strict=True))
    assignment = [by_person.get(person, NEVER_TESTED) for person in cohort.people]
    folds = folds_of(Split(np.array([assignment]), cohort.people, protocol.seed), cohort.outcome)
    # Severity, which follows the features, stays as it was.
    versions = np.repeat(trial.inputs.matrix[np.newaxis, rows], 1 + len(ALTERATIONS), axis=0)
    tasks = [
        model_tasks(trial.method, measured, protocol.seed, ~fold.test)
        or (
            ModelTask(
                "vowel", "vowel", recipes, input_limits(trial.method, measured, protocol.seed, ~fold.test)
            ),
        )
        for fold in folds
    ]
    features, has_score = altered_visits(measured, rows, [tasks[fold] for fold in fold_of], batch)
    versions[has_score, : features.shape[2]] = features[has_score]

    answers = answers_held_out(trial, folds, versions, fold_of, protocol)
    has_score &= np.isfinite(answers.scores)
    settings = {fields.pop("name"): fields for fields in map(asdict, ALTERATIONS)}
    return Steadiness(
        people=len(rows),
        scored=int(has_score[0].sum()),
        fits=len(folds),
        responses=responses(answers, has_score, settings, flags=trial.method.head is None),
    )


def _drawn(cohort: Cohort, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """One row each of some people, in the cohort's mix of outcomes, and the fit that is to leave each out."""
    _, codes = np.unique(cohort.people, return_inverse=True)
    strata, random = cohort.outcome.strata(codes), np.random.default_rng([seed, MOST_PEOPLE])
    in_order = np.lexsort((random.random(len(strata)), strata))
    people = in_order[np.linspace(0, len(strata) - 1, min(MOST_PEOPLE, len(strata))).round().astype(int)]
    firsts = np.flatnonzero(turns(codes, seed) < 1)
    rows = firsts[np.argsort(codes[firsts])][people]
    fits = max(2, math.ceil(len(people) / len(strata) / _MOST_HELD_OUT_SHARE))
    return rows, stratified_folds(strata[people], fits, random)
