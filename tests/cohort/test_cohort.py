import numpy as np
import pytest

import phonate
from tests.cohorts import feature_table


def read(table, **options):
    return phonate.read_cohort(
        table, target="ill", person="subject", ready_features=["mfcc0", "mfcc1"], **options
    )


@pytest.fixture
def table():
    return feature_table(20, recordings=3, effect=1).rename(columns={"label": "ill", "person": "subject"})


@pytest.mark.parametrize(
    "name", ["group", "linked", "person", "label", "visit", "path", "duration_s", "rate"]
)
def test_an_extra_column_changes_no_study_whatever_its_name(table, name):
    numbered = table.assign(**{name: np.arange(len(table)) % 7})
    cohort = read(numbered, extra=[name])
    plain, extended = (
        phonate.run_study(one, "table-logistic", repeats=1, jobs=1) for one in (read(table), cohort)
    )
    assert extended.predictions.equals(plain.predictions)
    assert extended.results["audit"] == plain.results["audit"]
    assert sorted(cohort.extra[name]) == sorted(numbered[name])
    assert (
        cohort.rows[f"table.{name}" if name in ("person", "label") else name].tolist()
        == cohort.extra[name].tolist()
    )


def test_an_extra_column_called_group_puts_nobody_on_both_sides(table):
    cohort = read(table.assign(group=np.arange(len(table))), extra=["group"])
    predictions = phonate.run_study(cohort, "table-logistic", repeats=1, jobs=1).predictions
    assert predictions.groupby("person")["fold"].nunique().max() == 1


def test_every_part_of_a_visit_stays_with_it_when_others_are_dropped(table):
    table = table.assign(severity=table.index / 2, marker=table.index * 1.5).sample(frac=1, random_state=0)
    cohort = read(table, extra=["marker"]).at_most_per_person(2, seed=0)
    own = table.loc[cohort.extra["marker"] / 1.5]
    assert len(own) == 40
    assert cohort.visits["person"].tolist() == own["subject"].tolist()
    assert cohort.recordings["visit"].tolist() == cohort.visits.index.tolist()
    assert cohort.outcome.values.tolist() == own["ill"].tolist()
    assert cohort.covariates["severity"].values.tolist() == own["severity"].tolist()
    np.testing.assert_allclose(cohort.features, own[["mfcc0", "mfcc1"]], rtol=1e-6)


@pytest.mark.parametrize(("named", "rival"), [({}, False), ({"severity": "severity"}, True)])
def test_a_rating_of_parkinsons_is_a_rival_only_if_the_user_names_it(table, named, rival):
    cohort = read(table.assign(severity=table.index % 9), **named)
    study = phonate.run_study(cohort, "table-logistic", condition="Parkinson's", repeats=1, jobs=1)
    assert ("severity" in study.record.baselines) == rival
