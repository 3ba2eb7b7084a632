"""One contract for every estimator and feature set: it is studied, saved, opened again, and scores as it did."""

import numpy as np
import pytest

import phonate
from phonate.features.analysis import Analysis
from phonate.methods.catalogue import CATALOGUE, find_method
from phonate.methods.fitting.base import margins
from phonate.methods.inputs import TABLE
from phonate.simulation.voices import draw_person, record
from tests.cohorts import feature_table

WITHHELD = {"waveform-image-svm", "waveform-image-autoencoder-svm", "samples-l1-svm"}
QUICK = {"auto", "mfcc-l1-svm", "gemaps-mlp", "severity", "table-logistic", "gemaps-logistic+severity"}


def representatives():
    """The quick methods, then each that brings a feature set or a step that none before it has."""
    seen = set()
    for name in sorted(CATALOGUE, key=lambda name: name not in QUICK):
        method = CATALOGUE[name]
        # The networks' steps cannot be built without torch, so those methods go by their names.
        steps = [name] if method.needs_torch else map(kind_of, method.steps())
        parts = {*method.features, *steps}
        if name in QUICK or not parts <= seen:
            yield name
        seen |= parts


def kind_of(step):
    variants = [
        value for key, value in step.get_params().items() if key.endswith(("kernel", "kind", "penalty"))
    ]
    return type(step), *variants


NAMES = [*representatives(), "gemaps-logistic+severity", "mfcc-l1-svm+severity-feature"]


@pytest.fixture(scope="module")
def small_table(tmp_path_factory):
    return phonate.simulate(
        tmp_path_factory.mktemp("small"), people=12, effect=3, seconds=2, rate=8000, jobs=1
    )


@pytest.mark.parametrize(
    "name", [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in NAMES]
)
def test_contract(name, small_table, tmp_path, monkeypatch):
    is_table = CATALOGUE[name.partition("+")[0]].features == (TABLE,)
    method = find_method(name, has_audio=not is_table)
    source = feature_table(20, effect=2).rename(columns={"label": "parkinsons"}) if is_table else small_table
    if name == "auto-large":
        phonate.fetch_encoder("openai/whisper-tiny")
        monkeypatch.setattr(
            "phonate.core.parallel._FEW_ITEMS", 100
        )  # a worker would import transformers again
    if "autoencoder" in name:  # a few steps show that the parts fit together
        monkeypatch.setattr(
            "phonate.methods.classifiers.networks.AutoencoderCode.__init__.__defaults__", (20, 0)
        )
    if "cnn" in name:
        monkeypatch.setattr(
            "phonate.methods.classifiers.networks.ConvolutionalClassifier.__init__.__defaults__", (3, 3, 0)
        )
    fitted = []
    fit = type(method).fit
    monkeypatch.setattr(
        type(method), "fit", lambda *given, **named: fitted.append(fit(*given, **named)) or fitted[-1]
    )
    cohort = phonate.read_cohort(source, target="parkinsons")
    study = phonate.run_study(cohort, name, folds=2, repeats=1, jobs=1)

    assert study.predictions["score"].between(0, 1).all() and len(study.predictions) == len(cohort.rows)
    assert (study.model is None) == (name in WITHHELD)
    if study.model is None:
        return
    study.model.save(tmp_path / "model.phonate")
    model, final = phonate.load_model(tmp_path / "model.phonate"), fitted[-1]
    assert model.card.holds_training_rows == ("-svm" in name and "linear" not in name)
    if is_table:
        np.testing.assert_allclose(
            model.margins(cohort.features), margins(final.estimator, cohort.features), atol=1e-5
        )
        with pytest.raises(phonate.UsageError, match="cannot screen audio"):
            model.screen(b"")
        return
    random = np.random.default_rng(1)
    voices = [
        record(draw_person(random, parkinsons=True, effect=3, confounding=0), random, seconds=3, rate=16_000)
        for _ in range(3)
    ]
    scored = [(voice, model.screen(voice, severity=9).score) for voice in voices]
    voice, score = next(pair for pair in scored if pair[1] is not None)
    row = [*(recipe.compute(Analysis(voice)) for recipe in model.card.recipes), [9] * bool(method.severity)]
    expected = final.calibration.scores(
        margins(final.estimator, np.concatenate(row, dtype=np.float32)[np.newaxis])
    )
    assert score == pytest.approx(expected[0], abs=1e-4)
    if method.severity:
        with pytest.raises(phonate.UsageError, match="`severity`"):
            model.screen(voice)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gemaps-svn", "Did you mean gemaps-svm"),
        ("table-svm", "needs ready features"),
        ("severity+severity", "suffix"),
    ],
)
def test_a_wrong_name_is_explained(name, cause):
    with pytest.raises(phonate.UsageError, match=cause):
        find_method(name)


def test_without_torch_the_networks_say_how_to_get_it(small_table, monkeypatch):
    monkeypatch.setattr("phonate.methods.method.find_spec", lambda name: None)
    with pytest.raises(phonate.UsageError, match=r"pip install .*\[deep\]"):
        phonate.run_study(phonate.read_cohort(small_table, target="parkinsons"), "waveform-image-cnn")
