"""Scores and groups: do the intervals cover, does the verdict keep quiet on noise, and what do real data give?

Usage: outcomes.py [coverage|noise|time|real]...
"""

import sys
import time

import numpy as np
import pandas as pd
from timing import data_folder, print_table

import phonate
from phonate.methods.catalogue import find_method
from phonate.methods.fitting.base import margins
from phonate.methods.heads import ScoreHead
from phonate.methods.inputs import TABLE, Inputs
from phonate.methods.outcomes import with_head
from phonate.report.numbers import interval

FEATURES = 20
# People, recordings of each, how far the score moves the voice, and whether its scale is skewed.
DESIGNS = {
    "20 people": (20, 1, 1.0, False),
    "60 people": (60, 1, 1.0, False),
    "200 people": (200, 1, 1.0, False),
    "60 people, a skewed score": (60, 1, 1.0, True),
    "60 people, no signal": (60, 1, 0.0, False),
    "40 people, 1 to 10 recordings each": (40, 10, 1.0, False),
}


def simulated(people, most_recordings, effect, skewed, random):
    """Features that also tell who is speaking. Returns them with each row's score and person."""
    person = np.repeat(np.arange(people), random.integers(1, most_recordings + 1, people))
    excess = random.normal(size=people)[person]
    X = random.normal(size=(people, FEATURES))[person] + 0.5 * random.normal(size=(len(person), FEATURES))
    X[:, :3] += effect * excess[:, np.newaxis]
    return X.astype(np.float32), 10 * np.exp(0.7 * excess) if skewed else 30 + 8 * excess, person


def table_of(X, label, person, random):
    about = {
        "age": random.normal(60, 10, person.max() + 1).round()[person],
        "sex": np.where(person % 2, "f", "m"),
    }
    return (
        pd.DataFrame(X).add_prefix("mfcc").assign(person=[f"p{one}x" for one in person], label=label, **about)
    )


def coverage():
    rows = []
    for name, cohorts in (("table-logistic", 100), ("auto", 10)):
        method = with_head(find_method(name, has_audio=False), ScoreHead())
        for title, (people, *design) in DESIGNS.items():
            shares = []
            for seed in range(cohorts):
                random = np.random.default_rng(seed)
                X, scores, person = simulated(people, *design, random)
                fitted = method.fit(Inputs.of({TABLE: X}), scores, person, seed=seed)
                X, scores, _ = simulated(1000, 1, *design[1:], random)
                _, low, high = fitted.calibration.scores(margins(fitted.estimator, X)).T
                shares.append(np.mean((low <= scores) & (scores <= high)))
            spread = "{:.0%} to {:.0%}".format(*np.quantile(shares, [0.1, 0.9]))
            rows.append([name, title, cohorts, f"{np.mean(shares):.1%}", spread])
    print_table(["method", "training cohort", "cohorts", "new people covered", "middle 80% of cohorts"], rows)


def study(table, method, outcome, **options):
    cohort = phonate.read_cohort(table, target="label", outcome=outcome)
    return phonate.run_study(cohort, method, jobs=1, **options)


def noise(cohorts=20):
    rows = []
    for outcome in ("score", "groups"):
        passed = 0
        for seed in range(cohorts):
            random = np.random.default_rng(seed)
            X, scores, person = simulated(90, 1, 0, False, random)
            table = table_of(X, scores if outcome == "score" else person % 3, person, random)
            passed += (
                study(table, "table-logistic", outcome, repeats=1).record.verdict.standing != "unsupported"
            )
        rows.append([outcome, f"{passed} of {cohorts}"])
    print_table(["outcome", "verdicts above unsupported, with no signal"], rows)


def cpu_time():
    random = np.random.default_rng(0)
    X, scores, person = simulated(200, 1, 1.0, False, random)
    thirds = np.digitize(scores, np.quantile(scores, [1 / 3, 2 / 3]))
    labels = {"binary": (scores > np.median(scores)).astype(int), "score": scores, "groups": thirds}
    rows = []
    for method, repeats in (("table-logistic", 1), ("table-logistic", 5), ("auto", 1)):
        seconds = []
        for outcome, label in labels.items():
            start = time.process_time()
            study(table_of(X, label, person, random), method, outcome, repeats=repeats)
            seconds.append(time.process_time() - start)
        rows.append(
            [method, repeats, f"{seconds[0]:.1f}", *(f"{one / seconds[0]:.2f}" for one in seconds[1:])]
        )
    # The first row pays for the imports.
    print_table(["method", "repeats", "binary, CPU seconds", "score ÷ binary", "groups ÷ binary"], rows[1:])


def real():
    data = data_folder()
    for table, options, methods in (
        (data / "voiced/cohort.csv", {"target": "vhi"}, ["auto", "dysphonia-logistic"]),
        (data / "tables/parkinsons_updrs.csv", {"target": "total_UPDRS", "visit": "test_time"}, ["auto"]),
    ):
        results = phonate.run_study(phonate.read_cohort(table, **options), methods, jobs=1).record
        rows = [
            [
                name,
                interval(own["mae"], ".1f"),
                interval(own["spearman"]),
                interval(own.get("coverage"), ".0%"),
            ]
            for name, own in (results.methods | results.baselines).items()
        ]
        print_table(
            [f"{options['target']}, {results.people} people", "error", "rank correlation", "covered"], rows
        )
        print(f"{results.verdict.advice}: {results.verdict.grounds}.")


if __name__ == "__main__":
    parts = {"coverage": coverage, "noise": noise, "time": cpu_time, "real": real}
    for part in sys.argv[1:] or parts:
        parts[part]()
