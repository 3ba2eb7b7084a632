from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_selection import f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

import phonate
from phonate.methods.catalogue import CATALOGUE, OZKANCA_GRID
from phonate.methods.classifiers.logistic import ShrunkLogistic
from phonate.methods.classifiers.mlp import OversampledMLP, oversampled, validation_split
from phonate.methods.classifiers.svm import KernelSVM
from phonate.methods.classifiers.trees import BoostedTrees, ExtraTrees
from phonate.methods.fitting.tuning import Tuned
from phonate.methods.fusion.blend import Blend
from phonate.methods.inputs import Inputs
from phonate.methods.preparation.adjustment import RemoveCovariates
from phonate.methods.preparation.scaling import Scale


def problem(rows=120, columns=12, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns)) @ (np.eye(columns) + 0.3 * random.normal(size=(columns, columns)))
    return X, (X[:, 0] + X[:, 1] ** 2 / 2 + random.normal(size=rows) > 1).astype(int)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        *(
            Scale("standard"),
            Scale("robust"),
            RemoveCovariates(),
            phonate.MRMR(2),
            phonate.MRMR(2, "FCQ"),
            phonate.SeverityThreshold(),
        ),
        *(
            KernelSVM(),
            ShrunkLogistic(),
            ExtraTrees(5),
            BoostedTrees(15),
            Blend([(ShrunkLogistic(), ())]),
        ),
        pytest.param(OversampledMLP(max_epochs=30), marks=pytest.mark.slow),
        phonate.SeverityRule(LogisticRegression()),
    ],
    ids=repr,
)
def test_scikit_learns_contract(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 30
    assert {one["check_name"]: one["exception"] for one in results if one["status"] == "failed"} == {}


def plain_mrmr(X, y, k, variant):
    if variant.startswith("MI"):
        levels = (X.mean(axis=0) + X.std(axis=0) < X).astype(int) - (X.mean(axis=0) - X.std(axis=0) > X)
        relevance = [mutual_info_score(column, y) for column in levels.T]
        redundancy = np.array([[mutual_info_score(one, other) for one in levels.T] for other in levels.T])
    else:
        relevance, redundancy = f_classif(X, y)[0], np.abs(np.corrcoef(X.T))
    picked = [int(np.argmax(relevance))]

    def merit(column):
        mean = redundancy[column, picked].mean()
        return relevance[column] - mean if variant.endswith("D") else relevance[column] / max(mean, 1e-3)

    while len(picked) < k:
        picked.append(max((column for column in range(X.shape[1]) if column not in picked), key=merit))
    return picked


@pytest.mark.parametrize("variant", ["MID", "MIQ", "FCD", "FCQ"])
@pytest.mark.parametrize("seed", [0, 1])
def test_mrmr_picks_as_the_plain_version_does_and_never_a_constant(variant, seed):
    X, y = problem(columns=14, seed=seed)
    ranking = phonate.MRMR(9, variant).fit(np.c_[np.ones(len(y)), X], y).ranking_
    assert (ranking - 1).tolist() == plain_mrmr(X, y, 9, variant)


@pytest.mark.slow
def test_mrmr_picks_as_the_mrmr_package_does():
    import pandas as pd
    from mrmr import mrmr_classif

    X, y = problem(300, 60)
    theirs = mrmr_classif(pd.DataFrame(X), pd.Series(y), K=12, n_jobs=1, show_progress=False)
    assert phonate.MRMR(12, "FCQ").fit(X, y).ranking_.tolist() == theirs


@pytest.mark.parametrize(("kind", "scaler"), [("standard", StandardScaler), ("min-max", MinMaxScaler)])
def test_scaling_agrees_with_scikit_learn(kind, scaler):
    X, _ = problem()
    np.testing.assert_allclose(
        Scale(kind).fit(X[:80]).transform(X[80:]), scaler().fit(X[:80]).transform(X[80:])
    )


def test_robust_scaling_fills_gaps_and_bounds_wild_values():
    scale = Scale("robust").fit([[1, np.nan, 7], [2, np.nan, 7], [np.nan, np.nan, 7], [3, np.nan, 7]])
    np.testing.assert_allclose(scale.transform([[np.nan, 5, 9], [1e30, np.nan, 7]]), [[0, 0, 0], [3, 0, 0]])


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_svm_is_scikit_learns(kernel):
    X, y = problem()
    ours, theirs = KernelSVM(kernel, C=3).fit(X, y), SVC(kernel=kernel, C=3).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=0.02)


@pytest.mark.slow
def test_the_grid_chooses_as_grid_search_does():
    X, y = problem()
    ours = Tuned(make_pipeline(KernelSVM()), OZKANCA_GRID).fit(X, y)
    theirs = GridSearchCV(SVC(), OZKANCA_GRID, scoring="roc_auc", cv=PredefinedSplit(ours.folds_)).fit(X, y)
    assert ours.best_params_ == theirs.best_params_


def test_tuning_selects_features_inside_its_folds():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(200, 3000)), np.arange(200) % 2
    tuned = Tuned(make_pipeline(phonate.MRMR(variant="FCQ"), ShrunkLogistic()), counts=(20, 50)).fit(X, y)
    assert tuned.score(X, y) > 0.8
    assert np.mean((tuned.held_out_margins_ > 0) == y) < 0.62


