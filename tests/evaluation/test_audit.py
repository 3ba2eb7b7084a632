from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

import phonate
from phonate.cohort.covariate import AGE, DEVICE, SEX, Covariate, Role
from phonate.cohort.outcome import Binary
from phonate.evaluation.binary.adjustment import adjusted_auc, matched_rows
from phonate.evaluation.binary.baselines import separation
from phonate.evaluation.binary.metrics import predictive_values
from phonate.evaluation.bootstrap import Bootstrap, Estimate
from phonate.evaluation.splits import fitted_elsewhere
from tests.cohorts import codes, feature_table, group_table, study_of


def fixed_model(labels, people):
    return Bootstrap(Binary(labels), fitted_elsewhere(people, 0))


def aged(people=300, *, effect=0.0):
    """Cases are 15 years older, and the second feature hears age."""
    table = feature_table(people, effect=effect)
    table["age"] += 15 * table["label"]
    return table.assign(mfcc1=table["mfcc1"] / 2 + table["age"] / 10)


def test_a_model_that_hears_only_age_gets_no_credit():
    study = study_of(aged())
    details = study.results["details"]["table-logistic"]
    assert study.results["methods"]["table-logistic"]["auc"]["low"] > 0.7
    assert {"age-confounding", "added-value-not-shown"} <= codes(study)
    for figure in ("adjusted_auc", "matched_auc"):
        assert details["adjusted"]["age"][figure]["low"] < 0.5 < details["adjusted"]["age"][figure]["high"]
    assert abs(details["added_value"]["gain"]["value"]) < 0.02


def test_a_true_effect_is_credited_despite_age():
    study = study_of(aged(effect=1.5))
    assert "age-confounding" in codes(study) and "added-value-not-shown" not in codes(study)
    assert study.results["details"]["table-logistic"]["added_value"]["gain"]["low"] > 0


@pytest.mark.parametrize("table", [feature_table(30, effect=2), group_table(30, effects=(0, 1.5, 3))])
def test_a_baseline_below_chance_is_no_gain_for_the_voice(table, tmp_path):
    """Every class has the same ages, so whatever a fold's training people show, its test people show the reverse."""
    study = study_of(table.assign(age=50 + 3 * table.groupby("label").cumcount(), sex="f"))
    details, auc = study.results["details"]["table-logistic"], study.record.methods["table-logistic"]["auc"]
    assert study.record.baselines["age-sex"]["auc"].value < 0.45
    assert (details.get("auc_over") or details["gain_over"])["age-sex"]["value"] == pytest.approx(
        auc.value - 0.5
    )
    assert 0.2 < details["added_value"]["gain"]["value"] <= 0.5
    assert study.save(tmp_path).read_text("utf-8").count("counts as 0.5") == 2


def test_without_ages_added_value_is_not_claimed():
    findings = study_of(feature_table(200, effect=2).drop(columns="age")).results["findings"]
    assert any(one["code"] == "added-value-not-shown" and "lacks age" in one["message"] for one in findings)


@pytest.mark.parametrize(
    ("column", "levels", "code"), [("sex", "mf", "sex-confounding"), ("site", "AB", "site-confounding")]
)
def test_a_category_that_is_the_label_cannot_be_adjusted_away(column, levels, code):
    table = feature_table(80, effect=2)
    study = study_of(table.assign(**{column: [levels[label] for label in table["label"]]}))
    assert {code, "added-value-not-shown"} <= codes(study)
    assert (
        study.results["details"]["table-logistic"]["adjusted"][code.split("-")[0]]["adjusted_auc"]["value"]
        is None
    )


def test_ids_formed_by_class_and_unequal_losses_are_noticed():
    table = feature_table(100)
    table["person"] = np.where(table["label"], "PD", "HC") + table["person"].str[1:]
    table.loc[table.index[table["label"] == 1][:15], "mfcc0":] = np.nan
    assert {"recording-confounding", "unequal-exclusion"} <= codes(study_of(table))


def test_the_adjusted_auc_keeps_the_effect_of_the_disease():
    random, labels = np.random.default_rng(0), np.arange(4000) % 2
    age = random.normal(size=4000) + 1.5 * labels
    margins = (1.19 * labels + random.normal(size=4000) + age)[np.newaxis]
    bootstrap = fixed_model(labels, np.arange(4000))
    assert adjusted_auc(margins, AGE.with_values(age), bootstrap)[0] == pytest.approx(
        ndtr(1.19 / np.sqrt(2)), abs=0.025
    )


