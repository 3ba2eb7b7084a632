"""One run names all that a call lacks, and the command that it prints works."""

import shlex

import pytest

from phonate.cli import wording
from tests.cohorts import feature_table

QUICK = ["--method", "table-logistic", "--repeats", "1", "--folds", "2", "--jobs", "1"]


def suggested(messages):
    program, *words = shlex.split(messages.splitlines()[-1])
    assert program == "phonate"
    return words


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = feature_table(20, 2, recordings=2, effect=1)
    rows.insert(0, "Sample ID", rows.pop("person") + ["_1", "_2"] * 20)
    rows["Group"] = rows.pop("label").map({1: "Parkinson's", 0: "healthy"})
    rows["dose"] = [0, 100, 250, 400] * 10
    rows.loc[3, "mfcc1"] = -999
    rows.rename(columns={"mfcc1": "jitter $d"}).to_csv("my table.csv", index=False)
    return "my table.csv"


def test_everything_is_named_at_once_and_the_command_runs(table, cli, tmp_path):
    status, out, err = cli("study", table, *QUICK)
    assert (status, out, "'Group' (healthy, Parkinson's)" in err) == (2, "", True)
    assert suggested(err)[2 + len(QUICK) :] == [
        *(
            "-o",
            "my table-results",
            "--target",
            "Group",
            "--person",
            "Sample ID",
            "--positive",
            "Parkinson's",
        ),
        *("--person-pattern", "(.*)_", "--predictors", "mfcc0:jitter $d", "--missing", "jitter $d=-999"),
    ]
    status, out, _ = cli(*suggested(err))
    assert (status, "20 people, 40 recordings" in out) == (0, True)
    assert "2 predictors: jitter $d and mfcc0. Not used: dose." in out
    assert "--missing" in (tmp_path / "my table-results/results.json").read_text()


def test_wrong_options_are_replaced(table, cli):
    _, _, err = cli(
        "study", table, "--target=Gruop", "--positive", "PD", "--person", "sampel id", "-o", "out", *QUICK
    )
    assert not {"--target=Gruop", "PD", "sampel id"} & set(suggested(err))
    assert cli(*suggested(err))[0] == 0


def test_a_label_is_not_guessed_without_grounds(cli, tmp_path):
    feature_table(20).replace({"label": {0: "A", 1: "B"}}).to_csv(tmp_path / "t.csv", index=False)
    _, _, err = cli("study", tmp_path / "t.csv", "--target", "label", "-o", tmp_path / "out")
    assert ("Fill in LABEL" in err, suggested(err)[-2:]) == (True, ["--positive", "LABEL"])


def test_uams_as_a_newcomer_types_it(data, cli, tmp_path):
    _, _, err = cli("study", data / "uams/Demographics_age_sex.csv", "--target", "Label", "-o", tmp_path)
    assert suggested(err)[-6:] == ["--person", "Sample ID", "--positive", "PwPD", "--file", "Sample ID"]


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\data\a.csv", r"C:\data\a.csv"),
        ("(.*)_", '"(.*)_"'),
        ("a&b", '"a&b"'),
        ("my dir\\", '"my dir\\\\"'),
    ],
)
def test_quoting_for_windows(word, quoted):
    assert wording._windows_quoted(word) == quoted
