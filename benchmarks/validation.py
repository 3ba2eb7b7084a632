"""How often a validation's checks find what is there, and how often they raise a false alarm, on real tables.

Each seed splits a table's people in two. The checks are given the second half as it is, and with some training
rows added at three significant digits, or with one predictor in other units.

    PHONATE_TEST_DATA=... python benchmarks/validation.py
"""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

import phonate
from phonate.evaluation.validation.overlap import rows_seen
from phonate.evaluation.validation.scales import off_scale, usual_ranges
from phonate.workflows.overlap import signature_columns

SEEDS, COPIES = 40, 10
TABLES = {
    "parkinsons.data": {"target": "status", "person": "name", "person_pattern": "(.*)_"},
    "pd_speech_features.csv": {"target": "class", "person": "id"},
    "parkinsons_updrs.csv": {"target": "sex", "person": "subject#"},
}
rounded = np.vectorize(lambda value: float(f"{value:.3g}"))


def trial(cohort, seed):
    random = np.random.default_rng(seed)
    first = random.permutation(cohort.people_count)[cohort.people] % 2 == 0
    training, new = cohort.take(first), cohort.take(~first)
    columns = signature_columns(training)
    known = training.features[:, columns]
    copies = rounded(random.choice(known, COPIES, replace=False))
    seen = rows_seen(np.vstack([copies, new.features[:, columns]]), known, training.people)
    ranges, column = usual_ranges(training), random.integers(len(cohort.predictors))
    in_other_units = new.features.copy()
    in_other_units[:, column] *= random.choice([0.01, 100])
    found = off_scale(replace(new, features=in_other_units), ranges)
    return (
        seen[:COPIES].mean(),
        seen[COPIES:].any(),
        cohort.predictors[column] in [one.name for one in found],
        bool(off_scale(new, ranges)),
    )


if __name__ == "__main__":
    print(
        "| table | rounded copies found | a stranger taken for a copy | other units found | false `feature-scale` |"
    )
    print("| --- | --- | --- | --- | --- |")
    for name, options in TABLES.items():
        cohort = phonate.read_cohort(Path(os.environ["PHONATE_TEST_DATA"]) / "tables" / name, **options)
        shares = np.mean([trial(cohort, seed) for seed in range(SEEDS)], axis=0)
        print(f"| `{name}` | {' | '.join(f'{share:.0%}' for share in shares)} |")
