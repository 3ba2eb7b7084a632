import json

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LassoCV, LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC, SVR

import phonate
from phonate.evaluation.stored import read_results
from phonate.graph.run import open_session
from phonate.methods.classifiers.own import OwnEstimator
from phonate.methods.export.converters import to_onnx
from phonate.methods.fitting.base import seeded
from phonate.methods.regression.composites import OwnRegressor
from tests.cohorts import feature_table, study_of

QUICK = {"folds": 2, "repeats": 1, "jobs": 1}


def auc(study, name):
    return study.record.methods[name]["auc"].value


def test_estimators_share_the_folds_and_learn_only_from_training_people():
    table = feature_table(60, features=200, recordings=3, identity=3)
    selecting = make_pipeline(SelectKBest(k=5), LogisticRegression())
    study = study_of(table, [KNeighborsClassifier(1), selecting, LogisticRegression(C=0.1)], **QUICK)
    assert list(study.record.methods) == [
        "KNeighborsClassifier",
        "LogisticRegression",
        "LogisticRegression-2",
    ]
    assert all(0.25 < auc(study, name) < 0.7 for name in study.record.methods)  # the labels are random
    assert study.record.audit.identity.auc_by_recording.value > 0.8
    assert not hasattr(selecting[-1], "coef_")


def test_a_study_stands_when_its_model_cannot_be_saved(tmp_path, caplog):
    pipeline = make_pipeline(make_column_transformer((StandardScaler(), ["mfcc0"])), SVC())
    table = feature_table(effect=3)
    table.loc[3, "mfcc0"] = np.nan
    study = study_of(table, phonate.OwnMethod(pipeline, name="mine"), **QUICK)
    assert auc(study, "mine") > 0.85
    assert study.model is None and "mine writes no model" in caplog.text
    page = study.save(tmp_path).read_text(encoding="utf-8")
    assert "No model was saved" in page and "The command line cannot name mine" in page
    assert not (tmp_path / "model.phonate").exists()


def test_a_subclass_that_answers_differently_is_not_saved_as_its_parent():
    class Squared(LogisticRegression):
        def decision_function(self, X):
            return super().decision_function(X) ** 3

    assert study_of(feature_table(effect=2), Squared(), **QUICK).model is None


@pytest.mark.parametrize(
    "steps",
    [
        [SimpleImputer(), StandardScaler(), PCA(3, whiten=True), LogisticRegression()],
        [RobustScaler(), SelectKBest(k=2), "passthrough", SVC(kernel="linear")],
        [MinMaxScaler(), LinearDiscriminantAnalysis()],
        [MaxAbsScaler(), StandardScaler(with_mean=False), GridSearchCV(RidgeClassifier(), {"alpha": [1, 9]})],
        [RandomForestClassifier(5)],
        [Ridge()],
    ],
)
def test_the_saved_graph_gives_the_pipelines_margins(steps):
    X = (np.random.default_rng(0).normal(size=(80, 5)) * [1, 2, 3, 40, 5] + 7).astype(np.float32)
    labels = (X[:40, 0] > 7).astype(int)
    X[[1, 50, 60], [0, 0, 3]] = np.nan
    fitted = OwnEstimator(make_pipeline(*steps)).fit(X[:40], labels)
    (margins,) = open_session(to_onnx(fitted)).run(None, {"features": X[40:]})
    np.testing.assert_allclose(margins.ravel(), fitted.decision_function(X[40:]), atol=1e-5)


@pytest.mark.parametrize(
    ("last", "outcome"),
    [
        (LassoCV(cv=2), "score"),
        (SVR(kernel="linear"), "score"),
        (ExtraTreesRegressor(5), "score"),
        (Ridge(), "groups"),
        (RidgeClassifier(), "groups"),
        (GridSearchCV(LogisticRegression(), {"C": [1]}, cv=2), "groups"),
        (LinearDiscriminantAnalysis(), "groups"),
        (RandomForestClassifier(5), "groups"),
    ],
)
def test_the_saved_graph_gives_the_pipelines_scores_or_groups(last, outcome):
    X = np.random.default_rng(0).normal(size=(80, 5)).astype(np.float32)
    targets = X[:40, 0] if outcome == "score" else np.eye(3)[X[:40, :3].argmax(axis=1)]
    fitted = OwnRegressor(make_pipeline(StandardScaler(), last)).fit(X[:40], targets)
    (margins,) = open_session(to_onnx(fitted)).run(None, {"features": X[40:]})
    np.testing.assert_allclose(margins.squeeze(), fitted.predict(X[40:]), atol=1e-5)


