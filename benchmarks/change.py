"""Does `track` call change when, and only when, there is one? The designs were fixed before the first run.

Usage: python -m benchmarks.change [COHORTS]
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import phonate
from benchmarks.timing import data_folder, print_table
from tests.visit_tables import VisitDesign

SIZES = {"60 people, 4 visits": (60, 4), "60 people, 2 visits": (60, 2), "15 people, 4 visits": (15, 4)}
STABLE = {
    "normal noise": {},
    "some very bad days": {"tail_df": 4},
    "people differ in noise": {"unevenness": 0.35},
}
CHANGED = {
    "a tenth change": {"changed_share": 0.1},
    "a quarter change": {"changed_share": 0.25},
    "half change gradually": {"changed_share": 0.5, "gradual": True},
    "all change": {"changed_share": 1},
}


def false_alarms(tracking):
    """The shares of comparisons beyond noise, and of people who stand out."""
    changes, results = tracking.changes, tracking.record
    return changes["beyond_noise"].sum() / changes[
        "low"
    ].count(), results.people_standing_out / results.people


def simulated(design, seed):
    table = design.table(seed)
    tracking = phonate.track(phonate.read_cohort(table, labelled=False))
    if not design.changed_share:
        return false_alarms(tracking)
    changes = tracking.changes
    planted = changes["person"].isin(table.query("changed == 'yes'")["person"])
    last = changes[changes["order"] == design.visits - 1]
    return last.groupby(~planted)["beyond_noise"].mean().tolist()


def shuffled(cohort, seed):
    """Each person's visits in a random order, which keeps the real noise and leaves no trend."""
    draws = np.random.default_rng(seed).random(cohort.occasions.max() + 1)[cohort.occasions]
    order = pd.Series(draws, cohort.visits.index).groupby(cohort.people).rank(method="dense").astype(int) - 1
    return cohort.with_visits(order=order, time=7.0 * order)


def shares(runs):
    return ", ".join(f"{share:.1%}" for share in np.mean(runs, axis=0))


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 50)
    designs = [VisitDesign(people, visits) for people, visits in SIZES.values()]
    headings = ("comparisons, people called changed", "changes found, unchanged called changed")
    for heading, kinds in zip(headings, (STABLE, CHANGED), strict=True):
        rows = [
            [name, *(shares([simulated(replace(one, **kind), seed) for seed in seeds]) for one in designs)]
            for name, kind in kinds.items()
        ]
        print_table([heading, *SIZES], rows)
    real = phonate.read_cohort(data_folder() / "tables" / "parkinsons_updrs.csv", labelled=False)
    runs = [false_alarms(phonate.track(shuffled(real, seed))) for seed in range(20)]
    print_table(
        ["telemonitoring", "comparisons, people called changed"],
        [["as recorded", shares([false_alarms(phonate.track(real))])], ["visits shuffled", shares(runs)]],
    )
