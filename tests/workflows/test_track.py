import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import phonate
from phonate.evaluation.change.icc import icc
from phonate.evaluation.change.noise import estimate_noise
from phonate.report.tracking import cautions
from tests.cohorts import feature_table
from tests.visit_tables import VisitDesign


def tracked(table, model=None, **options):
    return phonate.track(phonate.read_cohort(table, labelled=False, **options), model, jobs=1)


def alarms(changes):
    return changes["beyond_noise"].sum() / changes["low"].count()


def test_the_icc_of_shrout_and_fleiss_example_is_theirs():
    ratings = np.array(
        [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7.0]]
    )
    found = icc(ratings.ravel(), *(places.ravel() for places in np.indices(ratings.shape)))
    assert found.as_array() == pytest.approx([0.29, 0.02, 0.76], abs=0.005)


@pytest.mark.slow
@pytest.mark.parametrize(
    "design", [VisitDesign(8, 2, 1), VisitDesign(30, 5, 3, changed_share=0.5, gradual=True)]
)
def test_the_icc_and_its_interval_are_pingouins(design):
    import pingouin

    table = design.table(0)
    peer = pingouin.intraclass_corr(
        table.groupby(["person", "day"], as_index=False)["hnr"].mean(), "person", "day", "hnr"
    )
    own = tracked(table).record.reliability["hnr"]
    assert own.icc == pytest.approx(peer["ICC"][1], abs=1e-6)
    assert [own.icc_low, own.icc_high] == pytest.approx(peer.iloc[1, -1], abs=0.0051)


def test_stable_people_give_the_true_variances_and_few_alarms_though_takes_and_visits_are_missing():
    design = VisitDesign(people=1500)
    tracking = tracked(design.table(0).sample(frac=0.55, random_state=0))
    found, changes = tracking.record.reliability["hnr"], tracking.changes
    assert [found.day_sd, found.take_sd] == pytest.approx([design.day_sd, design.take_sd], rel=0.06)
    noise = design.day_sd**2 + design.take_sd**2 / found.takes
    assert found.icc == pytest.approx(design.person_sd**2 / (design.person_sd**2 + noise), abs=0.025)
    assert found.mdc95 == pytest.approx(1.96 * np.sqrt(2 * noise), rel=0.04)
    assert 0.04 < alarms(changes) <= 0.06
    assert alarms(changes[changes["takes"] == 1]) < 0.07
    assert tracking.record.people_standing_out < 0.06 * design.people


@pytest.mark.parametrize(
    "kind",
    [
        {"changed_share": 0.2, "visits": 2},
        {"changed_share": 1, "visits": 2},
        {"changed_share": 0.5},
        {"changed_share": 0.5, "gradual": True},
    ],
)
def test_a_change_of_twice_the_limit_is_found_and_hardly_widens_the_limit(kind):
    design = VisitDesign(people=400, **kind)
    table = design.table(1)
    tracking = tracked(table)
    changes = tracking.changes
    changed = changes["person"].isin(table.query("changed == 'yes'")["person"])
    last = changes[changed & (changes["order"] == design.visits - 1)]
    assert last["beyond_noise"].mean() >= 0.9
    assert last["change"].mean() == pytest.approx(-2 * design.mdc95, rel=0.1)
    assert 0.9 < tracking.record.reliability["hnr"].mdc95 / design.mdc95 < 1.2


def estimated_variance(means, kept=True):
    """From each visit's mean, of shape (people, visits)."""
    person = np.indices(means.shape)[0].ravel()
    visits = pd.DataFrame({"person": person, "series": person, "mean": means.ravel(), "takes": 1})
    return estimate_noise(
        visits.assign(take_variance=np.nan)[np.broadcast_to(kept, means.shape).ravel()]
    ).variance


TWICE_THE_LIMIT = 2 * 1.96 * np.sqrt(2)  # where the noise has a variance of 1


@pytest.mark.parametrize(("changing", "third_visits"), [(100, 0), (150, 0), (100, 10)])
def test_with_two_visits_the_noise_is_found_though_half_of_the_people_change(changing, third_visits):
    person, visit = np.indices((200, 3))
    for seed in range(4):
        means = np.random.default_rng(seed).normal(size=person.shape)
        means -= TWICE_THE_LIMIT * ((person < changing) & (visit > 0))
        assert 0.7 < estimated_variance(means, (visit < 2) | (person < third_visits)) < 1.35


def test_gradual_change_does_not_leave_the_limit_too_narrow():
    means = np.random.default_rng(0).normal(size=(2000, 3))
    means[:1000] -= np.linspace(0, TWICE_THE_LIMIT, 3)
    assert 0.87 < estimated_variance(means) < 1.13


@pytest.mark.parametrize("visits", [2, 3])
def test_the_report_says_what_two_visits_cannot_show(visits):
    said = " ".join(cautions(tracked(VisitDesign(people=8, visits=visits).table(0)).record))
    assert ("only two visits" in said) == (visits == 2)


def test_jitter_is_judged_by_its_ratio_so_that_high_and_low_values_raise_alarms_alike():
    table = VisitDesign(people=600, person_sd=8).table(2)
    tracking = tracked(table.assign(jitter=np.exp(table["hnr"] / 10 - 3)))
    hnr, jitter = (tracking.changes.query("measure == @name").reset_index() for name in ("hnr", "jitter"))
    assert jitter["beyond_noise"].equals(hnr["beyond_noise"])
    assert tracking.reliability.loc["jitter", "mdc95"] == pytest.approx(
        tracking.reliability.loc["hnr", "mdc95"] / 10, 1e-4
    )
    assert (
        jitter["beyond_noise"] == ((jitter["value"] < jitter["low"]) | (jitter["value"] > jitter["high"]))
    ).all()


