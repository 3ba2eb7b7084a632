import json
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score, recall_score, roc_auc_score

import phonate
from phonate.audio.encode import encode
from phonate.cohort.outcome import Binary
from phonate.core.parallel import Workers
from phonate.evaluation.crossvalidation import Protocol, cross_validate
from phonate.evaluation.folds import Trial
from phonate.evaluation.splits import by_person
from phonate.methods.catalogue import CATALOGUE, find_method
from phonate.methods.inputs import Inputs
from tests.cohorts import codes, feature_table, study_of


def auc(study):
    return next(iter(study.results["methods"].values()))["auc"]


@pytest.mark.parametrize("name", ["mfcc-l1-svm", "avec2013-mrmr-svm"])
@pytest.mark.slow
def test_selection_from_pure_noise_scores_a_half(name):
    """Selecting on all rows first would score about 0.99 here."""
    X, labels, people = np.random.default_rng(0).normal(size=(150, 3000)), np.arange(150) % 2, np.arange(150)
    split = by_person(Binary(labels), people, folds=3, repeats=1, seed=0)
    trial = Trial(CATALOGUE[name], Inputs.of({CATALOGUE[name].features[0]: X}))
    held = cross_validate([trial], Binary(labels), split, Protocol(workers=Workers(1)))
    assert roc_auc_score(labels, held[name].margins[0]) == pytest.approx(0.5, abs=0.14)


def test_recognisable_people_with_random_labels_score_a_half():
    study = study_of(feature_table(100, 200, recordings=6, identity=3))
    assert auc(study)["value"] == pytest.approx(0.5, abs=0.15)
    assert study.results["audit"]["identity"]["auc_by_recording"]["value"] > 0.9
    assert "identity-inflation" in codes(study)


def test_a_planted_effect_is_found_at_its_size():
    study = study_of(feature_table(400, effect=1.19))  # a true AUC of 0.80
    assert auc(study)["low"] < 0.8 < auc(study)["high"] < auc(study)["low"] + 0.15
    assert study.results["details"]["table-logistic"]["leading_features"][0]["name"] == "mfcc0"
    assert not codes(study) & {"added-value-not-shown", "small-sample", "identity-inflation"}


@pytest.mark.parametrize("name", ["auto", "table-mrmr-mlp", "table-logistic+severity"])
def test_no_test_label_or_feature_touches_another_test_row(name):
    table = feature_table(45, effect=1)
    X, labels, people = (
        table.filter(like="mfcc0").join(table[["mfcc1", "age"]]).to_numpy(),
        table["label"].to_numpy(),
        np.arange(45),
    )
    split = by_person(Binary(labels), people, folds=3, repeats=1, seed=0)
    watched, *others = np.flatnonzero(split.folds[0] == 0)
    changed_X, changed_labels = X.copy(), labels.copy()
    changed_X[others], changed_labels[split.folds[0] == 0] = 1e3, 1 - labels[split.folds[0] == 0]
    method, protocol = find_method(name, has_audio=False), Protocol(workers=Workers(1))

    def inputs(x):
        blocks = {"table": x[:, :-1], "severity": x[:, -1:]}
        return Inputs.of({block: blocks[block] for block in method.blocks})

    before, after = (
        cross_validate([Trial(method, inputs(x))], Binary(y), split, protocol)[name]
        for x, y in ((X, labels), (changed_X, changed_labels))
    )
    assert (before.scores[0, watched], before.fits[0]) == (after.scores[0, watched], after.fits[0])


def test_the_figures_follow_from_the_predictions():
    study = study_of(feature_table(50, recordings=4, effect=1, identity=1).sample(130, random_state=0))
    rows = study.predictions
    rows["weight"] = 1 / rows.groupby(["repeat", "person"])["label"].transform("size")
    figures = study.results["methods"]["table-logistic"]
    folds = [fold for _, fold in rows.groupby(["repeat", "fold"])]
    assert rows.groupby(["repeat", "person"])["fold"].nunique().max() == 1
    assert figures["auc"]["value"] == pytest.approx(
        np.mean([roc_auc_score(f["label"], f["score"], sample_weight=f["weight"]) for f in folds])
    )
    assert figures["brier"]["value"] == pytest.approx(
        np.average((rows["score"] - rows["label"]) ** 2, weights=rows["weight"])
    )
    fits = study.results["details"]["table-logistic"]["fits"]
    flagged = pd.concat(
        [fold["score"] > fit["threshold"] for fold, fit in zip(folds, fits, strict=True)]
    ).sort_index()
    weighed = {"y_true": rows["label"], "y_pred": flagged, "sample_weight": rows["weight"]}
    expected = {
        "accuracy": accuracy_score(**weighed),
        "balanced_accuracy": balanced_accuracy_score(**weighed),
        "sensitivity": recall_score(**weighed),
        "specificity": recall_score(**weighed, pos_label=0),
        "f_score_cases": f1_score(**weighed),
        "f_score_controls": f1_score(**weighed, pos_label=0),
    }
    assert {name: figures[name]["value"] for name in expected} == pytest.approx(expected)


def test_a_threshold_set_for_sensitivity_delivers_about_that():
    figures = study_of(feature_table(400, effect=1), sensitivity=0.9).results["methods"]["table-logistic"]
    assert figures["sensitivity"]["value"] == pytest.approx(0.9, abs=0.04)


