"""A score and groups, from a table to a report, a model and a validation. The features are simulated."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import balanced_accuracy_score, confusion_matrix, mean_absolute_error, roc_auc_score

import phonate
from phonate.cli.main import main
from phonate.core.errors import UsageError
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.multivalued.audit import Audit
from phonate.evaluation.multivalued.score import ScoreFigures
from phonate.evaluation.splits import by_person
from phonate.evaluation.stored import read_results
from phonate.papers.results import both_designs
from tests.cohorts import codes, group_table, score_table, study_of


def study(table, method="table-logistic", **options):
    return study_of(table, method, **{"repeats": 1} | options)


def validated(model, table, **options):
    cohort = phonate.read_cohort(table, target="label", outcome=model.card.outcome, **options)
    return phonate.validate(model, cohort, jobs=1)


@pytest.fixture(scope="module")
def scored():
    return study(score_table(200, effect=2))


@pytest.fixture(scope="module")
def grouped():
    return study(group_table(150, effects=(0, 2.5, 2.5)))


def test_a_scores_figures_agree_with_other_libraries(scored):
    rows, figures = scored.predictions, scored.results["methods"]["table-logistic"]
    x, y = rows["estimate"], rows["label"]
    lin = 2 * np.cov(x, y, ddof=0)[0, 1] / (x.var(ddof=0) + y.var(ddof=0) + (x.mean() - y.mean()) ** 2)
    expected = {
        "mae": mean_absolute_error(y, x),
        "rmse": np.sqrt(((x - y) ** 2).mean()),
        "spearman": spearmanr(x, y).statistic,
        "concordance": lin,
        "coverage": y.between(rows["low"], rows["high"]).mean(),
    }
    assert {name: figures[name]["value"] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert scored.results["outcome"] == "score"
    assert scored.results["verdict"]["standing"] == "supported"
    assert scored.results["baselines"]["median"]["mae"]["value"] == pytest.approx(
        (y - y.median()).abs().mean(), rel=0.02
    )


def test_the_saved_models_intervals_hold_nine_in_ten_new_people(scored, tmp_path):
    scored.model.save(tmp_path / "model.phonate")
    done = validated(phonate.load_model(tmp_path / "model.phonate"), score_table(1500, effect=2, seed=1))
    assert 0.85 < done.results["methods"]["table-logistic"]["coverage"]["value"] < 0.95


def test_a_handful_of_people_cannot_validate_a_model(scored, tmp_path):
    table = score_table(6, effect=2, seed=4)
    done = validated(scored.model, table.assign(person="n" + table["person"]))
    assert "too few people" in done.results["verdict"]["grounds"]
    assert "The saved model" in done.save(tmp_path).read_text()


def test_a_shifted_scale_fails_its_validation_and_is_recalibrated(scored):
    table = score_table(150, effect=2, seed=2).eval("label = label + 15")
    done = validated(scored.model, table.assign(person="n" + table["person"]))
    assert {"intervals-too-narrow", "estimates-biased"} <= codes(done)
    assert done.results["verdict"]["standing"] == "unsupported"
    assert done.results["recalibration"]["figures"]["coverage"]["value"] > 0.85
    assert "no-better-than-guessing" in codes(done) - {one["code"] for one in done.recalibrated.card.findings}
    assert done.recalibrated.card.calibration.intercept > scored.model.card.calibration.intercept + 5


def test_a_voice_that_only_tells_who_is_speaking_does_no_better_than_the_median():
    done = study(score_table(40, features=40, recordings=5, identity=3))
    grounds = done.results["verdict"]["grounds"]
    assert done.results["verdict"]["standing"] == "unsupported"
    assert "better than the median" in grounds
    assert "a split by rows would have claimed" in grounds


def test_a_voice_that_only_tells_age_adds_nothing():
    table = score_table(200)
    table["label"] += 1.5 * table["age"]
    table["mfcc0"] += table["age"] / 5
    done = study(table)
    assert {"age-confounding", "added-value-not-shown"} <= codes(done)
    assert "no better than age and sex alone" in done.results["verdict"]["grounds"]
    adjusted = study(table, adjust="age").results["methods"]["table-logistic"]
    assert adjusted["spearman"]["value"] < 0.3 < done.results["methods"]["table-logistic"]["spearman"]["low"]


@pytest.mark.parametrize("outcome", ["binary", "score"])
@pytest.mark.parametrize("confounder", ["phone within site", "age within sex"])
def test_an_interaction_of_covariates_is_no_gain_for_the_voice(outcome, confounder):
    """Neither covariate goes with the outcome by itself, and the voice hears only the two together."""
    table, random = score_table(200), np.random.default_rng(1)
    north, phone = random.integers(2, size=(2, 200))
    by_sex = np.where(table["sex"] == "m", 1, -1) * (table["age"] - 60) / 10
    heard = 2.0 * (north ^ phone) - 1 if confounder == "phone within site" else by_sex
    label = (30 + 8 * heard + random.normal(0, 4, 200)).round(1)
    table = table.assign(site=north, phone=phone, mfcc0=table["mfcc0"] + 2 * heard)
    done = study(table.assign(label=label if outcome == "score" else (label > 30).astype(int)))
    assert done.record.details["table-logistic"].added_value.gain.low < 0


def test_a_voice_that_only_tells_the_site_is_lost_where_it_did_not_learn():
    table = score_table(200)
    site = np.arange(200) % 5
    done = study(table.assign(site=site, label=table["label"] + 12 * site, mfcc0=table["mfcc0"] + 2 * site))
    assert {"site-confounding", "held-out-lost"} <= codes(done)


def test_a_baseline_knows_sites_too_small_to_show():
    table, site = score_table(200), np.arange(200) // 4
    offsets = np.random.default_rng(0).normal(size=50)[site]
    table = table.assign(site=site, label=table["label"] / 3 + 8 * offsets)
    cohort = phonate.read_cohort(table, target="label")
    split = by_person(cohort.outcome, cohort.people, folds=5, repeats=1, seed=0)
    audit = Audit([cohort.covariates["site"]], Bootstrap(cohort.outcome, split), ScoreFigures())
    errors = {
        name: np.abs(scores[..., 0] - cohort.labels).mean() for name, (_, scores) in audit.baselines.items()
    }
    assert errors["site"] < 0.6 * errors["median"]


def test_ranking_people_is_told_from_following_their_change():
    table = score_table(60, recordings=3, effect=3)
    table["visit"] = np.arange(180) % 3
    table["label"] += np.random.default_rng(5).normal(size=180)
    done = phonate.run_study(
        phonate.read_cohort(table, target="label", visit="visit"), "table-logistic", repeats=1, jobs=1
    )
    visits = done.record.details["table-logistic"].over_visits
    moves = table["label"] - table.groupby("person")["label"].transform("first")
    assert visits.carried_forward.value == pytest.approx(moves[table["visit"] > 0].abs().mean())
    assert visits.between.low > 0.7
    assert {"change-not-followed", "first-visit-is-better"} <= codes(done)


def test_the_figures_of_groups_agree_with_scikit_learn(grouped):
    rows, results = grouped.predictions, grouped.record
    by_group, figures = results.details["table-logistic"].by_group, results.methods["table-logistic"]
    names = list(by_group.confusion)
    aucs = [
        roc_auc_score(fold["label"] == name, fold[f"chance_{name}"])
        for _, fold in rows.groupby("fold")
        for name in names
    ]
    assert names[0] == "control"
    assert figures["auc"].value == pytest.approx(np.mean(aucs))
    assert figures["balanced_accuracy"].value == pytest.approx(
        balanced_accuracy_score(rows["label"], rows["group"])
    )
    assert [list(row.values()) for row in by_group.confusion.values()] == pytest.approx(
        confusion_matrix(rows["label"], rows["group"], labels=names)
    )


def test_two_disorders_that_sound_alike_are_not_said_to_be_told_apart(grouped):
    aucs = {one.groups: one.auc for one in grouped.record.details["table-logistic"].by_group.pairs}
    assert aucs["control", "PD"].low > 0.8
    assert aucs["ET", "PD"].low < 0.5 < aucs["ET", "PD"].high
    assert "not shown to tell “ET” from “PD”" in grouped.results["verdict"]["grounds"]


def test_a_group_between_two_others_is_still_named():
    by_group = study(group_table(150, effects=(0, 2, 4))).record.details["table-logistic"].by_group
    assert min(one.sensitivity.value for one in by_group.each.values()) > 0.5


def test_a_validation_matches_groups_by_name_and_reports_unknown_ones(grouped, tmp_path):
    table = group_table(90, effects=(0, 2.5, 2.5), seed=3)
    table["label"] = table["label"].replace({"ET": "ALS", "PD": "pd"})
    table.loc[1:2, "mfcc0":] = np.nan  # one of each is lost before its group is matched
    done = validated(grouped.model, table.assign(person="n" + table["person"]))
    assert (done.record.people, done.record.audit.exclusion.share) == (59, pytest.approx(1 / 60))
    assert done.record.details["table-logistic"].by_group.pairs[1].auc.value > 0.85
    assert "unknown-groups" in codes(done)
    assert "ALS" in done.save(tmp_path).read_text()


@pytest.mark.parametrize("name", ["scored", "grouped"])
def test_the_report_names_nobody_and_the_results_open_again(name, request, tmp_path):
    done = request.getfixturevalue(name)
    page = done.save(tmp_path).read_text()
    assert ("Bland–Altman" if name == "scored" else "Confusion matrix") in page
    assert not re.search(r"\bp0\d{3}\b", page)
    assert done.results["verdict"]["advice"] in done._repr_html_()
    stored = json.loads((tmp_path / "results.json").read_text())
    assert read_results(stored).to_json() == stored


@pytest.mark.parametrize(
    ("table", "estimator", "metric"),
    [
        (score_table(60, effect=3), LinearRegression(), "spearman"),
        (group_table(60, effects=(0, 2, 4)), LogisticRegression(), "auc"),
    ],
)
def test_a_users_own_estimator_works(table, estimator, metric):
    assert study(table, estimator).record.methods[type(estimator).__name__][metric].value > 0.8


def test_pooled_controls_each_get_their_flag_rate(tmp_path):
    cohort = phonate.read_cohort(
        group_table(150, effects=(0, 3, 3)), target="label", positive="PD", negative=["ET", "control"]
    )
    done = phonate.run_study(cohort, "table-logistic", repeats=1, jobs=1)
    rates = {one.label: one.flagged.value for one in done.record.details["table-logistic"].flag_rates}
    assert rates["control"] < 0.15 < 0.5 < rates["ET"]
    assert "of the controls in “ET”" in done.results["verdict"]["grounds"]


def test_track_follows_a_models_estimate(scored):
    table = score_table(30, recordings=2, effect=2).assign(visit=np.arange(60) % 2).drop(columns="label")
    changes = phonate.track(
        phonate.read_cohort(table, visit="visit", labelled=False), scored.model, jobs=1
    ).changes
    features = table[list(scored.model.card.predictors)].to_numpy()
    expected = [scored.model.answer(None, margin).estimate for margin in scored.model.margins(features)]
    assert sorted(changes.query("measure == 'score'")["value"]) == pytest.approx(sorted(expected), rel=1e-4)


@pytest.mark.parametrize(
    ("column", "labels", "kind"),
    [
        ("label", np.arange(30), "score"),
        ("mood_frequency", np.arange(30) % 5, "score"),
        ("label", ["PD", "ET", "control"] * 10, "groups"),
        ("label", ["yes", "no"] * 15, "binary"),
        ("score", [0, 1] * 15, "binary"),
    ],
)
def test_the_outcome_is_inferred_where_plain(column, labels, kind):
    table = score_table(30).drop(columns="label").assign(**{column: labels})
    assert phonate.read_cohort(table, target=column).outcome.kind == kind


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (score_table(12), "--outcome score", "Too few people: 12 have a score"),
        (score_table(30).assign(label=7), "--outcome score", "The score is constant"),
        (score_table(30).assign(label=[7] * 28 + [8, 9]), "--outcome score", "nearly constant"),
        (score_table(30).assign(label=[1, 2, 3] * 10), "", "a score or the codes of groups"),
        (score_table(30).assign(label=[*range(29), 999]), "", "999"),
        (score_table(30).assign(label=[*range(29), "high"]), "", "'high'"),
        (score_table(30).eval("mfcc0 = label"), "", "restates the label"),
        (score_table(30), "--sensitivity 0.9", "--sensitivity is for cases and controls"),
        (group_table(12), "--outcome groups", "4 in 'control'"),
        (group_table(30), "--outcome groups --where label=PD --where label=ET", "three or more"),
    ],
)
def test_what_cannot_be_studied_gets_a_clear_message(table, options, message, tmp_path, capsys):
    table.to_csv(tmp_path / "table.csv", index=False)
    with pytest.raises(SystemExit) as stopped:
        main(
            [
                "study",
                str(tmp_path / "table.csv"),
                "--target",
                "label",
                "--jobs",
                "1",
                *options.split(),
                "-o",
                str(tmp_path / "out"),
            ]
        )
    assert stopped.value.code == 2
    assert message in " ".join(capsys.readouterr().err.split())


def test_a_model_refuses_a_cohort_with_another_kind_of_outcome(scored):
    with pytest.raises(UsageError, match="The model is for a score"):
        phonate.validate(scored.model, phonate.read_cohort(group_table(30), target="label"))


def test_what_needs_cases_and_controls_says_so():
    cohort = phonate.read_cohort(group_table(30), target="label")
    with pytest.raises(UsageError, match="needs cases and controls"):
        both_designs(cohort, 0.2, 0)


def test_the_order_of_rows_changes_no_figure(grouped):
    shuffled = study(group_table(150, effects=(0, 2.5, 2.5)).sample(frac=1, random_state=0))
    assert shuffled.results["methods"] == grouped.results["methods"]
    pd.testing.assert_frame_equal(*(one.predictions.drop(columns="file") for one in (shuffled, grouped)))
