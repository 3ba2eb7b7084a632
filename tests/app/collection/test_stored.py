"""A store of each format must open whole in every later version. Never regenerate these files.

Format 1 holds simulated voices. P1 made two visits under two protocols, with one attempt refused; P2 stopped after
the questions; P3 withdrew; and P4's link was revoked.
"""

import json
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from starlette.testclient import TestClient

import phonate
from phonate.app.access import Access
from phonate.app.collection.progress import progress_of
from phonate.app.collection.protocol_file import ProtocolFile
from phonate.app.collection.roster import Roster
from phonate.app.collection.server import create_app
from phonate.app.collection.store import Store
from tests.app.collection.studies import RESEARCHER, Phone, voice

FORMAT_1 = Path(__file__).parents[2] / "fixtures" / "collection-format-1.zip"
LATER = datetime.fromisoformat("2027-01-12T12:00:00Z")


@pytest.fixture
def folder(tmp_path):
    with zipfile.ZipFile(FORMAT_1) as archive:
        archive.extractall(tmp_path)
    return tmp_path / "study"


def test_its_tables_are_rebuilt_as_they_were_and_its_audio_opens(folder):
    tables = {path: path.read_bytes() for path in folder.glob("*.csv")}
    for path in tables:
        path.unlink()
    Store.open(folder).catch_up()
    assert len(tables) == 3 and {path: path.read_bytes() for path in tables} == tables
    cohort = phonate.read_cohort(folder / "cohort.csv", labelled=False)
    assert [phonate.load_audio(path).duration for path in cohort.recordings["path"]] == [2.5, 2.5]


def test_its_links_go_on_where_they_stopped(folder):
    source = ProtocolFile.read(folder.parent / "protocol.toml")
    store = Store.following(source, folder, lambda: LATER)
    client = TestClient(create_app(store, Access(RESEARCHER), source.catalogue()), "http://127.0.0.1")
    links = json.loads((folder.parent / "links.json").read_text())
    done, stopped, withdrawn, revoked = (Phone(client, link) for link in links.values())
    assert done.state["next_day"] == "2027-04-02"
    assert [phone.call("GET").status_code for phone in (withdrawn, revoked)] == [410, 401]
    assert stopped.consent().json()["visit"]["answers"]["age"] == 58
    assert stopped.send(voice()).json()["verdict"] == "accepted"
    assert [visit.finished for visit in progress_of(Roster(store)).visits] == [2, 1, 0]
    assert phonate.withdraw(folder, "P1").recordings == 3
    assert not list(folder.glob("*edited*"))
