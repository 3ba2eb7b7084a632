"""Is the audit itself right? Cohorts of simulated features, whose truth is known, go through a study's own steps.

The sizes and strengths below were fixed before the first run. Usage: audit.py [COHORTS] [JOBS]
"""

import sys
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtri
from timing import print_table

from phonate.cohort.covariate import AGE, DEVICE, SEX
from phonate.cohort.outcome import Binary
from phonate.core.parallel import Workers
from phonate.core.statistics import weighted_auc
from phonate.evaluation.binary.auc import auc_draws
from phonate.evaluation.binary.audit import Audit
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.covariates import name_forms, recording_condition
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.splits import by_person
from phonate.methods.catalogue import CATALOGUE
from phonate.methods.fitting.base import fit_by_person, margins

PEOPLE, FRESH_PEOPLE, FEATURES, TELLING_FEATURES = 80, 4000, 10, 3
METHOD = CATALOGUE["table-logistic"]


@dataclass(frozen=True)
class Kind:
    voice_auc: float = 0.5
    """Of the best possible score. A model fitted on 64 people reaches less."""
    age_gap_sd: float = 0.0
    """How much older cases are. The voice hears age in every kind."""
    sex_gap: float = 0.0
    device_gap: float = 0.0
    """The difference between the classes in the share of one sex, or on one of three devices."""
    noise_gap_sd: float = 0.0
    separate_ids: bool = False


KINDS = {
    "clean, no voice signal": Kind(),
    "clean, voice AUC 0.65": Kind(voice_auc=0.65),
    "clean, voice AUC 0.80": Kind(voice_auc=0.8),
    "clean, voice AUC 0.95": Kind(voice_auc=0.95),
    "cases 1 SD older, no other signal": Kind(age_gap_sd=1),
    "cases 70% men, controls 30%": Kind(sex_gap=0.4),
    "one device for 70% of cases, 25% of controls": Kind(device_gap=0.45),
    "cases' noise floor 1 SD higher": Kind(noise_gap_sd=1),
    "cases' ids formed differently": Kind(separate_ids=True),
}


def draw(kind, people, random):
    labels = np.arange(people) % 2
    sign = labels - 0.5
    age = random.normal(size=people) + kind.age_gap_sd * sign
    X = random.normal(size=(people, FEATURES))
    X[:, :TELLING_FEATURES] += (np.sqrt(2 / TELLING_FEATURES) * ndtri(kind.voice_auc) * sign)[:, np.newaxis]
    X[:, -TELLING_FEATURES:] += age[:, np.newaxis]
    first_device = random.random(people) < 0.475 + kind.device_gap * sign
    person = {
        "age": 60 + 10 * age,
        "sex": np.where(random.random(people) < 0.5 + kind.sex_gap * sign, "male", "female").astype(object),
        "device": np.where(first_device, "a", random.choice(["b", "c"], people)).astype(object),
    }
    conditions = {
        name: random.normal(size=people) for name in ("duration", "level", "bandwidth", "noise floor")
    }
    conditions["noise floor"] += kind.noise_gap_sd * sign
    conditions["codec"] = random.choice(["aac", "alac"], people).astype(object)
    ids = [
        f"{random.integers(10**9 if kind.separate_ids and label else 10**4):04d}_{random.bytes(4).hex()}"
        for label in labels
    ]
    covariates = [one.with_values(person[one.name]) for one in (AGE, SEX, DEVICE)]
    covariates += [recording_condition(name, values) for name, values in conditions.items()]
    return X, labels, covariates + name_forms("id", ids)


def one_cohort(kind, seed):
    random = np.random.default_rng([seed, list(KINDS.values()).index(kind)])
    X, labels, covariates = draw(kind, PEOPLE, random)
    people = np.arange(PEOPLE)
    outcome = Binary(labels)
    bootstrap = Bootstrap(outcome, by_person(outcome, people, folds=5, repeats=5, seed=seed))
    audit = Audit(covariates, bootstrap)
    raised = {name: tested.confounds for name, tested in audit.confounders().items()}
    raised["recording"] = any(tested.confounds for tested in audit.conditions.values())
    if kind.sex_gap or kind.device_gap or kind.noise_gap_sd or kind.separate_ids:
        return raised  # these findings do not depend on the voice model

    fresh_X, fresh_labels, _ = draw(kind, FRESH_PEOPLE, random)
    held_out, truths = np.empty(bootstrap.split.folds.shape), []
    for repeat, test in bootstrap.split.tests():
        train = np.setdiff1d(people, test)
        # Calibration changes no margin, so its inner folds are spared.
        scores = margins(
            fit_by_person(METHOD.pipeline({"table": slice(None)}), X[train], labels[train], train),
            np.r_[X[test], fresh_X],
        )
        held_out[repeat, test] = scores[: len(test)]
        truths.append(weighted_auc(scores[len(test) :], fresh_labels, np.ones(FRESH_PEOPLE)))
    auc, truth = bootstrap.share(auc_draws(held_out, bootstrap)), np.mean(truths)
    credited = audit.added_value(HeldOut(held_out, held_out, held_out > 0), bootstrap).shown
    return raised | {"credited": credited, "covered": auc.low <= truth <= auc.high, "truth": truth}


def main(cohorts=400, jobs=None):
    columns = ["age", "sex", "device", "recording", "credited", "covered"]
    rows = []
    for name, kind in KINDS.items():
        found = list(Workers(jobs).map(partial(one_cohort, kind), range(cohorts)))
        mean = {key: np.mean([one[key] for one in found]) for key in found[0]}
        shares = [f"{mean[key]:.1%}" if key in mean else "" for key in columns]
        rows.append([name, *shares, f"{mean['truth']:.2f}" if "truth" in mean else ""])
    header = [
        *(f"{name}-confounding" for name in columns[:4]),
        "voice credited",
        "interval covers",
        "fitted models' AUC",
    ]
    print_table([f"{cohorts} cohorts of {PEOPLE}", *header], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
