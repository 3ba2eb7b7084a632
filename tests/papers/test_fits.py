from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from phonate.cohort.outcome import Binary
from phonate.core.parallel import Workers
from phonate.evaluation.folds import Trial
from phonate.methods.catalogue import CATALOGUE, find_method
from phonate.methods.classifiers.svm import KernelSVM
from phonate.methods.inputs import Inputs
from phonate.methods.method import Method
from phonate.methods.preparation.scaling import Scale
from phonate.papers.fits import Design, SweptTrial, run_trials
from phonate.papers.results import figures_of
from phonate.papers.singh_xu.replicate import selection_leak
from tests.cohorts import feature_table

HERE = Workers(1)


def arrays(**settings):
    table = feature_table(**settings)
    people = np.unique(table["person"], return_inverse=True)[1]
    return table.filter(regex=r"^mfcc\d").to_numpy(np.float32), table["label"].to_numpy(), people


def svm(name, kernel="rbf"):
    return Method(name, ("mfcc",), lambda: [Scale("min-max"), KernelSVM(kernel, C=15, gamma=0.5)], "")


def trial_of(method, X):
    return Trial(method, Inputs.of({method.features[0]: X}))


def runs(trials, design):
    return {name: one[""] for name, one in run_trials(trials, {"": design}, HERE).items()}


@pytest.mark.parametrize(("rows", "cases", "share", "tested"), [(1000, 140, 0.2, 200), (921, 318, 0.24, 221)])
def test_one_split_has_the_papers_sizes(rows, cases, share, tested):
    labels = (np.arange(rows) < cases).astype(int)
    design = Design.one_split(Binary(labels), share, seed=0)
    assert design.tested.sum() == tested
    assert labels[design.tested].sum() == pytest.approx(share * cases, abs=1)


def test_figures_and_swept_settings_are_scikit_learns():
    X, labels, _ = arrays(people=150, effect=1.5)
    design = Design.one_split(Binary(labels), 0.2, seed=0)
    run = runs([SweptTrial(svm("svm"), Inputs.of({"mfcc": X}), [{"C": 1, "gamma": 2}])], design)["svm"]
    test = design.tested
    for setting, peer in ((None, SVC(C=15, gamma=0.5)), (0, SVC(C=1, gamma=2))):
        peer = make_pipeline(MinMaxScaler(), peer).fit(X[~test], labels[~test])
        held = run.held_out(setting)
        np.testing.assert_allclose(held.margins[0], peer.decision_function(X[test]), atol=1e-2)
        figures = figures_of(held, design)
        assert figures["accuracy"].value == pytest.approx(peer.score(X[test], labels[test]))
        assert figures["auc"].value == pytest.approx(roc_auc_score(labels[test], held.margins[0]))


def test_only_the_papers_split_profits_from_recognising_people():
    X, labels, people = arrays(people=100, features=20, recordings=4, identity=3)
    designs = {
        "paper": Design.one_split(Binary(labels), 0.2, 0),
        "sound": Design.by_person(Binary(labels), people, 0),
    }
    found = run_trials([trial_of(svm("svm"), X)], designs, HERE)["svm"]
    paper, sound = (figures_of(one.held_out(), one.design)["auc"] for one in found.values())
    assert paper.value > 0.95
    assert sound.value < 0.65  # the labels are random


def test_selection_before_the_split_finds_signal_in_pure_noise():
    X, labels, _ = arrays(people=300, features=3900)
    design = Design.one_split(Binary(labels), 0.2, seed=0)
    sound = runs([trial_of(CATALOGUE["mfcc-l1-svm"], X)], design)["mfcc-l1-svm"]
    for _, scored in selection_leak(X, sound, HERE):
        assert scored.all_rows["auc"].value > 0.9
        assert scored.training_rows["auc"].value < 0.72  # three standard errors


def test_settings_are_chosen_for_the_accuracy_of_the_classifiers_own_answers():
    X, labels, people = arrays(people=200, features=2, effect=2.5)
    rows = (labels == 0) | (people % 3 == 0)
    # The lowest cost ranks as well as any, but answers with the larger class every time.
    method = replace(svm("svm"), grid={"C": (1e-4, 1e-3, 10)})
    run = runs([trial_of(method, X[rows])], Design.by_person(Binary(labels[rows]), people[rows], 0))["svm"]
    assert [fit.choices["C"] for fit in run.fits] == [10] * 5


def test_shared_work_is_done_once_and_changes_nothing(monkeypatch):
    X, labels, people = arrays(people=60, effect=1)
    severity = (2 * labels + X[:, 1]).round().astype(np.float32)[:, np.newaxis]
    rule = find_method("gemaps-logistic+severity")
    trials = [
        Trial(rule, Inputs.of({"gemaps": X, "severity": severity})),
        trial_of(rule.voice_only, X),
        trial_of(svm("radial"), X),
        trial_of(svm("linear", "linear"), X),
        trial_of(svm("other input"), X + 1),
    ]
    design = Design.by_person(Binary(labels), people, seed=0)
    apart = {trial.method.name: runs([trial], design)[trial.method.name] for trial in trials}
    fitted, fit = [], Scale.fit
    monkeypatch.setattr(Scale, "fit", lambda self, *data: fitted.append(self.kind) or fit(self, *data))
    together = runs(trials, design)
    # In each fold: the two SVMs share one, the other input has its own, and the rule needs three inner fits.
    assert (fitted.count("min-max"), fitted.count("standard")) == (5 * 2, 5 * (1 + 3))
    for name, run in apart.items():
        np.testing.assert_array_equal(together[name].held_out().margins, run.held_out().margins)
