import json
import re
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
import soxr

import phonate
from phonate.app import runtime
from phonate.app.export import export_site
from phonate.app.phone_graph import INPUT_RATES_HZ, phone_graph
from phonate.app.resampling import resampled
from phonate.core.errors import UsageError
from phonate.core.outputs import RECORD
from phonate.methods.export.graph import Graph
from phonate.model.model import Model
from tests.app.driving import hosted


@pytest.fixture
def stand_in(tmp_path):
    """A folder laid out like the runtime's package."""
    (tmp_path / "package/dist").mkdir(parents=True)
    for name in runtime.FILES.values():
        (tmp_path / "package/dist" / name).write_text(name)
    return tmp_path / "package"


@pytest.mark.parametrize("target", [8000, 11025, 16000, 44100, 48000])
def test_the_graph_resamples_as_soxr_does(target):
    graph = Graph()
    result = resampled(graph, "samples", "rate", INPUT_RATES_HZ, target)
    inputs = {"samples": (np.float32, ["in"]), "rate": (np.int64, [1])}
    session = onnxruntime.InferenceSession(graph.serialised(inputs, {"out": (result, (np.float32, ["out"]))}))
    random = np.random.default_rng(target)
    for source in INPUT_RATES_HZ:
        for count in (*range(2400, 2412), *random.integers(3000, 9000, 3)):
            samples = random.uniform(-1, 1, count).astype(np.float32)
            [ours] = session.run(None, {"samples": samples, "rate": np.array([source])})
            # soxr's first samples differ, until its filter of about 100 samples has filled.
            settled = slice(100 * target // min(source, target), None)
            np.testing.assert_allclose(
                ours[settled], soxr.resample(samples, source, target)[settled], atol=2e-5
            )


@pytest.mark.parametrize(("rate", "seconds"), [(48000, 2.5), (44100, 1.501), (16000, 7), (96000, 2)])
def test_the_graph_scores_and_doubts_as_python_does(model, mood_model, voice, rate, seconds):
    audio = voice.resampled(rate)
    audio = audio.with_samples(np.resize(audio.samples, round(seconds * rate)))
    timbre = phonate.extract(audio, "timbre", trim="none", rate=voice.rate).to_numpy()
    for screener, severity in ((model, None), (mood_model, 3), (mood_model, 12)):
        inputs = {"samples": audio.samples, "rate": np.array([rate])}
        inputs |= {"severity": np.float32([severity])} if severity else {}
        distance, margin = onnxruntime.InferenceSession(phone_graph(screener)).run(
            ["distance", "margin"], inputs
        )
        expected = screener.screen(audio, severity=severity).score
        assert screener.card.calibration.scores(margin).item() == pytest.approx(expected, abs=1e-4)
        assert distance.item() == pytest.approx(screener.card.hearing.familiarity.distance(timbre), abs=1e-3)


def test_a_model_that_cannot_run_there_says_which_can(fit, model, tmp_path):
    with pytest.raises(UsageError, match=r"mfcc-l1-svm.*mfcc-logistic"):
        export_site(fit("dysphonia-logistic"), tmp_path)
    trimmed = replace(model.card, recipes=(replace(model.card.recipes[0], trim="ends"),))
    with pytest.raises(UsageError, match="--trim"):
        export_site(Model(trimmed, model.graph), tmp_path)
    assert not list(tmp_path.iterdir())


def test_an_svm_is_exported_only_once_its_training_rows_are_acknowledged(cli, fit, stand_in, tmp_path):
    fit("mfcc-svm").save(tmp_path / "svm.phonate")
    command = ("export", tmp_path / "svm.phonate", "-o", tmp_path / "site", "--runtime", stand_in)
    code, _, error = cli(*command)
    assert (code, "--publish-training-rows" in error, (tmp_path / "site").exists()) == (2, True, False)
    assert cli(*command, "--publish-training-rows")[:2] == (0, f"{tmp_path / 'site/index.html'}\n")


def test_an_export_replaces_its_own_site_but_no_other(model, mood_model, stand_in, tmp_path):
    workers = [
        export_site(one, tmp_path / "site", runtime=stand_in).with_name("service-worker.js").read_text()
        for one in (model, model, mood_model)
    ]
    assert workers[0] == workers[1] != workers[2]
    (tmp_path / "site" / RECORD).unlink()
    export_site(model, tmp_path / "site", runtime=stand_in)
    for folder, name in ((tmp_path, "main.js"), (tmp_path / "site", "style.css")):
        (folder / name).write_text("mine")
        with pytest.raises(UsageError, match=f"{name} would be overwritten"):
            export_site(model, folder, runtime=stand_in)
        assert (folder / name).read_text() == "mine"


def test_every_constant_that_the_gate_names_comes_from_python(model, stand_in, tmp_path):
    folder = export_site(model, tmp_path / "site", runtime=stand_in).parent
    settings = json.loads((folder / "settings.js").read_text().removeprefix("export default").rstrip(";\n"))
    code = "".join(path.read_text() for path in folder.glob("*.js"))
    named = set(re.findall(r"\b(limits|channel|quality|trim|vowel|pitch)\.([A-Z_0-9]+)\b", code))
    assert ("limits", "MAX_CLIPPED_SHARE") in named
    assert [(module, name) for module, name in named if name not in settings[module]] == []


def test_a_wrong_or_missing_runtime_is_refused(monkeypatch, tmp_path):
    monkeypatch.setenv("PHONATE_CACHE", str(tmp_path / "cache"))
    (tmp_path / "other.tgz").write_bytes(b"something else")
    with hosted(tmp_path) as address:
        for name, problem in (("other.tgz", "checksum"), ("absent.tgz", "could not be downloaded")):
            monkeypatch.setattr(runtime, "ADDRESS", address + name)
            with pytest.raises(UsageError, match=problem):
                runtime.runtime_files(None)
    with pytest.raises(UsageError, match="npm install"):
        runtime.runtime_files(tmp_path)


@pytest.mark.slow
def test_the_pinned_runtime_is_downloaded_once(monkeypatch, runtime_folder, tmp_path):
    monkeypatch.setenv("PHONATE_CACHE", str(tmp_path))
    with hosted(runtime_folder.parent) as address:
        monkeypatch.setattr(runtime, "ADDRESS", address + runtime.ARCHIVE)
        downloaded = runtime.runtime_files(None)
    assert downloaded == runtime.runtime_files(None) == runtime.runtime_files(runtime_folder)
