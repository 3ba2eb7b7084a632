import hashlib
import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest

import phonate
from phonate.audio.encode import encode
from phonate.audio.surroundings import in_room
from phonate.methods.timbre_range import fit_timbre_range
from phonate.simulation.voices import draw_person, record
from tests.additions import joined, word
from tests.mutation import mutated
from tests.voices import vowel


@pytest.fixture(scope="module")
def model_file(voices_table, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.phonate"
    cohort = phonate.read_cohort(voices_table, target="parkinsons")
    phonate.run_study(cohort, "dysphonia-logistic", repeats=1, jobs=1).model.save(path)
    return path


def new_voices(count, *, parkinsons=False, vowel="a", rate=48_000):
    random = np.random.default_rng(7)
    people = [draw_person(random, parkinsons=parkinsons, effect=2.5, confounding=0) for _ in range(count)]
    return [record(person, random, seconds=2.5, rate=rate, vowel=vowel) for person in people]


def rewritten(source, target, *, card=None, graph=None):
    with zipfile.ZipFile(source) as archive:
        fields, graph = json.loads(archive.read("card.json")), graph or archive.read("classifier.onnx")
    fields["graph_sha256"] = hashlib.sha256(graph).hexdigest()
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("card.json", json.dumps(card(fields) if card else fields))
        archive.writestr("classifier.onnx", graph)
    return target


def test_new_voices_get_the_right_flag_and_the_models_caveats(model_file):
    model = phonate.load_model(model_file)
    for parkinsons, expected in ((True, "flagged"), (False, "not-flagged")):
        answers = [model.screen(voice) for voice in new_voices(10, parkinsons=parkinsons)]
        assert sum(answer.result == expected for answer in answers) >= 7
    assert all("simulated" in answer.message and answer.validated["auc"]["value"] > 0.8 for answer in answers)


@pytest.mark.parametrize("vowel", ["i", "u"])
def test_another_vowel_is_inconclusive(model_file, vowel):
    answers = map(phonate.load_model(model_file).screen, new_voices(6, vowel=vowel))
    assert {(answer.result, answer.score) for answer in answers} == {("inconclusive", None)}


@pytest.mark.parametrize("trim", [None, "none"])
@pytest.mark.slow
def test_a_model_of_frames_answers_for_a_voice_that_starts_late(trim, voices_table):
    cohort = phonate.read_cohort(voices_table, target="parkinsons")
    model = phonate.run_study(cohort, "mfcc-logistic", trim=trim, folds=2, repeats=1, jobs=1).model
    for voice in new_voices(2):
        padded = [voice.with_samples(np.pad(voice.samples, ends)) for ends in ((48_000, 0), (0, 96_000))]
        assert [model.screen(audio).score for audio in padded] == pytest.approx(
            [model.screen(voice).score] * 2, abs=0.1
        )


@pytest.mark.parametrize("stored", ["auto", "mfcc-l1-svm"])
def test_a_model_of_format_1_gains_the_take_finder_and_the_check_for_echo(stored):
    folder = Path(__file__).parents[1] / "fixtures" / "format-1"
    model, voice = (
        phonate.load_model(folder / f"{stored}.phonate"),
        phonate.load_audio(folder / "voice1.flac"),
    )
    clean, worded = model.screen(voice), model.screen(joined(voice, 1, voice.samples, 1, word(voice)))
    assert worded.score == pytest.approx(clean.score, abs=0.02)
    assert "words" in worded.notes[0]
    far = in_room(vowel(4, f0_hz=190, drift_st=0.2), np.random.default_rng(0), rt60_s=0.6, direct_db=-5)
    assert (model.screen(far).reason, "closer" in model.screen(far).message) == ("echo", True)


def test_the_default_model_screens_without_numba(voices_table, tmp_path):
    cohort = phonate.read_cohort(voices_table, target="parkinsons")
    phonate.run_study(cohort, folds=2, repeats=1, jobs=1).model.save(tmp_path / "auto.phonate")
    arguments = [
        "screen",
        tmp_path / "auto.phonate",
        voices_table.parent / "audio" / "sim004_1.flac",
        "--json",
    ]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "phonate", *arguments], capture_output=True, text=True
    )
    assert 0 < json.loads(done.stdout)["score"] < 1
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"onnxruntime", "numba", "scipy", "pandas", "ndonnx", "typer"} == {"onnxruntime"}


