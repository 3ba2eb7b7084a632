import functools
from dataclasses import replace

import numpy as np
import pytest

from phonate.workflows.study import run_study
from phonate.workflows.validate import validate
from tests.report.cohorts import HOSTILE, cohort, table


def _study(rows, methods="table-logistic", **options):
    return run_study(rows, methods, repeats=1, jobs=1, **options)


def _confounded():
    rows = table(effect=0, age_gap=16)
    rows.loc[:1, "parkinsons"] = np.nan
    return _study(cohort(rows), permutations=5, sensitivity=0.9)


def _mood(methods):
    rows = table(visits=3, changing=True, effect=0.5)
    rows["scale"] = (6 * rows["parkinsons"] + np.random.default_rng(0).normal(20, 5, len(rows))).round()
    return _study(cohort(rows, severity="scale"), methods, condition="depression")


def _hostile():
    rows = table().rename(columns={"mfcc_0": HOSTILE, "mfcc_1": "声の高さ " + "W" * 90})
    at_first_site = np.random.default_rng(0).random(len(rows)) < 0.2 + 0.6 * rows["parkinsons"]
    rows["site"] = np.where(at_first_site, HOSTILE, "w" * 80)
    return _study(cohort(rows, device="site", predictors="*"), condition=HOSTILE, prevalence=0.1)


def _validation(rows):
    return validate(_run("clean").model, cohort(rows))


_RUNS = {
    "clean": lambda: _study(cohort(table())),
    "chance": lambda: _study(cohort(table(effect=0))),
    "perfect": lambda: _study(cohort(table(effect=2.7))),
    "confounded": _confounded,
    "no age or sex": lambda: _study(cohort(table().drop(columns=["age", "sex"]))),
    "simulated": lambda: _study(replace(cohort(table()), simulated=True)),
    "mood": lambda: _mood(["table-logistic+severity", "table-logistic", "severity"]),
    "severity alone": lambda: _mood("severity"),
    "hostile": _hostile,
    "validation": lambda: _validation(table(seed=1)),
    "controls alone": lambda: _validation(table(seed=1).query("parkinsons == 0")),
    "cases alone": lambda: _validation(table(seed=1).query("parkinsons == 1")),
    "four people": lambda: _validation(table(seed=1, people=4)),
}


@functools.cache
def _run(name):
    return _RUNS[name]()


@pytest.fixture(scope="session")
def run():
    """A finished study or validation, by name."""
    return _run


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """The path of a run's report, by name."""
    return functools.cache(lambda name: _run(name).save(tmp_path_factory.mktemp("report")))


@pytest.fixture(params=_RUNS)
def any_run(request):
    return request.param
