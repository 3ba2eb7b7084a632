from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
import soxr

from phonate.app import runtime
from phonate.app.export import export_site
from phonate.app.phone_graphs import INPUT_RATES_HZ
from phonate.app.polyphase_resampler import resampler_graph
from phonate.audio.gate import analyse
from phonate.core.errors import UsageError
from phonate.core.outputs import RECORD
from phonate.graph.run import graph_path, open_session
from phonate.model.model import Model
from tests.app.driving import hosted
from tests.voices import vowel


@pytest.fixture
def stand_in(tmp_path):
    """A folder laid out like the runtime's package."""
    (tmp_path / "package/dist").mkdir(parents=True)
    for name in runtime.FILES.values():
        (tmp_path / "package/dist" / name).write_text(name)
    return tmp_path / "package"


@pytest.mark.parametrize("target", [8000, 11025, 16000, 44100, 48000])
def test_the_graph_resamples_as_soxr_does(target):
    sources = [rate for rate in INPUT_RATES_HZ if rate != target]
    session = onnxruntime.InferenceSession(resampler_graph([(source, target) for source in sources]))
    random = np.random.default_rng(target)
    for source in sources:
        for count in (*range(2400, 2412), *random.integers(3000, 9000, 3)):
            samples = random.uniform(-1, 1, count).astype(np.float32)
            [ours] = session.run(None, {"samples": samples, "source": [source], "target": [target]})
            # soxr's first samples differ, until its filter of about 100 samples has filled.
            settled = slice(100 * target // min(source, target), None)
            np.testing.assert_allclose(
                ours[settled], soxr.resample(samples, source, target)[settled], atol=2e-5
            )


def test_the_site_holds_the_very_graphs_that_python_runs(model, stand_in, tmp_path):
    folder = export_site(model, tmp_path / "site", runtime=stand_in).parent
    for name in ("voice", "room", "microphone"):
        assert (folder / f"{name}.onnx").read_bytes() == graph_path(name).read_bytes()
    assert (folder / "model.onnx").read_bytes() == model.graph


@pytest.mark.parametrize(
    ("name", "settings", "truth"),
    [
        ("f0_hz_median", {}, None),
        ("jitter_local_pct", {"jitter": 0.015}, 1.5),
        ("shimmer_local_pct", {"shimmer": 0.06}, 6),
        ("hnr_db", {"hnr_db": 15}, 15),
        ("pitch_tremor_st", {"pitch_tremor_st": 0.5}, 0.5),
    ],
)
@pytest.mark.parametrize("f0_hz", [85, 230])
def test_the_phones_measures_find_what_was_synthesised(name, settings, truth, f0_hz):
    at_rest = {"jitter": 0, "shimmer": 0, "hnr_db": 60, "pitch_tremor_st": 0}
    audio = vowel(5, 8000, f0_hz=f0_hz, **at_rest | settings)
    voice = analyse(audio)
    inputs = {"band": audio.samples, "hum": voice.hum, "f0_hz": voice.f0_hz, "weights": voice.weights}
    [found] = open_session(graph_path("measures").read_bytes()).run([name], inputs)
    assert found == pytest.approx(truth or f0_hz, rel=0.12 if truth else 0.01)


@pytest.mark.slow
def test_a_model_that_cannot_run_there_says_which_can(fit, mfcc_model, tmp_path):
    with pytest.raises(UsageError, match=r"auto.*mfcc-l1-svm.*mfcc-logistic"):
        export_site(fit("dysphonia-logistic"), tmp_path)
    trimmed = replace(mfcc_model.card, recipes=(replace(mfcc_model.card.recipes[0], trim="ends"),))
    with pytest.raises(UsageError, match="--trim"):
        export_site(Model(trimmed, mfcc_model.graph), tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_an_svm_is_exported_only_once_its_training_rows_are_acknowledged(cli, fit, stand_in, tmp_path):
    fit("mfcc-svm").save(tmp_path / "svm.phonate")
    command = ("export", tmp_path / "svm.phonate", "-o", tmp_path / "site", "--runtime", stand_in)
    code, _, error = cli(*command)
    assert (code, "--publish-training-rows" in error, (tmp_path / "site").exists()) == (2, True, False)
    assert cli(*command, "--publish-training-rows")[:2] == (0, f"{tmp_path / 'site/index.html'}\n")


@pytest.mark.slow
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
