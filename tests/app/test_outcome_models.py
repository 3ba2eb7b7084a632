"""Models of a score and of groups, from simulated voices to `screen`, the server and the phone."""

import json

import pytest
from fastapi.testclient import TestClient

import phonate
from phonate.app.server import create_app
from tests.app.driving import Visit, wav

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("outcomes")]

TARGETS = {"score": "severity", "groups": "diagnosis"}


@pytest.fixture(scope="module", params=TARGETS)
def studied(request, tmp_path_factory):
    """The study, and a recording that its model answers."""
    folder = tmp_path_factory.mktemp(request.param)
    table = phonate.simulate(
        folder, outcome=request.param, people=36, effect=3, seconds=2.5, rate=16_000, jobs=1
    )
    study = phonate.run_study(
        phonate.read_cohort(table, target=TARGETS[request.param]), folds=2, repeats=1, jobs=1
    )
    study.save(folder / "out")
    return study, next(path for path in sorted(folder.rglob("*.flac")) if study.model.screen(path).answered)


def test_the_planted_outcome_is_heard_and_tried_in_other_rooms(studied):
    results = studied[0].record
    figures = results.methods["auto"]
    assert figures["spearman"].value > 0.6 if results.outcome == "score" else figures["auc"].value > 0.8
    assert any(one.compared for one in results.audit.steadiness.responses)


def test_screen_and_the_server_give_the_same_answer(studied, cli):
    study, path = studied
    status, printed, _ = cli("screen", path.parents[1] / "out/model.phonate", path, "--json", "--jobs", 1)
    answer = json.loads(printed)
    with TestClient(create_app(study.model), "http://localhost") as client:
        assert client.post("/api/screen", files={"audio": (str(path), path.read_bytes())}).json() == answer
        assert "Estimation" in client.get(client.app.openapi_url).text
    assert status == 0
    if study.record.outcome == "score":
        assert answer["result"] == "estimated" and answer["low"] < answer["estimate"] < answer["high"]
    else:
        assert answer["result"] == "classified" and sum(answer["chances"].values()) == pytest.approx(1)
    assert "On held-out people" in cli("screen", path.parents[1] / "out/model.phonate", path, "--jobs", 1)[1]


def test_the_phone_gives_pythons_answer_in_careful_words(studied, browser, publish, violations):
    study, path = studied
    audio, visit = phonate.load_audio(path), Visit(browser, publish(study.model))
    answer = study.model.screen(audio)
    visit.press("I agree")
    heading = visit.upload(wav(audio))
    if study.record.outcome == "score":
        form = f".{study.model.card.calibration.decimals}f"
        assert heading == f"Between {answer.low:{form}} and {answer.high:{form}}"
        assert f"best guess is {answer.estimate:{form}}" in visit.text
    else:
        assert heading == f"Most like “{answer.group}”"
    assert "This is not a diagnosis" in visit.text and "undefined" not in visit.text
    assert (visit.errors, violations(visit)) == ([], [])
