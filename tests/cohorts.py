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