def test_matching_pairs_as_many_as_can_be():
    labels, ages = np.array([1, 1, 1, 0, 0, 0, 0]), np.array([60, 64, 90, 56, 60, 64, np.nan])
    sexes = np.array(["m", "m", "m", "m", "m", "f", "m"], object)
    rows, pairs = matched_rows(
        fixed_model(labels, np.arange(7)), [SEX.with_values(sexes)], AGE.with_values(ages)
    )
    assert (np.flatnonzero(rows).tolist(), pairs) == ([0, 1, 3, 4], 2)


@pytest.mark.parametrize("categorical", [False, True])
def test_repeated_recordings_do_not_make_chance_significant(categorical):
    random, people = np.random.default_rng(0), np.repeat(np.arange(60), 10)
    draws = (
        random.choice(np.array(list("abc"), object), 60) if categorical else random.normal(size=60)
        for _ in range(300)
    )
    assert (
        0.01
        < np.mean(
            [
                separation(DEVICE.with_values(values[people]), Binary(people % 2), people).p < 0.05
                for values in draws
            ]
        )
        < 0.09
    )


def test_intervals_of_a_fixed_model_are_wilsons_and_count_people():
    people = np.repeat(np.arange(200), 3)
    bootstrap = fixed_model(people % 2, people)
    assert list(bootstrap.share(bootstrap.mean(people % 10 < 8)).as_array()) == pytest.approx(
        [0.8, 0.739, 0.850], abs=0.006
    )
    cases = people % 2 == 1
    assert list(bootstrap.share(bootstrap.mean(people >= 0, cases), cases).as_array()) == pytest.approx(
        [1, 0.963, 1], abs=0.001
    )


def test_predictive_values_use_the_stated_prevalence():
    rate = Estimate(value=0.8, low=0.7, high=0.9)
    values = predictive_values({"sensitivity": rate, "specificity": rate}, 0.003).to_json()
    assert values["positive"]["low"] < values["positive"]["value"] == pytest.approx(0.0119, abs=1e-4)
    assert values["positive"]["value"] < values["positive"]["high"]
    assert values["negative"]["value"] == pytest.approx(0.99925, abs=1e-5)


@pytest.mark.slow
def test_permutations_tell_age_and_identity_from_disease():
    by_age = study_of(aged(), permutations=39, repeats=1).results["audit"]["permutations"]["confounders"]
    assert by_age["null_mean"] > 0.65 and by_age["p_confounded"] < 0.01
    real = study_of(feature_table(150, effect=2), permutations=39, repeats=1).results["audit"]["permutations"]
    assert real["confounders"]["p_signal"] == 1 / 40 and real["identity"] is None
    recognised = study_of(feature_table(30, 100, recordings=6, identity=3), permutations=19, repeats=1)
    assert recognised.results["audit"]["permutations"]["identity"]["null_median"] > 0.9


@pytest.mark.slow
def test_a_longer_recording_of_cases_is_noticed(voices_table, tmp_path):
    from phonate.audio.encode import encode

    rows = phonate.read_cohort(voices_table, target="parkinsons").rows
    for row in rows.itertuples():
        audio = phonate.load_audio(row.path)
        (tmp_path / f"{row.person}.flac").write_bytes(
            encode(audio.with_samples(np.pad(audio.samples, (0, 8000 * row.label))))
        )
    cohort = phonate.read_cohort(rows[["person", "label"]], target="label", audio=tmp_path)
    study = phonate.run_study(cohort, "dysphonia-logistic", repeats=1, jobs=1)
    assert any(
        one["code"] == "recording-confounding" and "duration" in one["message"]
        for one in study.results["findings"]
    )
    assert study.results["baselines"]["recording-conditions"]["auc"]["value"] > 0.95


@pytest.mark.parametrize("numeric", [False, True])
def test_any_covariate_is_audited_by_its_roles(numeric, tmp_path):
    """The voice hears only smoking, which is commoner among cases."""
    cohort = phonate.read_cohort(feature_table(200), target="label")
    smokes = np.random.default_rng(0).random(200) < 0.2 + 0.6 * cohort.labels
    values = smokes * 20.0 if numeric else np.where(smokes, "yes", "no").astype(object)
    smoking = Covariate("smoking", Role.RIVAL | Role.CONFOUNDER, values, baseline="smoking")
    features = cohort.features + np.float32(2) * smokes[:, np.newaxis]
    cohort = replace(cohort, features=features, covariates={**cohort.covariates, "smoking": smoking})
    study = phonate.run_study(cohort, "table-logistic", repeats=1, jobs=1)

    assert {"smoking-confounding", "added-value-not-shown"} <= codes(study)
    adjusted = study.record.details["table-logistic"].adjusted["smoking"].adjusted_auc
    assert adjusted.low < 0.5 < adjusted.high < study.record.baselines["smoking"]["auc"].value
    assert "People by smoking" in study.save(tmp_path).read_text("utf-8")
