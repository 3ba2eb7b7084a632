"""A model of several tasks on the server and on the phone."""

import pandas as pd
import pytest
from fastapi.testclient import TestClient

import phonate
from phonate.app.server import create_app
from tests.app.driving import Visit, served, wav

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("visits")]
PASSAGES = {"Rainbow": "The **sun** rose = the {day} began."}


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
    with TestClient(create_app(visit_model, passages=PASSAGES), base_url="http://localhost") as client:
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


def test_the_app_never_guesses_what_a_speech_task_asked(visit_study, cli, tmp_path):
    model_file = visit_study[0] / "out" / "model.phonate"
    for options, named in [
        ((), '--passage "rainbow=TEXT"'),
        (("--passage", "vowel=aaah"), "'vowel' is none"),
    ]:
        status, _, said = cli("export", model_file, "-o", tmp_path / "site", *options)
        assert status == 2 and named in " ".join(said.split())
    with pytest.raises(phonate.UsageError, match="as the study did"):
        create_app(visit_study[1].model)


@pytest.mark.parametrize("scorer", ["phone", "server"])
def test_the_page_guides_each_task_and_gives_pythons_answer(scorer, browser, visit_study, takes, request):
    folder, study = visit_study
    if scorer == "phone":
        link = request.getfixturevalue("publish")(study.model, passages=PASSAGES)
        check_visit(Visit(browser, link), study.model, takes)
    else:
        with served(folder / "out" / "model.phonate", "--passage", f"speech={PASSAGES['Rainbow']}") as server:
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
    visit.press("Continue")
    visit.reaches("ready")
    assert PASSAGES["Rainbow"] in visit.text
    visit.press("Go back")
    visit.choose(takes["rainbow"])
    assert visit.reaches("result", "problem") == "Flagged"
    assert "Some tasks were left out" in visit.text
    score = visit.page.evaluate("JSON.parse(Object.values(sessionStorage)[0]).screening.score")
    expected = model.screen_visit({task: takes[task] for task in ("vowel", "rainbow")})
    assert score == pytest.approx(expected.score, abs=0.005)
    assert visit.errors == []