def test_about_two_in_a_hundred_new_people_are_unfamiliar():
    random = np.random.default_rng(0)
    mixing = random.normal(size=(8, 8))
    fresh = random.standard_t(6, (5000, 8)) @ mixing
    limits = [fit_timbre_range(random.standard_t(6, (100, 8)) @ mixing, np.arange(100), 0) for _ in range(40)]
    assert np.mean([one.distance(fresh) > one.limit for one in limits]) == pytest.approx(0.02, abs=0.008)


def test_unusable_audio_is_refused_and_never_scored(model_file):
    model, (voice,) = phonate.load_model(model_file), new_voices(1)
    noise = phonate.Audio(np.random.default_rng(0).normal(0, 0.1, 48_000), 16_000)
    answers = [
        model.screen(b"text"),
        model.screen(noise),
        model.screen(voice.resampled(8000).resampled(48_000)),
        model.screen(voice, room=noise),
    ]
    assert [answer.reason for answer in answers] == ["not-audio", "no-voice", "narrow-band", "noisy"]
    assert {(answer.result, answer.score) for answer in answers} == {("refused", None)}


def test_scoring_imports_no_training_library(model_file, tmp_path):
    (tmp_path / "new.flac").write_bytes(encode(new_voices(1)[0]))
    program = (
        "import phonate, sys; print(phonate.load_model(sys.argv[1]).screen(sys.argv[2]).score);"
        "print({'sklearn', 'torch', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    score, imported = subprocess.check_output(
        [sys.executable, "-c", program, model_file, tmp_path / "new.flac"], text=True
    ).split()
    assert (float(score), imported) == (
        phonate.load_model(model_file).screen(tmp_path / "new.flac").score,
        "set()",
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda card: card | {"format": 99}, "format 99.*Upgrade"),
        (lambda card: card | {"recipes": [card["recipes"][0] | {"version": 9}]}, "version 9 of dysphonia"),
        (lambda card: card | {"recipes": [card["recipes"][0] | {"features": "os.system"}]}, "newer phonate"),
        (
            lambda card: card | {"recipes": [card["recipes"][0] | {"features": "gemaps", "version": 1}]},
            "does not fit its card",
        ),
        (lambda card: card | {"calibration": card["calibration"] | {"slope": float("nan")}}, "damaged"),
        (lambda card: card | {"hearing": 3}, "damaged"),
        (lambda card: card | {"summary": " " * (17 << 20)}, "unpacks to over 16 MB"),
        (lambda card: [card], "damaged"),
    ],
)
def test_a_card_that_is_newer_or_wrong(change, cause, model_file, tmp_path):
    with pytest.raises(phonate.ModelError, match=cause):
        phonate.load_model(rewritten(model_file, tmp_path / "changed", card=change))


def test_a_pickle_runs_no_code(model_file, tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "pickled").write_bytes(pickle.dumps(Touch()))
    for path in (
        tmp_path / "pickled",
        rewritten(model_file, tmp_path / "inside", graph=pickle.dumps(Touch())),
    ):
        with pytest.raises(phonate.ModelError):
            phonate.load_model(path)
    assert not (tmp_path / "ran").exists()


def test_a_graph_cannot_read_other_files(model_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graph = onnx.load_from_string(phonate.load_model(model_file).graph)
    onnx.save(graph, "graph", save_as_external_data=True, location="weights", size_threshold=100)
    with pytest.raises(phonate.ModelError):
        phonate.load_model(
            rewritten(model_file, tmp_path / "external", graph=(tmp_path / "graph").read_bytes())
        )


def test_a_mutated_file_is_refused_or_is_the_same_model(model_file, tmp_path):
    random, original, refusals = np.random.default_rng(0), phonate.load_model(model_file), 0
    for _ in range(400):
        (tmp_path / "mutated").write_bytes(mutated(model_file.read_bytes(), random))
        try:
            model = phonate.load_model(tmp_path / "mutated")
        except phonate.ModelError:
            refusals += 1
        else:
            assert (model.card, model.graph) == (original.card, original.graph)
    assert refusals > 300
