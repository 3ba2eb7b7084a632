import shutil
import socket

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import phonate
from phonate.features.alterations import ALTERATIONS
from phonate.features.batch import Batch
from phonate.features.jobs import Altered, Extract, Inspect
from phonate.features.pretrained import batching, encoder, weights
from phonate.features.recipe import Recipe
from phonate.methods.classifiers.logistic import ShrunkLogistic
from phonate.methods.classifiers.room_logistic import RoomLogistic
from phonate.methods.fitting.base import fit_by_person
from phonate.methods.preparation.rooms import RoomWhitening
from tests.voices import vowel

WHISPER = "encoder:openai/whisper-tiny"


def test_room_logistic_is_whitening_and_then_logistic():
    random = np.random.default_rng(0)
    X, labels = random.normal(size=(30, 90)), np.arange(30) % 2
    X[:, :3] += labels[:, np.newaxis]
    copies = X[:, np.newaxis] + random.normal(size=(30, 2, 90)) * np.linspace(2, 0, 90)
    copies[4, 1] = np.nan
    found, plain = (
        fit_by_person(one, X, labels, np.arange(30), {"copies": copies}).decision_function(X + 0.5)
        for one in (RoomLogistic(), make_pipeline(RoomWhitening(), ShrunkLogistic()))
    )
    np.testing.assert_allclose(found, plain, atol=0.01)


def test_without_the_extra_an_encoder_says_how_to_get_it(voices_table, monkeypatch):
    monkeypatch.setattr(weights, "find_spec", lambda name: None)
    with pytest.raises(phonate.UsageError, match=r"pip install .*\[encoders\]"):
        phonate.run_study(phonate.read_cohort(voices_table, target="parkinsons"), "auto-large")


@pytest.fixture(scope="module")
def whisper():
    return phonate.fetch_encoder("openai/whisper-tiny")


@pytest.fixture
def bare_computer(tmp_path, monkeypatch):
    """With no encoder on it, and a network that must not be used."""
    monkeypatch.setenv("PHONATE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    for call in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, call, lambda *_, **__: pytest.fail("The network was used."))
    encoder._located.cache_clear()
    yield
    encoder._located.cache_clear()


def untrained(folder, kind, seed=0):
    """A folder with a very small encoder of random weights."""
    import transformers

    transformers.set_seed(seed)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.AutoConfig.for_model(kind, conv_dim=[8] * 7, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return folder


@pytest.mark.slow
@pytest.mark.xdist_group("encoders")
class TestWithTransformers:
    def test_a_full_window_gives_what_the_unchanged_whisper_gives(self, whisper, monkeypatch):
        import torch
        import transformers

        from phonate.features.pretrained import network

        samples = np.resize(vowel(2.0, 16_000).samples, 480_000)
        stock = transformers.WhisperModel.from_pretrained(whisper.folder).encoder
        spectra = transformers.WhisperFeatureExtractor.from_pretrained(whisper.folder)(
            samples, sampling_rate=16_000
        )
        with torch.inference_mode():
            states = stock(
                torch.tensor(np.array(spectra.input_features)), output_hidden_states=True
            ).hidden_states
        monkeypatch.setattr(network, "WINDOW_SAMPLES", len(samples))
        ((means, variances),) = network.Network(whisper).moments(samples[np.newaxis])
        np.testing.assert_allclose(means, np.concatenate(states).mean(axis=1), atol=1e-3)
        np.testing.assert_allclose(variances, np.concatenate(states).var(axis=1), rtol=1e-3)

    def test_values_follow_the_voice_and_not_its_level(self, whisper):
        voice = vowel(3.0, 16_000)
        values = phonate.extract(voice, WHISPER)
        quiet = phonate.extract(voice.with_samples(voice.samples / 4), WHISPER)
        other = phonate.extract(vowel(3.0, 16_000, f0_hz=230), WHISPER)
        assert len(values) == 2 * 5 * 384
        assert (values - quiet).abs().mean() < (values - other).abs().mean() / 100

    def test_batches_across_recordings_give_each_its_own_values(self, whisper, voices_table, monkeypatch):
        paths = [*sorted((voices_table.parent / "audio").iterdir())[:3], voices_table]
        extract = Extract(Recipe.plan(WHISPER, rate=16_000, takes=True))
        jobs = [extract, Inspect(), Altered(ALTERATIONS[0], extract)]
        alone = list(Batch(cache=False).run(paths, jobs, ""))
        monkeypatch.setattr(batching, "has_gpu", lambda: True)
        monkeypatch.setattr(batching, "_RECORDINGS_AT_ONCE", 2)
        together = list(Batch(cache=False).run(paths, jobs, ""))
        assert together[3] == alone[3] and alone[3][0].reason
        for expected, found in zip(np.ravel(alone[:3]), np.ravel(together[:3]), strict=True):
            np.testing.assert_allclose(found.values, expected.values, atol=1e-3)

    def test_nothing_is_fetched_unasked(self, whisper, bare_computer, cli, voices_table, tmp_path):
        study = ("study", voices_table, "--target", "parkinsons", "-o", tmp_path / "out", "--method")
        for method in ("auto-large", "encoder:openai/whisper-base"):
            status, _, message = cli(*study, method)
            assert status == 2 and "phonate encoder openai/whisper-" in message
        assert cli("encoder", shutil.copytree(whisper.folder, tmp_path / "carried"))[0] == 0
        assert Recipe.plan(WHISPER, rate=8000).weights == whisper.checksum

    @pytest.mark.parametrize("kind", ["hubert", "wavlm"])
    def test_other_kinds_of_encoder(self, kind, bare_computer, tmp_path):
        values = phonate.extract(vowel(1.0), f"encoder:{untrained(tmp_path / kind, kind)}")
        assert len(values) == 2 * 3 * 16 and np.isfinite(values).all()

    def test_a_model_finds_its_very_weights_or_says_that_it_needs_them(
        self, bare_computer, voices_table, tmp_path, monkeypatch
    ):
        monkeypatch.setattr(
            "phonate.core.parallel._FEW_ITEMS", 100
        )  # a worker would import transformers again
        monkeypatch.setattr("phonate.workflows.steadiness.MOST_PEOPLE", 4)
        folder = untrained(tmp_path / "Jane Doe" / "mine", "wav2vec2")
        cohort = phonate.read_cohort(voices_table, target="parkinsons").take(np.arange(20))
        study = phonate.run_study(cohort, f"encoder:{folder}", folds=2, repeats=1, jobs=1)
        assert "Jane" not in f"{study.results} {study.model.card}"
        study.model.save(saved := tmp_path / "model.phonate")
        voice = cohort.rows["path"].iloc[0]
        before = study.model.screen(voice).score

        moved = folder.rename(tmp_path / "moved")
        untrained(folder, "wav2vec2", seed=1)
        encoder._located.cache_clear()
        with pytest.raises(phonate.ModelError, match=r"needs the weights of the encoder mine.*differs"):
            phonate.load_model(saved)
        phonate.fetch_encoder(moved)
        assert phonate.load_model(saved).screen(voice).score == before is not None

    def test_a_folder_that_is_no_whole_encoder_is_refused(self, bare_computer, tmp_path):
        from safetensors.numpy import save_file

        with pytest.raises(phonate.UsageError, match=r"must have config\.json"):
            phonate.fetch_encoder(tmp_path)
        folder = untrained(tmp_path / "gutted", "wav2vec2")
        save_file({"other": np.zeros(1)}, folder / "model.safetensors", {"format": "pt"})
        with pytest.raises(phonate.ModelError, match="weights are missing"):
            phonate.extract(vowel(1.0), f"encoder:{folder}")
