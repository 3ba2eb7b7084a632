"""Studies, validations and screening of visits that have several tasks."""

import json

import numpy as np
import pandas as pd
import pytest

import phonate
from phonate.features.task_names import kind_named

QUICK = {"folds": 3, "repeats": 1, "jobs": 1}


def table(path, people=60, visits=1, seed=0, separations=(1.5, 1.5, 0)):
    random = np.random.default_rng(seed)
    rows = [
        {"person": f"s{seed}p{person}", "parkinsons": person % 2, "visit": visit, "Task": task}
        | dict(zip(["mfcc0", "mfcc1"], random.normal([separation * (person % 2), 0]), strict=True))
        for person in range(people)
        for visit in range(visits)
        for task, separation in zip(["A", "I", "U"], separations, strict=False)
        if task == "A" or person > 5
    ]
    pd.DataFrame(rows).to_csv(path, index=False)
    return path


def study_of(path, methods="table-logistic", **options):
    return phonate.run_study(phonate.read_cohort(path, target="parkinsons"), methods, **QUICK | options)


def test_a_visit_gets_one_answer_and_each_task_its_worth(tmp_path):
    study = study_of(table(tmp_path / "a.csv", visits=2))
    results = study.record
    assert len(study.predictions) == len(study.predictions.groupby(["person", "visit"])) == 120
    assert results.recordings == results.flow.rows == 2 * (60 + 2 * 54)
    assert results.tasks["i"].visits == {"cases": 54, "controls": 54}
    assert results.tasks["u"].alone.low < 0.5 < results.tasks["i"].alone.low
    assert abs(results.tasks["u"].adds.value) < 0.01 < 0.03 < results.tasks["i"].adds.value
    assert "What each task adds" in study.save(tmp_path / "out").read_text()

    model = phonate.load_model(tmp_path / "out" / "model.phonate")
    other = phonate.read_cohort(table(tmp_path / "b.csv", seed=1), target="parkinsons")
    validation = phonate.validate(model, other, jobs=1)
    assert len(validation.predictions) == 60
    assert validation.record.methods["table-logistic"]["auc"].value > 0.85


@pytest.mark.parametrize(("outcome", "label"), [("score", "level"), ("groups", "diagnosis")])
def test_a_score_and_groups_are_fused_too(tmp_path, outcome, label):
    def cohort(seed):
        rows = pd.read_csv(table(tmp_path / "a.csv", people=150, seed=seed, separations=(0, 0, 0))).drop(
            columns="parkinsons"
        )
        person = rows["person"].str[3:].astype(int)
        rows["mfcc0"] += 1.5 * (person % 3) * (rows["Task"] != "U")
        rows[label] = (
            10 * (person % 3) + person / 60
            if outcome == "score"
            else (person % 3).map(dict(enumerate("xyz")))
        )
        rows.to_csv(tmp_path / "a.csv", index=False)
        return phonate.read_cohort(tmp_path / "a.csv", target=label, outcome=outcome)

    study = phonate.run_study(cohort(0), "table-logistic", **QUICK)
    tasks = study.record.tasks
    assert abs(tasks["u"].adds.value) < 0.01 < tasks["i"].adds.value
    assert len(phonate.validate(study.model, cohort(1), jobs=1).predictions) == 150


def test_one_task_gives_the_numbers_of_none(tmp_path):
    named = table(tmp_path / "a.csv", visits=2, separations=[1])
    pd.read_csv(named).drop(columns=["Task", "visit"]).to_csv(tmp_path / "b.csv", index=False)
    first, second = study_of(named), study_of(tmp_path / "b.csv")
    assert sorted(first.predictions["score"]) == pytest.approx(sorted(second.predictions["score"]), abs=1e-4)
    assert not first.record.tasks


def test_visits_are_drawn_whole(tmp_path):
    study = study_of(table(tmp_path / "a.csv", visits=3), per_person=1)
    assert (len(study.predictions), study.record.recordings) == (60, 60 + 2 * 54)


def test_a_task_of_one_class_and_a_row_without_a_task_are_left_out(tmp_path):
    rows = pd.read_csv(table(tmp_path / "a.csv")).query("Task != 'U' or parkinsons == 1")
    rows.loc[rows.index[-2], "Task"] = ""
    rows.to_csv(tmp_path / "a.csv", index=False)
    results = study_of(tmp_path / "a.csv").record
    assert list(results.tasks) == ["a", "i"]
    assert pd.Series([one.reason for one in results.excluded]).value_counts().to_dict() == {
        "rare-task": 27,
        "missing-task": 1,
    }


def test_a_visit_with_two_labels_stops_the_study(tmp_path):
    rows = pd.read_csv(table(tmp_path / "a.csv"))
    rows.loc[rows.index[-1], "parkinsons"] = 0
    rows.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(phonate.UsageError, match="s0p59"):
        study_of(tmp_path / "a.csv")


def test_usual_names_of_tasks_are_known():
    names = {
        "vowel": ["A", "/i/", "aaah", "vowel_u", "sustained phonation"],
        "syllables": ["DDK1", "pa-ta-ka", "pataka", "papapa", "puh tuh kuh"],
        "speech": ["read text", "Monologue", "reading a passage"],
        None: ["task a", "2", "rainbow"],
    }
    assert {kind: {kind_named(name) for name in own} for kind, own in names.items()} == {
        kind: {kind} for kind in names
    }


@pytest.mark.slow
def test_recordings_of_three_tasks_from_the_study_to_the_screen(visit_study, cli):
    folder, study = visit_study
    assert {name: one.kind for name, one in study.record.tasks.items()} == {
        "rainbow": "speech",
        "syllables": "syllables",
        "vowel": "vowel",
    }
    assert study.record.methods["auto"]["auc"].value > 0.85
    assert study.record.audit.steadiness.scored == 18

    path = folder / "out" / "model.phonate"
    model = phonate.load_model(path)
    rows = pd.read_csv(folder / "cohort.csv")
    for case in (0, 1):
        own = rows[rows["parkinsons"] == case].iloc[:3]
        visit = {row.task: folder / row.file for row in own.itertuples()}
        whole = model.screen_visit(visit)
        assert whole.result == ("flagged" if case else "not-flagged")
    takes = [f"--take={task}={file}" for task, file in visit.items()]
    assert json.loads(cli("screen", path, *takes, "--json")[1])["score"] == whole.score

    swapped = model.screen_visit(visit | {"syllables": visit["vowel"]})
    assert swapped.score == model.screen_visit({"vowel": visit["vowel"], "speech": visit["Rainbow"]}).score
    assert [take.reason for take in swapped.takes] == [None, "wrong-task", None]
    assert "lacks syllables" in swapped.notes[0]
    assert model.screen_visit({"syllables": visit["vowel"]}).result == "refused"
    status, _, error = cli("screen", path, visit["vowel"])
    assert (status, "--take" in error) == (2, True)

    model.folder = None
    validation = phonate.validate(
        model, phonate.read_cohort(folder / "cohort.csv", target="parkinsons"), jobs=1
    )
    scores = validation.predictions.set_index("person")["score"]
    assert len(scores) == 18
    assert scores[own["person"].iloc[0]] == pytest.approx(whole.score)
