import io
import json
from dataclasses import replace

import numpy as np
import pytest
from fastapi.testclient import TestClient
from scipy.io import wavfile

import phonate
from phonate.app import answers
from phonate.app.catalogue import load_catalogue
from phonate.app.check_page import check_settings, describe
from phonate.app.server import create_app
from phonate.audio import gate
from phonate.core.errors import UsageError
from phonate.dsp.voice.synthesis import FORMANTS_HZ
from phonate.features.clinical import phonation
from phonate.model.model import Model
from tests.app.driving import wav
from tests.voices import RATE, noise, vowel


def client_of(model):
    return TestClient(create_app(model), "http://localhost")


@pytest.fixture(scope="module")
def client(model):
    with client_of(model) as started:
        yield started


def test_the_api_gives_the_json_of_the_commands(client, cli, model_file, recordings):
    path = recordings[0]
    files = {"audio": (str(path), path.read_bytes())}
    screened = json.loads(cli("screen", model_file, path, "--json", "--jobs", 1)[1])
    measured = json.loads(cli("measure", path, "--json", "--jobs", 1)[1])
    assert screened["score"] is not None
    assert client.post("/api/screen", files=files).json() == screened
    assert client.post("/api/measure", files=files).json() == measured
    report = client.post("/api/report", files=files).json()
    assert (report["screening"], report["measurement"]) == (screened, measured)


def test_the_pitch_trace_is_true_and_has_gaps_at_breaks(client):
    files = {"audio": wav(vowel(f0_hz=180, breaks=((1, 0.3),)))}
    pitch = client.post("/api/report", files=files).json()["pitch"]
    f0_hz = np.array(pitch["f0_hz"], float)
    assert np.nanmedian(f0_hz) == pytest.approx(180, abs=1)
    assert np.flatnonzero(np.isnan(f0_hz[10:-10])).mean() * pitch["step_s"] == pytest.approx(1.05, abs=0.05)


def test_a_report_decodes_judges_and_tracks_once(client, voice, monkeypatch):
    calls = []

    def count(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, **named: calls.append(name) or real(*given, **named))

    count(answers, "load_audio"), count(gate, "analyse_voice"), count(phonation, "Phonation")
    assert client.post("/api/report", files={"audio": wav(voice)}).json()["screening"]["score"]
    assert sorted(calls) == ["Phonation", "analyse_voice", "load_audio"]


@pytest.mark.parametrize(("room_dbfs", "reason"), [(-70, None), (-34, "noisy")])
def test_the_vowel_must_stand_above_its_room(client, voice, room_dbfs, reason):
    room = phonate.Audio(noise(3, room_dbfs, band_hz=(200, 3000)), RATE)
    response = client.post("/api/screen", files={"audio": wav(voice), "room": wav(room)})
    assert (response.status_code, response.json()["reason"]) == (200, reason)


def test_a_channel_can_be_chosen_and_the_report_names_its_notes(client, voice):
    file = io.BytesIO()
    hiss = noise(voice.duration, -40).astype(np.float32)
    wavfile.write(file, voice.rate, np.column_stack([hiss, voice.samples]))

    def post(**data):
        return client.post("/api/report", files={"audio": file.getvalue()}, data=data)

    assert post().json()["advice"]["notes"][0] == {"name": "channel", "number": 2}
    assert post(channel=1).json()["screening"]["reason"] == "no-voice"
    assert (
        post(channel=3).json()["screening"]["reason"] == post(channel="left").json()["reason"] == "no-channel"
    )


def test_a_report_has_its_models_details_and_another_model_does_not_answer(client, voice):
    described = client.get("/api/model").json()
    files = {"audio": wav(voice)}
    assert (
        client.post("/api/report", files=files, data={"model": described["id"]}).json()["model"] == described
    )
    refused = client.post("/api/report", files=files, data={"model": "an earlier one"})
    assert (refused.status_code, refused.json()["reason"]) == (409, "model-changed")


@pytest.mark.parametrize(("band", "heard"), [((8, 8), []), ((8, 14), [9, 13]), ((-np.inf, 9), [0, 8])])
def test_the_voice_is_credited_and_doubted_only_where_it_decides(with_band, band, heard):
    model, unfamiliar = with_band(*band), vowel(formants_hz=FORMANTS_HZ["i"])
    assert describe(model)["uses_voice"] == bool(heard)
    for total in (0, 8, 9, 13, 14, 25):
        answer = model.screen(unfamiliar, severity=total)
        assert model.uses_voice(total) == (answer.result == "inconclusive") == (total in heard)
        assert answer.message.startswith("This severity") == (total not in heard)


def test_the_page_has_a_name_and_a_unit_for_every_measure(client, voice):
    measures = client.post("/api/measure", files={"audio": wav(voice)}).json()["measures"]
    assert measures.keys() == check_settings()["units"].keys()
    assert {f"measure.{name}" for name in measures} <= load_catalogue().words.keys()


def test_an_unreadable_room_is_named(client, voice):
    response = client.post("/api/screen", files={"audio": wav(voice), "room": b"not sound"})
    assert (response.status_code, response.json()["result"]) == (422, "refused")
    assert "room" in response.json()["message"]


def test_severity_is_required_checked_and_used(mood_model, voice):
    with client_of(mood_model) as client:

        def post(route="/api/screen", **data):
            return client.post(route, files={"audio": wav(voice)}, data=data)

        for wrong in ({}, *({"severity": text} for text in ("", "many", "nan", "inf", "-1", "5000"))):
            assert (post(**wrong).status_code, post(**wrong).json()["reason"]) == (422, "severity")
        assert "--severity" not in post().json()["message"]
        assert post("/api/measure").status_code == 200
        for severity in (1, 30):
            assert (
                post(severity=severity).json()["score"] == mood_model.screen(voice, severity=severity).score
            )
        assert client.get("/api/model").json()["severity"]["name"] == "severity"


def test_with_no_model_it_only_measures(voice):
    with client_of(None) as client:
        files = {"audio": wav(voice)}
        assert (
            client.get("/api/model").status_code == client.post("/api/screen", files=files).status_code == 404
        )
        report = client.post("/api/report", files=files).json()
    assert (report["screening"], report["measurement"]["result"]) == (None, "usable")


def test_a_model_of_a_table_is_not_served(model):
    with pytest.raises(UsageError, match="cannot screen audio"):
        create_app(Model(replace(model.card, input_limits=None), model.graph))


def test_the_server_describes_itself(client, model):
    assert client.get("/healthz").json() == {"status": "ok"}
    described = client.get("/api/model").json()
    assert (described["validated"], described["people"]) == (model.card.validated, 40)
    description = client.get("/openapi.json").json()
    form = description["paths"]["/api/screen"]["post"]["requestBody"]["content"]["multipart/form-data"]
    assert set(form["schema"]["properties"]) == {"audio", "room", "severity", "channel", "model", "task"}
    assert "score" in description["components"]["schemas"]["Screening"]["properties"]


def test_only_the_pages_own_files_are_served_under_a_strict_policy(client):
    for path, status in (
        ("/", 200),
        ("/scorer.js", 200),
        ("/docs", 404),
        ("/site.py", 404),
        ("/analysis.js", 404),
    ):
        response = client.get(path)
        policy = response.headers["content-security-policy"]
        assert response.status_code == status
        assert {word for rule in policy.split(";") for word in rule.split()[1:]} == {
            "'none'",
            "'self'",
            "blob:",
        }