@pytest.mark.parametrize("column", ["phone", "site", "room"])
def test_a_new_phone_or_room_starts_a_new_baseline(column):
    table = VisitDesign(people=100).table(3)
    swapped = (table["day"] >= 56) & (table["person"] < "sim0070")
    table[column] = np.select([swapped, table["day"] == 28], ["new", ""], "old")
    tracking = tracked(table.assign(hnr=table["hnr"] - 20 * swapped))
    assert tracking.record.new_setups == 70
    assert tracking.changes["low"].count() == 300 - 70
    assert tracking.changes["change"].abs().max() < 12


def test_tasks_are_not_pooled_and_need_no_option(tmp_path):
    vowel, speech = VisitDesign().table(4), VisitDesign(day_sd=6).table(5)
    table = pd.concat([vowel.assign(task="Vowel"), speech.assign(task="speech", hnr=speech["hnr"] - 50)])
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(table["day"], "D")
    both = tracked(table.assign(time=dates, visit=table.pop("day") // 28 + 1)).reliability
    assert list(both.index) == ["speech.hnr", "vowel.hnr"]
    assert both["mdc95"].tolist() == pytest.approx(
        [tracked(one).reliability["mdc95"].item() for one in (speech, vowel)], 1e-4
    )


def test_sittings_of_one_day_do_not_narrow_the_limit_for_other_days():
    design = VisitDesign(people=200, visits=3, takes=2, day_sd=4, take_sd=1)
    table = design.table(6)
    table["visit"] = table.groupby("person").cumcount()
    assert tracked(table).record.reliability["hnr"].mdc95 == pytest.approx(
        replace(design, takes=1).mdc95, rel=0.1
    )
    tracking = tracked(table[(table["day"] == 0) | (table["person"] == "sim0000")])
    assert tracking.record.reliability["hnr"].spacing == "same-day"
    assert tracking.changes.query("days > 0")["low"].isna().tolist() == [True] * 4


def test_a_models_score_is_followed_like_any_measure():
    table = feature_table(40, recordings=3, effect=2)
    model = phonate.run_study(
        phonate.read_cohort(table, target="label"), "table-logistic", repeats=1, jobs=1
    ).model
    table = feature_table(20, recordings=3, effect=2, seed=1)
    table = table.assign(person="new " + table["person"], visit=table.groupby("person").cumcount())
    tracking = tracked(table, model)
    scores = phonate.validate(model, phonate.read_cohort(table, target="label", visit="visit")).predictions
    both = scores.merge(tracking.changes.query("measure == 'score'"), on=["person", "visit"])
    assert len(both) == len(table)
    assert tracking.results["model"]["validated"]["auc"] == model.card.validated["auc"]
    np.testing.assert_allclose(both["value"], both["score"], rtol=1e-6)
    assert tracking.record.untracked["label"] == "mostly the same from visit to visit"


@pytest.mark.parametrize(
    ("design", "message"),
    [
        (VisitDesign(visits=1), "single visit .* Takes of one sitting"),
        (VisitDesign(people=4), "Too few people: 4 have"),
    ],
)
def test_what_cannot_be_tracked_gets_a_message(design, message, cli, tmp_path):
    design.table(0).to_csv(tmp_path / "visits.csv", index=False)
    status, _, error = cli("track", tmp_path / "visits.csv", "--visit", "day", "-o", tmp_path / "out")
    assert status == 2
    assert re.search(message, error)
    assert not (tmp_path / "out").exists()


def test_only_the_private_files_name_people_and_their_text_stays_text(cli, tmp_path):
    table = VisitDesign(people=6).table(7)
    table["person"] = "=../<b>" + table["person"]
    table.to_csv(tmp_path / "visits.csv", index=False)
    for _ in range(2):
        assert cli("track", tmp_path / "visits.csv", "-o", tmp_path / "out")[0] == 0
    out = tmp_path / "out"
    texts = {path.relative_to(out).as_posix(): path.read_text("utf-8") for path in out.rglob("*.*")}
    naming = {name for name, text in texts.items() if "sim000" in text}
    pages = {"private/index.html", *(f"private/person-{number}.html" for number in range(1, 7))}
    assert naming == {"changes.csv", *pages}
    assert all("Private." in texts[page] and "<b>sim" not in texts[page] for page in pages)
    assert texts["changes.csv"].startswith("person,visit,measure,value,change,beyond_noise,")
    assert "\n=" not in texts["changes.csv"]
    assert 0 < json.loads(texts["results.json"])["reliability"]["hnr"]["icc"] < 1


@pytest.mark.slow
def test_drift_in_simulated_voices_is_found_in_those_who_have_it(tmp_path):
    table = phonate.simulate(
        tmp_path, people=12, visits=3, drift=3, case_share=0.25, seconds=2.5, rate=8000, jobs=1
    )
    changes, truth = tracked(table).changes, pd.read_csv(table).query("drift == 3")["person"]
    found = changes.query("measure == 'hnr_db' and visit == '3' and stands_out")
    assert set(found["person"]) == set(truth)
    assert (found["change"] < 0).all()


def test_the_telemonitoring_table_has_weekly_visits_of_six_takes(data):
    tracking = tracked(data / "tables/parkinsons_updrs.csv")
    assert (tracking.record.people, tracking.record.visits, len(tracking.reliability)) == (42, 990, 16)
    assert tracking.reliability["takes"].between(5.5, 6).all()
    assert tracking.reliability["icc"].between(0.65, 0.95).all()
