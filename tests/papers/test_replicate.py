import json
import shlex
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import phonate
from phonate.core.outputs import RECORD
from phonate.methods.catalogue import SINGH_XU


@pytest.fixture(scope="module")
def moods(voices_table, tmp_path_factory):
    """The columns of an mPower import. Person 0 has a broken second file, and 1 to 4 have a good one."""
    rows = pd.read_csv(voices_table)[["person", "file", "age", "sex", "simulated"]]
    for column in ("person", "age", "sex"):
        rows.loc[36:, column] = rows[column][1:5].to_numpy()
    random = np.random.default_rng(0)
    frequency = np.resize([0, 1, 0, 2], len(rows))
    moodless = 4 * frequency + random.integers(0, 8, len(rows))
    rows = rows.assign(
        file=[str(voices_table.parent / file) for file in rows["file"]],
        parkinsons=["yes"] * 33 + ["no", "no", ""] + ["yes"] * 4,
        depressed=(frequency > 0).astype(int),
        mood_frequency=frequency,
        severity=moodless + frequency,
        severity_no_mood=moodless,
    )
    folder = tmp_path_factory.mktemp("moods")
    broken = [folder / f"broken{number}.wav" for number in range(6)]
    for file in broken:
        file.write_bytes(file.name.encode())
    pd.concat([rows, *(rows[:1].assign(file=file) for file in broken)]).to_csv(
        folder / "cohort.csv", index=False
    )
    return folder / "cohort.csv"


def shareable_results(folder, figures):
    """What was written: these figures, a report that names nobody, and no model."""
    assert {path.name for path in folder.iterdir()} == {"report.html", "results.json", "figures", RECORD}
    assert {path.stem for path in (folder / "figures").iterdir()} == figures
    for path in [folder / "report.html", *(folder / "figures").iterdir()]:
        text = path.read_text()
        assert "simulated voices" in text
        assert not any(name in text for name in ("sim0", ".flac", "broken", str(folder.parent)))
        if path.suffix == ".svg":
            ElementTree.fromstring(text)
    return json.loads((folder / "results.json").read_text())


def test_singh_xu_gives_the_papers_tables_and_figure(voices_table, cli, tmp_path):
    status, out, _ = cli(
        "replicate", "singh-xu", voices_table, "--method", "mfcc-l1-svm", "-o", tmp_path, "--jobs", 1
    )
    assert status == 0
    results = shareable_results(tmp_path, {"c-gamma-paper", "c-gamma-leak-free"})
    tables, methods = results["tables"], results["methods"]
    assert [len(tables[name]) for name in ("frames", "selection", "methods")] == [9, 5, 1]
    assert len(methods) == 9 + 5 - 1  # the main setting is in all three tables
    kept = [methods[row["method"]]["paper"]["fits"][0]["features_kept"] for row in tables["selection"]]
    assert kept == sorted(kept)
    assert len({json.dumps(methods[row["method"]]) for row in tables["frames"]}) == 9
    main, sweep = methods["mfcc-l1-svm"]["paper"], results["sweep"]
    cell = sweep["paper"]["auc"][sweep["C"].index(15)][sweep["gamma"].index(main["fits"][0]["gamma"])]
    assert cell == main["auc"]["value"]
    assert "not that the authors made it" in out
    assert all(cost["cpu_s"] > 0 and cost["peak_mb"] > 0 for cost in results["costs"].values())


@pytest.mark.slow
def test_ozkanca_follows_the_papers_protocol_and_python_gives_the_same(moods, cli, tmp_path):
    status, out, _ = cli("replicate", "ozkanca", moods, "--method", "gemaps-svm", "-o", tmp_path, "--jobs", 1)
    assert status == 0
    results = shareable_results(tmp_path, {"severity-by-class", "severity-by-mood"})
    assert (results["people"], results["recordings"], results["diagnosed_only"]) == (33, 33, True)
    gone = {one["file"] for one in results["excluded"]}
    rows = pd.read_csv(moods).loc[lambda table: ~table["file"].isin(gone)]
    assert (rows["person"].nunique(), len(rows), set(rows["parkinsons"])) == (33, 33, {"yes"})

    scores = results["severity"]["scores"]
    assert list(scores) == ["severity", "severity_no_mood"]
    for name, found in scores.items():
        assert found["correlation"]["value"] == pytest.approx(rows[name].corr(rows["depressed"]))
        assert found["frequency_correlation"]["value"] == pytest.approx(
            rows[name].corr(rows["mood_frequency"])
        )
        assert found["cases"] == pytest.approx(rows.query("depressed == 1")[name].mean())
    assert sum(results["severity"]["histogram"]["cases"]) == rows["depressed"].sum()
    people = {row["group"]: row["training"] + row["test"] for row in results["distribution"]}
    assert people["sometimes"] == (rows["mood_frequency"] == 2).sum()
    methods = results["methods"]
    for name, gains in results["gains"].items():
        for protocol, gain in gains.items():
            for metric, estimate in gain.items():
                ours, alone = (methods[one][protocol][metric]["value"] for one in (name, "severity"))
                assert estimate["value"] == pytest.approx(ours - alone)
    assert list(results["gains"]) == ["gemaps-svm+severity", "gemaps-svm+severity-feature"]
    assert "Severity less depressed mood alone" in out

    cohort = phonate.read_cohort(moods, target="depressed", extra=phonate.OZKANCA_COLUMNS)
    again = phonate.replicate_ozkanca(cohort, "gemaps-svm", jobs=1).results
    assert again | {"costs": None} == results | {"costs": None}


