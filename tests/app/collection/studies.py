"""A study on loopback, and participants who use its API as the page does."""

import functools
import io
import subprocess
import sys
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
from scipy.io import wavfile
from starlette.testclient import TestClient

import phonate
from phonate.app.access import Access
from phonate.app.collection.protocol_file import ProtocolFile
from phonate.app.collection.server import create_app
from phonate.app.collection.store import Store
from tests.voices import RATE, noise, vowel

RESEARCHER = "the-researchers-credential"
URL = "https://voice.example.org/"
ANSWERS = {"age": 67, "sex": "female", "parkinsons": "yes", "voice_trouble_1": "1", "voice_trouble_2": "3"}


def wav(samples, rate=RATE):
    file = io.BytesIO()
    wavfile.write(file, rate, np.float32(samples))
    return file.getvalue()


@functools.cache
def voice(seed=0, **settings):
    return wav(vowel(2.5, seed=seed, **settings).samples)


ROOM = wav(noise(1, -70))
SILENCE = wav(noise(1, -70, seed=1))


def protocol_file(folder, *replacements):
    """The example, with each (old, new) replaced."""
    text = phonate.example_protocol()
    for old, new in replacements:
        assert old in text, old
        text = text.replace(old, new, 1)
    (folder / "protocol.toml").write_text(text, "utf-8")
    return folder / "protocol.toml"


class Phone:
    def __init__(self, client, link):
        self.client, self.token = client, link.partition("#link=")[2]

    def call(self, method, path="", **details):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.client.request(method, f"/participant{path}", headers=headers, **details)

    @property
    def state(self):
        return self.call("GET").raise_for_status().json()

    def consent(self, utc_offset_min=0):
        body = {"version": self.state["consent"]["version"], "utc_offset_min": utc_offset_min}
        return self.call("PUT", "/consent", json=body)

    def answer(self, visit=None, **answers):
        return self.call(
            "PUT", "/answers", params={"visit": visit or self.state["visit"]["name"]}, json=answers
        )

    def begin(self, **answers):
        """Consent, and answer whatever the open visit asks."""
        state = self.state
        state = state if state["consented"] else self.consent().json()
        asked = [prompt["name"] for prompt in state["visit"]["prompts"]]
        self.answer(**{name: (ANSWERS | answers)[name] for name in asked}).raise_for_status()
        return self

    def label(self, **changes):
        visit = self.state["visit"]
        take = {"visit": visit["name"], "task": visit["take"]["task"]["name"], "take": visit["take"]["take"]}
        return take | {"key": str(uuid.uuid4()), "device": "iPhone"} | changes

    def send(self, sound, label=None, room=ROOM):
        return self.call(
            "PUT", "/attempts", params=label or self.label(), files={"audio": sound, "room": room}
        )

    def visit(self, sounds=None, **answers):
        self.begin(**answers)
        for sound in sounds or (voice(0), voice(1)):
            assert self.send(sound).json()["verdict"] == "accepted"
        return self


class Study:
    """In this process, with a clock that the test moves."""

    def __init__(self, folder, *replacements):
        self.folder, self.time = folder / "study", datetime.now(UTC).replace(hour=12)
        self.client = TestClient(None, "http://127.0.0.1")
        self.start(*replacements)

    def start(self, *replacements):
        source = ProtocolFile.read(protocol_file(self.folder.parent, *replacements))
        self.store = Store.following(source, self.folder, lambda: self.time)
        self.client = TestClient(
            create_app(self.store, Access(RESEARCHER), source.catalogue()), "http://127.0.0.1"
        )

    def request(self, *request, **details):
        return self.client.request(*request, **details)

    def wait(self, **span):
        self.time += timedelta(**span)

    def phone(self, person="P1", **options):
        return Phone(self, phonate.invite(self.folder, person, url=URL, **options)[0].link)

    def table(self, name="cohort"):
        return pd.read_csv(self.folder / f"{name}.csv", dtype=str, keep_default_na=False)

    def everything(self):
        """Every byte in the folder."""
        return b"".join(path.read_bytes() for path in self.folder.rglob("*") if path.is_file())


@contextmanager
def collecting(protocol, folder, *arguments, port=0):
    """`phonate collect` on loopback. Yields its process, with the researcher's `link` and the `address`."""
    command = [sys.executable, "-m", "phonate", "collect", protocol, "-o", folder, "--port", port, *arguments]
    with (
        (folder.parent / "server.log").open("a") as log,
        subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=log, text=True) as server,
    ):
        try:
            server.link = server.stdout.readline().strip()
            assert server.link, (folder.parent / "server.log").read_text()
            server.address = server.link.rpartition("/")[0]
            server.port = int(server.address.rpartition(":")[2])
            yield server
        finally:
            server.kill()
