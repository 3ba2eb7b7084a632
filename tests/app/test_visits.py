"""A model of several tasks on the server and on the phone."""

import pandas as pd
import pytest
from fastapi.testclient import TestClient

import phonate
from phonate.app.server import create_app
from tests.app.driving import Visit, served, wav

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def visit_model(visit_study):
    return visit_study[1].model


@pytest.fixture(scope="module")
def takes(visit_study):
    """One case's recordings, by task."""
    folder = visit_study[0]
    rows = pd.read_csv(folder / "cohort.csv").query("parkinsons == 1").iloc[:3]
    return {row.task.lower(): wav(phonate.load_audio(folder / row.file)) for row in rows.itertuples()}


def test_the_server_takes_a_visit(visit_model, takes):
    with TestClient(create_app(visit_model), base_url="http://localhost") as client:
        answer = client.post("/api/screen", files=takes).json()
        assert answer["score"] == visit_model.screen_visit(takes).score
        assert [take["reason"] for take in answer["takes"]] == [None] * 3
        report = client.post("/api/report", files={"syllables": takes["syllables"]}).json()
        assert (report["measurement"], report["advice"]["notes"][0]["name"]) == (None, "fewer-tasks")
        for files in ({"audio": takes["vowel"]}, {"song": takes["vowel"]}):
            refused = client.post("/api/screen", files=files)
            assert (refused.status_code, refused.json()["reason"]) == (422, "task")
        measured = client.post("/api/measure", files={"audio": takes["rainbow"]}, data={"task": "speech"})
        assert measured.json()["measures"]["syllable_count"] > 5


@pytest.mark.parametrize("scorer", ["phone", "server"])
def test_the_page_guides_each_task_and_gives_pythons_answer(scorer, browser, visit_study, takes, request):
    folder, study = visit_study
    if scorer == "phone":
        check_visit(Visit(browser, request.getfixturevalue("publish")(study.model)), study.model, takes)
    else:
        with served(folder / "out" / "model.phonate") as server:
            check_visit(Visit(browser, server.link), study.model, takes)


def check_visit(visit, model, takes):
    assert visit.reaches("welcome") == "A few short voice tasks"
    visit.press("I agree")
    visit.choose(takes["syllables"])
    assert visit.reaches("problem").startswith("That sounded like")
    visit.choose(takes["vowel"])
    visit.hears("Say “pa-ta-ka”")
    visit.press("Skip this task")
    visit.hears("Speak now")
    visit.choose(takes["rainbow"])
    assert visit.reaches("result", "problem") == "Flagged"
    assert "Some tasks were left out" in visit.text
    score = visit.page.evaluate("JSON.parse(Object.values(sessionStorage)[0]).screening.score")
    expected = model.screen_visit({task: takes[task] for task in ("vowel", "rainbow")})
    assert score == pytest.approx(expected.score, abs=0.005)
    assert visit.errors == []
