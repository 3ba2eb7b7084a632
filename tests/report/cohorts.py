"""Small simulated tables of features, with known effects, for the report to describe."""

import numpy as np
import pandas as pd

from phonate.cohort.read import read_cohort

HOSTILE = r'$x^{$ <script>"&'


def table(*, people=80, visits=1, effect=0.8, age_gap=0.0, changing=False, seed=0):
    """Six measures, each `effect` standard deviations higher in cases, who are `age_gap` years older."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), visits)
    ill = random.integers(0, 2, len(person)) if changing else person % 2
    age = (random.normal(58, 8, people)[person] + age_gap * ill).round()
    shared = random.normal(size=(people, 6))[person] + (age_gap > 0) * (age[:, np.newaxis] - 58) / 8
    measures = shared + 0.3 * random.normal(size=shared.shape) + effect * ill[:, np.newaxis]
    return (
        pd.DataFrame(measures)
        .add_prefix("mfcc_")
        .assign(
            person=[f"zq{number:04}" for number in person],
            parkinsons=ill,
            age=age,
            sex=np.where(person // 2 % 2, "female", "male"),
        )
    )


def cohort(rows, **options):
    return read_cohort(rows, target="parkinsons", person="person", **options)