def test_a_users_regressor_saves_a_model_that_estimates():
    table = feature_table(40)
    truth = 30 + 10 * table["mfcc0"]
    table["label"] = truth + np.random.default_rng(1).normal(0, 5, len(table))
    model = phonate.run_study(phonate.read_cohort(table, target="label"), Ridge(), **QUICK).model
    margins = model.margins(table[list(model.card.predictors)].to_numpy())
    assert np.abs(model.card.calibration.scores(margins)[:, 0] - truth).mean() < 4


def test_components_that_would_show_who_took_part_are_not_saved():
    X, labels = np.random.default_rng(0).normal(size=(10, 30)), np.arange(10) % 2
    with pytest.raises(TypeError, match="who took part"):
        to_onnx(OwnEstimator(make_pipeline(PCA(), LogisticRegression())).fit(X, labels))


def test_an_inner_search_keeps_people_apart():
    table = feature_table(30, features=20, recordings=4, identity=3)
    X, people = table.filter(like="mfcc").to_numpy(), pd.factorize(table["person"])[0]
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=4)
    order = np.random.default_rng(0).permutation(len(X))
    X, labels, people = X[order], table["label"].to_numpy()[order], people[order]
    assert search.fit(X, labels).best_score_ > 0.95
    assert OwnEstimator(search).fit(X, labels, people).estimator_.best_score_ < 0.75


def test_only_unset_seeds_are_set():
    X, labels = np.arange(8.0)[:, np.newaxis], np.arange(8) // 4
    forests = RandomForestClassifier(1), RandomForestClassifier(1, random_state=7)
    assert [seeded(OwnEstimator(one), 3).fit(X, labels).estimator_.random_state for one in forests] == [3, 7]
    assert OwnEstimator(Ridge()).fit(X, labels).predict(X).tolist() == labels.tolist()


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        (LogisticRegression, "an instance"),
        (StandardScaler(), "StandardScaler is none of them"),
        (3, "int is none of them"),
        (len, "no recordings"),
        (FrozenEstimator(LogisticRegression().fit([[0], [1]], [0, 1])), "unfrozen"),
        (phonate.OwnMethod(LogisticRegression(), name="auto"), "no other has"),
    ],
)
def test_what_is_no_method_is_explained(method, cause):
    with pytest.raises(phonate.UsageError, match=cause):
        study_of(feature_table(), method)


@pytest.fixture
def voices(voices_table, monkeypatch):
    monkeypatch.setattr("phonate.workflows.steadiness.MOST_PEOPLE", 4)
    cohort = phonate.read_cohort(voices_table, target="parkinsons")
    return cohort.take(np.r_[np.flatnonzero(cohort.labels == 0)[:8], np.flatnonzero(cohort.labels == 1)[:8]])


@pytest.mark.slow
def test_a_function_gives_the_features_and_is_never_cached(voices, tmp_path):
    further = {}

    def unsteadiness(audio):
        levels = np.log(audio.samples[: audio.rate].reshape(20, -1).std(axis=1))
        audio.samples[:] = 0
        return {"level_sd": levels.std(), **further}

    method = phonate.OwnMethod(LogisticRegression(), unsteadiness)
    phonate.run_study(voices, method, **QUICK)
    further["constant"] = 1
    study = phonate.run_study(voices, [method, "auto"], **QUICK)
    details = study.record.details["unsteadiness"]
    assert (details.feature_count, details.leading_features[0].name) == (2, "level_sd")
    assert study.record.recordings == 16  # the function silenced its copy, and not what auto hears
    assert study.record.audit.steadiness.responses[-1].compared
    assert study.model is None and "holds no code" in study.save(tmp_path).read_text(encoding="utf-8")
    assert read_results(json.loads((tmp_path / "results.json").read_text())).to_json() == study.results


def test_a_failing_function_is_reported_with_its_own_error(voices):
    with pytest.raises(phonate.UsageError, match=r"AttributeError.*`samples` and `rate`") as stopped:
        phonate.run_study(voices, lambda audio: audio.mean(), **QUICK)
    assert isinstance(stopped.value.__cause__, AttributeError)


def test_a_pipeline_that_extracts_features_gives_a_model_that_screens(voices):
    pipeline = make_pipeline(phonate.FeatureExtractor("pitch-swings"), StandardScaler(), LogisticRegression())
    model = phonate.run_study(voices, pipeline, **QUICK).model
    assert [recipe.features for recipe in model.card.recipes] == ["pitch-swings"]
    scores = np.array([model.screen(path).score for path in voices.rows["path"]], float)
    assert np.nanmean(scores[8:]) > np.nanmean(scores[:8])
