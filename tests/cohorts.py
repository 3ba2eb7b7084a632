"""Tables of simulated features, whose truth is known."""

import numpy as np
import pandas as pd

import phonate


def feature_table(people=60, features=8, recordings=1, *, effect=0.0, identity=0.0, seed=0):
    """`effect` separates the classes in the first feature; `identity` makes people recognisable in all."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), recordings)
    label = random.permutation(np.arange(people) % 2)[person]
    values = (
        random.normal(size=(len(person), features))
        + identity * random.normal(size=(people, features))[person]
    )
    values[:, 0] += effect * label
    about = {
        "person": [f"p{number:04d}" for number in person],
        "label": label,
        "age": random.normal(60, 10, people).round()[person],
        "sex": random.choice(["m", "f"], people)[person],
    }
    return pd.concat([pd.DataFrame(about), pd.DataFrame(values).add_prefix("mfcc")], axis=1)


def study_of(table, method="table-logistic", **options):
    return phonate.run_study(
        phonate.read_cohort(table, target="label"), method, **{"repeats": 2, "jobs": 1} | options
    )


def codes(study):
    return {finding["code"] for finding in study.results["findings"]}


def score_table(people=60, *, effect=0.0, seed=0, **options):
    """The label is a score of 30 ± 8. Each deviation adds `effect` to the first feature."""
    table = feature_table(people, seed=seed, **options)
    excess = np.random.default_rng([seed, 1]).normal(size=people)[pd.factorize(table["person"])[0]]
    return table.assign(label=(30 + 8 * excess).round(1), mfcc0=table["mfcc0"] + effect * excess)


def group_table(people=60, *, effects=(0, 0, 0), seed=0, **options):
    """Three groups of one size, which add their `effects` to the first feature."""
    table = feature_table(people, seed=seed, **options)
    group = pd.factorize(table["person"])[0] % 3
    return table.assign(
        label=np.take(["control", "ET", "PD"], group), mfcc0=table["mfcc0"] + np.take(effects, group)
    )
