import json
import shutil

import numpy as np
import pandas as pd
import pytest

import phonate
from phonate.audio.encode import encode
from phonate.methods.catalogue import CATALOGUE
from tests.cohorts import codes, feature_table


@pytest.fixture(scope="module")
def studied(voices_table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("studied")
    cohort = phonate.read_cohort(voices_table, target="parkinsons")
    phonate.run_study(cohort, "dysphonia-logistic", repeats=1, jobs=1).save(folder)
    return folder


@pytest.fixture
def files(voices_table, tmp_path):
    """A vowel, and silence under a name that a spreadsheet would run."""
    (tmp_path / "=silence.flac").write_bytes(encode(phonate.Audio(np.zeros(32_000), 16_000)))
    return shutil.copy(voices_table.parent / "audio/sim001_1.flac", tmp_path), str(tmp_path / "=silence.flac")


def test_study_writes_what_python_does_and_its_command_repeats_it(voices_table, studied, cli, tmp_path):
    command = json.loads((studied / "results.json").read_text())["settings"]["command"].split()[1:]
    places = {"TABLE": voices_table, "AUDIO": voices_table.parent, "DIR": tmp_path}
    status, out, _ = cli(*(places.get(word, word) for word in command), "--jobs", 1)
    assert (status, "simulated" in out) == (0, True)
    for name in ("results.json", "predictions.csv", "report.html", "model.phonate"):
        assert (tmp_path / name).read_bytes() == (studied / name).read_bytes()
    assert (
        (tmp_path / "predictions.csv").read_text().startswith("method,repeat,fold,person,file,label,score\n")
    )


def test_screen(studied, files, cli):
    status, out, _ = cli("screen", studied / "model.phonate", *files, "--json")
    voice, silence = map(json.loads, out.splitlines())
    assert (status, silence["result"], silence["reason"], silence["score"]) == (
        1,
        "refused",
        "no-voice",
        None,
    )
    assert (voice["file"], voice["score"]) == (
        files[0],
        phonate.load_model(studied / "model.phonate").screen(files[0]).score,
    )
    status, out, _ = cli("screen", studied / "model.phonate", files[0])
    assert status == 0 and all(
        words in out for words in ("not a diagnosis", "simulated", "held-out", "small-sample")
    )


def test_measure(files, cli, tmp_path):
    status, out, _ = cli("measure", *files, "--json")
    voice, silence = map(json.loads, out.splitlines())
    assert (status, voice["result"], silence["reason"]) == (1, "usable", "no-voice")
    assert voice["measures"] == phonate.extract(files[0], "dysphonia").to_dict() | {"max_phonation_s": None}
    status, out, _ = cli("measure", files[0], "--plot", tmp_path / "voice.png")
    assert (status, "Jitter (local)" in out, (tmp_path / "voice.png").read_bytes()[1:4]) == (0, True, b"PNG")


@pytest.mark.parametrize(("suffix", "read"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_features(suffix, read, files, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, _, err = cli("features", ".", "--set", "egemaps", "-o", f"out.{suffix}")
    table, expected = read(f"out.{suffix}"), phonate.extract(files[0], "egemaps")
    assert (status, "16,000 Hz" in err, list(table)) == (0, True, ["file", "problem", *expected.index])
    assert table["file"].tolist() == ["'" * (suffix == "csv") + "=silence.flac", "sim001_1.flac"]
    assert table["problem"][0] == "no-voice" and table.iloc[0, 2:].isna().all()
    np.testing.assert_array_equal(table.iloc[1, 2:].to_numpy(np.float32), expected.to_numpy(np.float32))


def test_exported_features_can_be_studied_as_a_table(voices_table, studied, cli, tmp_path):
    cli("features", voices_table, "--set", "dysphonia", "-o", tmp_path / "features.csv", "--jobs", 1)
    study = phonate.run_study(
        phonate.read_cohort(tmp_path / "features.csv", target="parkinsons"),
        "table-logistic",
        repeats=1,
        jobs=1,
    )
    np.testing.assert_allclose(
        study.predictions["score"], pd.read_csv(studied / "predictions.csv")["score"], atol=1e-4
    )


def test_validate_counts_every_recording_of_one_class(studied, cli, tmp_path):
    table = phonate.simulate(tmp_path, people=8, case_share=0, seconds=2.5, rate=16_000, seed=5, jobs=1)
    (tmp_path / "audio/sim001_1.flac").write_bytes(b"")
    status, out, _ = cli(
        "validate", studied / "model.phonate", table, "--target", "parkinsons", "-o", tmp_path / "out"
    )
    results = json.loads((tmp_path / "out/results.json").read_text())
    answers = list(
        map(phonate.load_model(studied / "model.phonate").screen, sorted((tmp_path / "audio").iterdir()))
    )
    counts = {
        result: sum(answer.result == result for answer in answers) for result in results["counts"]["controls"]
    }
    assert (status, results["counts"]["controls"], counts["refused"], "inconclusive" in out) == (
        0,
        counts,
        1,
        True,
    )
    figures = results["methods"]["dysphonia-logistic"]
    assert figures["auc"]["value"] is None
    assert figures["specificity"]["value"] == pytest.approx(
        counts["not-flagged"] / (counts["not-flagged"] + counts["flagged"])
    )
    scores = pd.read_csv(tmp_path / "out/predictions.csv")["score"]
    assert scores.tolist() == pytest.approx([answer.score for answer in answers if answer.score is not None])


def test_a_validation_knows_the_training_cohort_and_spares_the_studys_folder(studied, voices_table, tmp_path):
    model = phonate.load_model(studied / "model.phonate")
    with pytest.raises(phonate.UsageError, match="learnt from all"):
        phonate.validate(model, phonate.read_cohort(voices_table, target="parkinsons"), jobs=1)
    table = phonate.simulate(tmp_path, people=12, effect=2.5, seconds=2.5, rate=16_000, seed=1, jobs=1)
    other = phonate.validate(model, phonate.read_cohort(table, target="parkinsons"), jobs=1)
    assert not codes(other) & {"training-overlap", "overlap-not-checked"}
    with pytest.raises(phonate.UsageError, match="holds a study's model"):
        other.save(studied)


def test_validate_finds_a_table_models_columns_by_name(cli, tmp_path):
    feature_table(100, effect=2).to_csv(tmp_path / "first.csv", index=False)
    feature_table(200, effect=2, seed=1).iloc[:, ::-1].rename(columns=str.upper).to_csv(
        tmp_path / "second.csv", index=False
    )
    cli(
        "study",
        tmp_path / "first.csv",
        "--target",
        "label",
        "--method",
        "table-logistic",
        "--jobs",
        1,
        "-o",
        tmp_path,
    )
    status, _, _ = cli(
        "validate",
        tmp_path / "model.phonate",
        tmp_path / "second.csv",
        "--target",
        "label",
        "-o",
        tmp_path / "new",
    )
    auc = json.loads((tmp_path / "new/results.json").read_text())["methods"]["table-logistic"]["auc"]
    assert status == 0 and auc["low"] < 0.9 < auc["high"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("measure absent.wav", "does not exist"),
        ("screen TABLE VOICE", "not a phonate model"),
        ("features VOICE --set gemap -o out.csv", "Choose from: mfcc"),
        ("features VOICE --set gemaps -o out.txt", ".csv or .parquet"),
        ("features VOICE --set gemaps --trim all -o out.csv", "ends, sohn, none"),
        ("features SILENCE --set gemaps -o out.csv", "1 no-voice"),
        ("features TABLE --set gemaps -o TABLE", "overwritten"),
        ("study TABLE --target parkinsons --folds 1 -o out", "--folds must be from 2"),
        ("study TABLE --target parkinsons --sensitivity 90 -o out", "--sensitivity must be from 0.01"),
        ("study TABLE --target parkinsons --ignore severity --method severity -o out", "--severity"),
        ("study TABLE --target parkinsons --where sex -o out", "COL=VALUE"),
        ("study TABLE --target parkinsons -o VOICE", "not a folder"),
        ("dataset mpower -o out", "Choose from: uams"),
    ],
)
def test_an_unusable_call_exits_with_2_and_writes_nothing(
    arguments, cause, voices_table, files, cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    places = {"TABLE": voices_table, "VOICE": files[0], "SILENCE": files[1]}
    status, out, err = cli(*(places.get(word, word) for word in arguments.split()))
    assert (status, out, len(list(tmp_path.iterdir()))) == (2, "", 2)
    assert cause in err


def test_methods_lists_the_catalogue(cli):
    assert {line.split()[0] for line in cli("methods")[1].splitlines() if line} >= {
        *CATALOGUE,
        "egemaps",
        "+severity",
    }


@pytest.mark.slow
def test_demo(cli, tmp_path):
    status, out, _ = cli("demo", "-o", tmp_path)
    results = json.loads((tmp_path / "results.json").read_text())
    assert (status, out.count("simulated") >= 3, results["methods"]["auto"]["auc"]["low"] > 0.6) == (
        0,
        True,
        True,
    )