@pytest.mark.parametrize("seed", range(4))
def test_a_margin_that_is_nearly_all_intercept_is_calibrated_all_the_same(seed):
    X, y = problem(2065, seed=seed)
    timid = replace(CATALOGUE["table-svm"], grid={"C": [2.0**-5], "gamma": [2.0**-11]})
    fitted = timid.fit(Inputs.of({"table": X[:65]}), y[:65], np.arange(65))
    fresh = fitted.estimator.decision_function(X[65:])
    assert 0.2 < np.mean(fresh > fitted.calibration.cutoff) < 0.8
    assert fitted.calibration.scores(fresh).mean() == pytest.approx(y[:65].mean(), abs=0.12)


def test_logistic_regression_is_scikit_learns_at_the_matching_penalty():
    X, y = problem()
    theirs = LogisticRegression(C=4 / X.var(axis=0).sum(), class_weight="balanced", tol=1e-9).fit(X, y)
    np.testing.assert_allclose(
        ShrunkLogistic(2).fit(X, y).decision_function(X), theirs.decision_function(X), atol=0.01
    )


def test_many_recordings_give_a_person_no_more_say():
    X, y = problem()
    rows = np.r_[np.arange(len(y)), np.zeros(40, int)]
    once, often = KernelSVM(gamma=0.1).fit(X, y), KernelSVM(gamma=0.1).fit(X[rows], y[rows], groups=rows)
    np.testing.assert_allclose(often.decision_function(X), once.decision_function(X), atol=0.01)


def test_validation_people_are_held_out_before_oversampling():
    people, random = np.repeat(np.arange(100), 2), np.random.default_rng(0)
    labels = (people < 30).astype(int)
    training, validation = validation_split(labels, people, random)
    rows = oversampled(training, labels, random)
    assert (len(validation), np.bincount(labels[rows]).tolist(), set(rows)) == (20, [126, 126], set(training))
    assert not set(people[rows]) & set(people[validation])


def test_the_severity_threshold_is_strict():
    rule = phonate.SeverityThreshold().fit([[3], [12], [12], [15], [20]], [0, 0, 0, 1, 1])
    assert rule.predict([[12], [12.5]]).tolist() == [0, 1]


@pytest.mark.parametrize(("band", "expected"), [((10, 20), (10, 20)), ((-1, 99), (-np.inf, np.inf))])
def test_the_rule_finds_where_only_the_voice_knows(band, expected):
    random = np.random.default_rng(0)
    severity, voice = random.integers(0, 31, 1500), random.choice([-1, 1], 1500)
    y = np.where((band[0] < severity) & (severity < band[1]), voice > 0, severity > 15)
    rule = phonate.SeverityRule(ShrunkLogistic()).fit(np.c_[voice, severity], y)
    assert (rule.low_, rule.high_, rule.score(np.c_[voice, severity], y)) == (*expected, 1)


@pytest.mark.parametrize("seed", range(20))
def test_with_few_people_the_rule_never_answers_against_severity(seed):
    random = np.random.default_rng(seed)
    severity = random.gamma(2, 5, 40).round()
    rule = phonate.SeverityRule(ShrunkLogistic()).fit(
        np.c_[random.normal(size=40), severity], severity + random.normal(0, 8, 40) > 12
    )
    for voice in (-2, 0, 2):
        assert (np.diff(rule.predict(np.c_[np.full(65, voice), np.arange(65)]).astype(int)) >= 0).all()


def test_the_rule_ignores_a_voice_that_knows_nothing():
    random = np.random.default_rng(0)
    X = np.c_[random.normal(size=600), random.integers(0, 31, 600)]
    rule = phonate.SeverityRule(ShrunkLogistic()).fit(X, X[:, 1] > 12)
    assert rule.low_ == rule.high_ == 12


def test_feature_extraction_in_a_users_pipeline(voices_table):
    cohort = phonate.read_cohort(voices_table, target="parkinsons")
    pipeline = make_pipeline(phonate.FeatureExtractor("dysphonia"), StandardScaler(), phonate.MRMR(5), SVC())
    assert cross_val_score(pipeline, cohort.rows["path"], cohort.labels, cv=2, scoring="roc_auc").mean() > 0.8
    first = cohort.rows["path"].iloc[0]
    extractor = phonate.FeatureExtractor("gemaps").set_output(transform="pandas")
    assert extractor.fit_transform([first]).iloc[0].to_dict() == phonate.extract(first, "gemaps").to_dict()
    with pytest.raises(phonate.AudioError, match="Recording 1"):
        extractor.set_params(on_error="raise").transform([first, b"not audio"])


def test_one_unusable_recording_does_not_fail_every_fold(voices_table, caplog):
    cohort = phonate.read_cohort(voices_table, target="parkinsons")
    silence = phonate.Audio(np.zeros(32_000), 16_000)
    recordings = [silence, b"not audio", *cohort.rows["path"][2:]]
    pipeline = make_pipeline(phonate.FeatureExtractor("dysphonia"), SimpleImputer(), StandardScaler(), SVC())
    assert cross_val_score(pipeline, recordings, cohort.labels, cv=2, scoring="roc_auc").min() > 0.7
    assert "Recording 0: No voice" in caplog.text
    with pytest.raises(phonate.AudioError, match="No voice"):
        pipeline.fit(recordings, cohort.labels).predict([silence])


def test_the_extractor_keeps_what_it_measured_in_the_cache(voices_table, monkeypatch):
    paths = sorted((voices_table.parent / "audio").iterdir())[:3]
    extractor = phonate.FeatureExtractor("pitch-swings")
    first = extractor.fit_transform(paths)
    monkeypatch.setattr("phonate.features.jobs.load_audio", lambda *_, **__: pytest.fail("decoded again"))
    np.testing.assert_array_equal(extractor.transform(paths), first)