def test_severity_alone_runs_and_its_command_repeats_it(moods, cli, tmp_path):
    options = ["--method", "severity", "--ignore", "parkinsons", "--seed", 3, "--jobs", 1]
    assert cli("replicate", "ozkanca", moods, *options, "-o", tmp_path / "first")[0] == 0
    first = json.loads((tmp_path / "first/results.json").read_text())
    assert (first["people"], first["diagnosed_only"]) == (36, False)
    places = {"TABLE": moods, "AUDIO": moods.parent, "DIR": tmp_path / "again"}
    cli(*(places.get(word, word) for word in shlex.split(first["settings"]["command"])[1:]), "--jobs", 1)
    assert json.loads((tmp_path / "again/results.json").read_text())["methods"] == first["methods"]


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["singh-xu", "--method", "gemaps-svm"], "Choose from: mfcc, mfcc-l1-svm"),
        (["singh-xu", "--target", "diagnosis"], "--target"),
        (["singh-xu", "--where", "parkinsons=1"], "only one class"),
        (["ozkanca", "--ignore", "severity"], "--severity"),
        (["ozkanca", "--seed", "-1"], "--seed"),
    ],
)
def test_unusable_calls_name_the_remedy(words, remedy, voices_table, cli, tmp_path):
    status, _, error = cli("replicate", *words, voices_table, "-o", tmp_path / "out")
    assert (status, remedy in error, (tmp_path / "out").exists()) == (2, True, False)


def test_a_studys_folder_is_left_alone(voices_table, cli, tmp_path):
    (tmp_path / "model.phonate").touch()
    status, _, error = cli("replicate", "singh-xu", voices_table, "-o", tmp_path)
    assert (status, "Choose another" in error) == (2, True)


@pytest.fixture
def few(voices_table):
    rows = pd.read_csv(voices_table).groupby("parkinsons").head(6)
    return phonate.read_cohort(rows, target="parkinsons", audio=voices_table.parent)


@pytest.mark.slow
def test_without_torch_the_other_nine_run_and_the_report_says_how_to_get_the_rest(few, monkeypatch, tmp_path):
    monkeypatch.setattr("phonate.methods.method.find_spec", lambda name: None)
    done = phonate.replicate_singh_xu(few, jobs=1)
    names = {method.name for method in SINGH_XU}
    assert names - set(done.results["methods"]) == {one.name for one in SINGH_XU if one.needs_torch}
    assert {row["method"] for row in done.results["tables"]["methods"]} == names
    assert "pip install" in done.save(tmp_path).read_text()
    with pytest.raises(phonate.UsageError, match="pip install"):
        phonate.replicate_singh_xu(few, "waveform-image-cnn")


@pytest.mark.slow
def test_one_autoencoder_a_split_serves_both_svms(few, monkeypatch):
    from phonate.methods.classifiers.networks import AutoencoderCode

    fitted, fit = [], AutoencoderCode.fit
    monkeypatch.setattr(
        AutoencoderCode, "fit", lambda self, X, y: fitted.append(len(X)) or fit(self.set_params(steps=5), X)
    )
    names = [method.name for method in SINGH_XU if "autoencoder" in method.name]
    assert list(phonate.replicate_singh_xu(few, names, jobs=1).results["methods"]) == names
    assert len(fitted) == 1 + 5
    assert max(fitted) < len(few.rows)


@pytest.mark.slow
def test_the_top_features_are_avec_features_and_workers_change_nothing(moods):
    cohort = phonate.read_cohort(moods, target="depressed")
    one, two = (phonate.replicate_ozkanca(cohort, "avec2013-mrmr-svm", jobs=jobs).results for jobs in (1, 2))
    assert one | {"costs": None} == two | {"costs": None}
    names = phonate.extract(cohort.rows["path"].iloc[-1], "avec2013").index
    assert len({row["feature"] for row in one["top_features"]} & set(names)) == 10