def test_a_score_that_knows_only_the_person_has_no_auc_within_people():
    table = feature_table(80, recordings=6, effect=3)
    table["label"] ^= np.random.default_rng(0).random(len(table)) < 0.15
    figures = study_of(table).results["methods"]["table-logistic"]
    assert figures["auc"]["value"] > 0.75 and "auc_per_person" not in figures
    assert figures["auc_within_person"]["value"] == pytest.approx(0.5, abs=0.12)


@pytest.mark.slow
def test_the_number_of_workers_changes_nothing(voices_table):
    cohort = phonate.read_cohort(voices_table, target="parkinsons")
    one, two = (
        phonate.run_study(cohort, ["auto", "mfcc-l1-svm"], repeats=1, jobs=jobs, cache=False)
        for jobs in (1, 2)
    )
    assert (one.results, one.model.graph) == (two.results, two.model.graph)
    assert one.predictions.equals(two.predictions)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda table: table.assign(label=1), "only one class"),
        (lambda table: table[:8], "Too few people"),
        (lambda table: table.assign(hnr=2 - table["label"]), "'hnr' restates the label"),
        (
            lambda table: table.assign(cpp=table["mfcc1"].where(table["label"] == 1)),
            "'cpp' restates the label",
        ),
    ],
)
def test_a_study_that_would_mislead_stops(change, cause):
    with pytest.raises(phonate.UsageError, match=cause):
        study_of(change(feature_table()))


def test_a_kernel_method_takes_an_even_sample_of_a_large_cohort(monkeypatch):
    monkeypatch.setitem(CATALOGUE, "table-svm", replace(CATALOGUE["table-svm"], max_rows=60, grid={}))
    study = study_of(feature_table(30, recordings=5), "table-svm", repeats=1)
    assert study.predictions["person"].value_counts().tolist() == [2] * 30
    assert [one["reason"] for one in study.results["excluded"]] == ["not-sampled"] * 90


def test_bad_and_shared_recordings_are_named_and_nothing_shared_names_anyone(voices_table, tmp_path):
    folder = shutil.copytree(voices_table.parent, tmp_path / "cohort")
    files = sorted((folder / "audio").iterdir())
    files[0].write_bytes(b"")
    files[1].unlink()
    files[2].write_bytes(encode(phonate.Audio(np.zeros(32_000), 16_000)))
    files[3].write_bytes(encode(phonate.load_audio(files[3]).resampled(8000).resampled(16_000)))
    files[4].write_bytes(encode(phonate.load_audio(files[5]), container="ipod", codec="aac"))
    study = phonate.run_study(
        phonate.read_cohort(folder / "cohort.csv", target="parkinsons"), "gemaps-svm", repeats=1, jobs=1
    )
    study.save(tmp_path / "out")

    results = json.loads((tmp_path / "out/results.json").read_text())
    reasons = [one["reason"] for one in sorted(results["excluded"], key=lambda one: one["file"])]
    assert reasons == ["empty", "missing", "no-voice", "narrow-band", "duplicate-audio", "duplicate-audio"]
    assert (results["people"], results["flow"]["people"], results["simulated"]) == (34, 40, True)
    assert "duplicate-audio" in codes(study)
    with zipfile.ZipFile(tmp_path / "out/model.phonate") as model:
        shared = [model.read(name) for name in model.namelist()]
    shared += [
        path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.suffix in (".html", ".svg")
    ]
    assert not any(secret in content for content in shared for secret in (b"sim0", str(tmp_path).encode()))


def test_people_who_share_a_recording_stay_in_one_fold():
    table = feature_table(40, features=10, recordings=2)
    table.iloc[0, 4:] = table.iloc[2, 4:]
    study = study_of(table, repeats=5)
    assert [one["reason"] for one in study.results["excluded"]] == ["duplicate-audio"] * 2
    assert (
        study.predictions.query("person in ['p0000', 'p0001']").groupby("repeat")["fold"].nunique().max() == 1
    )


def test_formulas_in_ids_stay_text(tmp_path):
    table = feature_table(20)
    study_of(table.assign(person="=" + table["person"]), repeats=1).save(tmp_path)
    assert pd.read_csv(tmp_path / "predictions.csv")["person"].str.startswith("'=p").all()


@pytest.mark.slow
def test_singh_and_xu_on_real_patients(data):
    table = pd.read_csv(data / "uams/Demographics_age_sex.csv")
    options = {"target": "Label", "positive": "PwPD", "person": "Sample ID", "audio": data / "uams"}
    study = phonate.run_study(phonate.read_cohort(table[1:], **options), "mfcc-l1-svm", repeats=2, jobs=1)
    assert (study.results["people"], study.results["excluded"]) == (80, [])
    assert 0.55 < auc(study)["value"] < 0.8
    assert study.results["baselines"]["age-sex"]["auc"]["value"] == pytest.approx(0.86, abs=0.03)
    assert {"age-confounding", "recording-confounding", "added-value-not-shown"} <= codes(study)
    assert (
        0
        < study.model.screen(
            phonate.read_cohort(table[:1], **options, negative="HC").rows["path"].iloc[0]
        ).score
        < 1
    )
    assert [
        study.model.screen(data / "vowels" / name).result for name in ("i.flac", "u.flac", "pataka.flac")
    ] == [
        "inconclusive",
        "inconclusive",
        "refused",
    ]


@pytest.mark.slow
def test_a_real_table_with_repeats_shows_identity_inflation(data):
    cohort = phonate.read_cohort(
        data / "tables/parkinsons.data", target="status", person="name", person_pattern="(.*)_"
    )
    assert "identity-inflation" in codes(phonate.run_study(cohort, repeats=1, jobs=1))
