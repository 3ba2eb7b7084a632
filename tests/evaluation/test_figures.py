"""Each figure in results.json, computed again from the table and the predictions by its textbook definition."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu, norm
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix, roc_auc_score

import phonate
from phonate.cohort.covariate import DEVICE
from phonate.cohort.outcome import Binary
from phonate.evaluation.binary.auc import auc_draws
from phonate.evaluation.binary.audit import Audit
from phonate.evaluation.binary.baselines import fit_baseline
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.covariates import recording_condition
from phonate.evaluation.findings import SmallSample, findings
from phonate.evaluation.splits import by_person, fitted_elsewhere
from tests.cohorts import feature_table, study_of

METHOD = "table-logistic"
PREVALENCE = 0.1


def clinic(people, seed):
    """A third are cases, who are older and mostly at site A. The voice tells more in women."""
    table = feature_table(people, effect=1, seed=seed)
    random = np.random.default_rng(seed)
    table = table[(table["label"] == 0) | (random.random(people) < 0.5)].reset_index(drop=True)
    table["mfcc0"] += table["label"] * (table["sex"] == "f")
    table["age"] += 6 * table["label"]
    return table.assign(site=np.where(random.random(len(table)) < 0.3 + 0.4 * table["label"], "A", "B"))


@pytest.fixture(scope="module")
def study():
    return study_of(clinic(300, 0), repeats=1)


@pytest.fixture(scope="module")
def validation(study):
    """The results of a fixed model with one threshold, and the rows that it scored."""
    table = clinic(400, 1)
    done = phonate.validate(study.model, phonate.read_cohort(table, target="label"), prevalence=PREVALENCE)
    rows = table.merge(done.predictions[["person", "score"]])
    return done.results, rows.assign(flagged=rows["score"] > study.model.card.calibration.threshold)


def test_the_calibration_curve_is_scikit_learns(validation):
    results, rows = validation
    points = results["details"][METHOD]["calibration"]
    observed, scores = calibration_curve(rows["label"], rows["score"], n_bins=10, strategy="quantile")
    assert [point["observed"]["value"] for point in points] == pytest.approx(observed)
    assert [point["score"] for point in points] == pytest.approx(scores)
    assert sum(point["people"] for point in points) == pytest.approx(len(rows))


def test_net_benefit_is_that_of_a_population_with_the_stated_prevalence(study, validation):
    results, rows = validation
    cases, trained_at = rows["label"] == 1, study.results["cohort"]["share_of_cases"]
    weights = np.where(cases, PREVALENCE / cases.sum(), (1 - PREVALENCE) / (~cases).sum())
    with_disease = rows["score"] * PREVALENCE / trained_at
    risks = with_disease / (with_disease + (1 - rows["score"]) * (1 - PREVALENCE) / (1 - trained_at))
    points = results["details"][METHOD]["decision"]
    assert points
    for point in points:
        worth = weights * np.where(cases, 1, -point["risk"] / (1 - point["risk"]))
        assert point["model"]["value"] == pytest.approx(worth[risks > point["risk"]].sum())
        assert point["refer_all"] == pytest.approx(worth.sum())


def test_each_subgroup_has_the_figures_of_its_own_people(validation):
    results, rows = validation
    groups = results["details"][METHOD]["subgroups"]
    by_age = [group for group in groups if group["by"] == "age"]
    assert [group["cases"] + group["controls"] for group in by_age] == pytest.approx(
        [len(rows) / 3] * 3, abs=12
    )
    expected = dict(iter(rows.groupby(rows["sex"].map({"f": "female", "m": "male"}))))
    expected |= dict(iter(rows.groupby("site")))
    found = {group["level"].casefold(): group for group in groups}
    for level, own in expected.items():
        group, (clear, false_alarms, missed, hits) = (
            found[level.casefold()],
            confusion_matrix(own["label"], own["flagged"]).ravel(),
        )
        assert (group["cases"], group["controls"]) == (hits + missed, clear + false_alarms)
        assert [
            group[name]["value"] for name in ("sensitivity", "specificity", "auc", "brier")
        ] == pytest.approx(
            [
                hits / (hits + missed),
                clear / (clear + false_alarms),
                roc_auc_score(own["label"], own["score"]),
                ((own["score"] - own["label"]) ** 2).mean(),
            ]
        )


def test_the_two_by_two_table_and_predictive_values_follow_from_the_flags(validation):
    results, rows = validation
    details = results["details"][METHOD]
    clear, false_alarms, missed, hits = confusion_matrix(rows["label"], rows["flagged"]).ravel()
    assert details["two_by_two"] == {
        "cases_flagged": hits,
        "cases_not_flagged": missed,
        "controls_flagged": false_alarms,
        "controls_not_flagged": clear,
    }
    ill, well = PREVALENCE / (hits + missed), (1 - PREVALENCE) / (clear + false_alarms)
    assert [side["value"] for side in details["predictive_values"].values()] == pytest.approx(
        [ill * hits / (ill * hits + well * false_alarms), well * clear / (well * clear + ill * missed)]
    )


def test_the_area_under_the_drawn_curve_is_the_auc(study):
    curve, auc = study.results["details"][METHOD]["roc"], study.results["methods"][METHOD]["auc"]
    area = np.trapezoid(curve["sensitivity"], curve["false_positive_rate"])
    assert area == pytest.approx(auc["value"], abs=0.005)


def test_adjusting_for_a_site_weighs_each_sites_auc_by_its_cases(validation):
    results, rows = validation
    sites = [site for _, site in rows.groupby("site")]
    expected = np.average(
        [roc_auc_score(site["label"], site["score"]) for site in sites],
        weights=[site["label"].sum() for site in sites],
    )
    assert results["details"][METHOD]["adjusted"]["site"]["adjusted_auc"]["value"] == pytest.approx(expected)


def test_a_covariate_is_described_and_tested_as_a_statistics_package_would(validation):
    results, rows = validation
    cases, controls = (rows.loc[rows["label"] == label, "age"] for label in (1, 0))
    tested, described = results["audit"]["covariates"]["age"], results["cohort"]["cases"]["age"]
    assert (described["mean"], described["sd"]) == pytest.approx((cases.mean(), cases.std()))
    assert tested["auc"] == pytest.approx(roc_auc_score(rows["label"], rows["age"]))
    assert norm.isf(tested["p"] / 2) == pytest.approx(
        norm.isf(mannwhitneyu(cases, controls).pvalue / 2), rel=0.1
    )
    for bar in tested["people"]:
        assert bar["cases"] == cases.between(*bar["bin"], inclusive="left").sum()
        assert bar["controls"] == controls.between(*bar["bin"], inclusive="left").sum()
    for bar in results["details"][METHOD]["adjusted"]["sex"]["scores"]:
        means = rows[rows["sex"] == bar["bin"][0]].groupby("label")["score"].mean()
        assert (bar["cases"], bar["controls"]) == pytest.approx((means[1], means[0]))


def test_paired_differences_are_the_first_figure_less_the_second(study):
    results = study.results
    details, auc = results["details"][METHOD], results["methods"][METHOD]["auc"]["value"]
    assert {name: gap["value"] for name, gap in details["auc_over"].items()} == pytest.approx(
        {name: auc - rival["auc"]["value"] for name, rival in results["baselines"].items()}
    )
    added = details["added_value"]
    assert added["gain"]["value"] == pytest.approx(
        added["auc_with_voice"]["value"] - added["auc_without_voice"]["value"]
    )


def test_a_cross_validated_interval_has_twice_the_variance_of_a_fixed_models(study, validation):
    def variance_ratio(results):
        share, cases = results["methods"][METHOD]["sensitivity"], results["cohort"]["cases"]["people"]
        binomial = share["value"] * (1 - share["value"]) / cases
        return ((share["high"] - share["low"]) / (2 * 1.96)) ** 2 / binomial

    assert [variance_ratio(study.results), variance_ratio(validation[0])] == pytest.approx([2, 1], rel=0.2)


def test_a_persons_recordings_are_averaged_for_the_auc_per_person(study):
    table = feature_table(60, recordings=3, effect=1, seed=2).sample(130, random_state=0)
    done = phonate.validate(study.model, phonate.read_cohort(table, target="label"))
    rows = done.predictions
    people = rows.assign(margin=np.log(rows["score"] / (1 - rows["score"]))).groupby("person")
    expected = roc_auc_score(people["label"].first(), people["margin"].mean())
    assert done.results["methods"][METHOD]["auc_per_person"]["value"] == pytest.approx(expected)


def test_losses_are_counted_in_the_class_that_had_them():
    table = feature_table(60)
    table.loc[table.index[table["label"] == 1][:9], "mfcc0":] = np.nan
    results = study_of(table, repeats=1).results
    assert (results["audit"]["exclusion"]["cases"], results["audit"]["exclusion"]["controls"]) == (0.3, 0)
    (step,) = results["flow"]["excluded"]
    assert pd.Series(step)[["recordings", "cases", "controls", "people_lost"]].tolist() == [9, 9, 0, 9]


def test_a_leading_feature_has_the_sign_of_its_effect():
    leader = study_of(feature_table(80, effect=-2), repeats=1).results["details"][METHOD]["leading_features"][
        0
    ]
    assert (leader["name"], leader["share_of_folds"]) == ("mfcc0", 1)
    assert -1 < leader["lowest"] < leader["correlation"] < leader["highest"] < -0.8


def test_the_interval_of_a_difference_is_the_normal_one():
    gaps, people = np.random.default_rng(0).normal(0.3, 2, 400), np.arange(400)
    bootstrap = Bootstrap(Binary(people % 2), fitted_elsewhere(people, 0))
    expected = norm.interval(0.95, gaps.mean(), gaps.std() / 20)
    assert bootstrap.difference(bootstrap.mean(gaps)).as_array()[1:] == pytest.approx(expected, abs=0.02)


def test_many_conditions_that_mean_nothing_share_one_error_rate():
    random, people = np.random.default_rng(0), np.arange(100)
    bootstrap = Bootstrap(Binary(people % 2), fitted_elsewhere(people, 0))

    def false_alarm():
        conditions = [recording_condition(str(one), random.normal(size=100)) for one in range(10)]
        return any(test.confounds for test in Audit(conditions, bootstrap).conditions.values())

    assert np.mean([false_alarm() for _ in range(60)]) < 0.15  # 0.4 if each had an error rate of its own


def test_a_baseline_cannot_learn_the_labels_that_it_is_tested_on():
    """With a level for each person, a fit that saw its test rows would have an AUC of 1."""
    people = np.arange(60)
    outcome = Binary(people % 2)
    bootstrap = Bootstrap(outcome, by_person(outcome, people, folds=3, repeats=1, seed=0))
    held = fit_baseline([DEVICE.with_values(people.astype(str).astype(object))], bootstrap)
    assert auc_draws(held.margins, bootstrap)[0] == 0.5


def test_a_cohort_of_the_advised_size_has_the_promised_interval():
    small = study_of(feature_table(80, effect=1), repeats=1).record
    (advice,) = [one for one in findings(small) if isinstance(one, SmallSample)]
    auc = study_of(feature_table(advice.people_needed, effect=1), repeats=1).record.methods[METHOD]["auc"]
    assert (auc.high - auc.low) / 2 == pytest.approx(0.05, abs=0.015)
