"""Links, the researcher's credential, and limits."""

import base64
import re
from urllib.parse import unquote

import pytest

import phonate
from phonate.app.collection import limits
from phonate.app.upload import MAX_UPLOAD_BYTES, RequestError
from tests.app.collection.studies import RESEARCHER, URL, Phone, voice


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


def test_a_link_opens_its_own_visits_survives_a_restart_and_is_not_stored(study):
    first, second = study.phone("P1").begin(age=41), study.phone("P2").begin(age=72)
    study.start()
    assert [phone.state["visit"]["answers"]["age"] for phone in (first, second)] == [41, 72]
    label = first.label()
    first.send(voice(), label)
    second.send(voice(1), label)
    assert study.table()["person"].tolist() == ["P1", "P2"]
    assert first.token.encode() not in study.everything()
    assert base64.urlsafe_b64decode(first.token + "==") not in study.everything()


def test_a_revoked_or_replaced_link_stops_working_and_the_data_stay(study, cli):
    old = study.phone().visit()
    assert cli("invite", study.folder, "P1", "--revoke")[0] == 0
    assert [old.call(method).status_code for method in ("GET", "DELETE")] == [401, 401]
    new = study.phone("p1", renew=True)
    assert new.state["next_day"] and study.table()["person"].tolist() == ["P1", "P1"]
    study.phone("P1", renew=True)
    assert new.call("GET").status_code == 401


def test_the_two_kinds_of_credential_open_nothing_of_each_other_and_neither_opens_a_file(study):
    phone = study.phone().visit()
    assert study.client.get("/api/progress", headers=bearing(RESEARCHER)).is_success
    for headers in ({}, bearing(phone.token)):
        assert study.client.get("/api/progress", headers=headers).status_code == 401
    for token in ("", RESEARCHER):
        assert Phone(study, f"#link={token}").call("GET").status_code == 401
    for name in (study.table()["file"][0], "cohort.csv", "collection.sqlite"):
        for token in (RESEARCHER, phone.token):
            assert study.client.get(f"/{name}", headers=bearing(token)).status_code == 404
    assert study.client.get("/participant", headers={"Origin": "https://other.example"}).status_code == 403


def test_beyond_this_computer_it_needs_https(cli, tmp_path):
    status, _, said = cli("collect", "protocol.toml", "-o", tmp_path, "--url", URL)
    assert status == 2 and "HTTPS" in said


def test_a_link_is_limited_in_size_and_rate_and_others_are_not_held_up(study, monkeypatch):
    phone, other = study.phone("P1").begin(), study.phone("P2")
    assert phone.send(bytes(MAX_UPLOAD_BYTES)).status_code == 413
    assert phone.answer(age="1" * limits.MAX_JSON_BYTES).status_code == 413
    monkeypatch.setattr(limits, "BURST", 3)
    monkeypatch.setattr(limits, "REQUESTS_PER_S", 0)
    assert [phone.call("GET").status_code for _ in range(4)] == [200, 200, 200, 429]
    assert other.call("GET").is_success


def test_a_links_allowance_comes_back_with_time_and_it_uploads_one_at_a_time():
    times = iter([0] * (limits.BURST + 1) + [1 / limits.REQUESTS_PER_S])
    counter = limits.LinkLimits(lambda: next(times))
    for _ in range(limits.BURST):
        counter.count_request(1)
    with pytest.raises(RequestError):
        counter.count_request(1)
    counter.count_request(1)
    with counter.uploading(1), counter.uploading(2), pytest.raises(RequestError), counter.uploading(1):
        pass


def test_the_sheet_has_each_link_and_its_code_and_never_replaces_another(study, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study.start(('"Voice study"', '"<b>Study</b>"'))
    status, printed, _ = cli("invite", study.folder, "P1", "P2", "--url", URL)
    links = dict(line.split("\t") for line in printed.splitlines())
    (sheet,) = tmp_path.glob("invitations-*.html")
    html = sheet.read_text("utf-8")
    assert status == 0 and list(links) == ["P1", "P2"] and "<b>" not in html
    assert re.findall("<code>(.*)</code>", html) == list(links.values())
    assert [unquote(code).count("<svg") for code in re.findall('src="(.*?)"', html)] == [1, 1]
    assert cli("invite", study.folder, "P3", "--url", URL, "-o", sheet)[0] == 2
    assert cli("invite", study.folder, "P3", "--url", URL)[0] == 0
    assert sheet.read_text("utf-8") == html


@pytest.mark.parametrize(
    ("persons", "cause"),
    [
        (["P8", "P007"], "invited already"),
        (["P8", "p7"], "would take 'p7' for 'P007'"),
        (["P8", "P08"], "for one person"),
        (["P8", "=cmd()"], "cannot be an id"),
        (["P8", "NA"], "cannot be an id"),
        (["P8,P9"], "Give each id apart"),
    ],
)
def test_ids_that_a_study_would_misread_are_refused_and_nobody_is_invited(study, persons, cause):
    study.phone("P007")
    with pytest.raises(phonate.UsageError, match=cause):
        phonate.invite(study.folder, *persons, url=URL)
    assert phonate.invite(study.folder, "P8", url=URL)[0].link.startswith(f"{URL}#link=")
