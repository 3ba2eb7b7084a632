"""The app's main path in Firefox and WebKitGTK, served and exported, with a simulated voice and model.

    xvfb-run python -m benchmarks.browsers [--model FILE] [--runtime DIR] [firefox] [webkit]

It needs firefox-esr with geckodriver, and WebKitWebDriver (Debian's webkit2gtk-driver), on the path, and for
Firefox a sound output, such as PulseAudio's null sink. Their fake microphones play only tones, so the tones are
turned down and the voice is mixed in, a second after the beep.
"""

import argparse
import base64
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

import phonate
from benchmarks.api import simulated_model, simulated_visits
from benchmarks.timing import print_table
from phonate.app.catalogue import load_catalogue
from phonate.app.export import export_site
from phonate.audio.encode import encode
from tests.app.driving import SPEAK, hosted, served

PATIENCE_S = 40
FIREFOX_PREFERENCES = {"media.navigator.streams.fake": True, "media.navigator.permission.disabled": True}
WEBKIT_ARGUMENTS = ["--automation", "--enable-mock-capture-devices=true"]
DRIVERS = {
    "firefox": (
        "geckodriver",
        {"moz:firefoxOptions": {"binary": shutil.which("firefox-esr"), "prefs": FIREFOX_PREFERENCES}},
    ),
    "webkit": ("WebKitWebDriver", {"webkitgtk:browserOptions": {"args": WEBKIT_ARGUMENTS}}),
}
TURN_DOWN = """const open = AudioContext.prototype.createMediaStreamSource;
AudioContext.prototype.createMediaStreamSource = function (stream) {
    return open.call(this, stream).connect(new GainNode(this, { gain: 1e-6 }));
};"""


class Browser:
    """The few WebDriver commands that a visit needs."""

    def __init__(self, client, capabilities):
        self._client = client
        session = self._post("session", capabilities={"alwaysMatch": capabilities})
        self.version = session["capabilities"]["browserVersion"]
        client.base_url = client.base_url.join(f"session/{session['sessionId']}/")

    def _post(self, command, **body):
        response = self._client.post(command, json=body)
        if response.is_error:
            raise RuntimeError(response.json()["value"]["message"])
        return response.json()["value"]

    def _element(self, selector):
        for _ in range(4 * PATIENCE_S):
            if found := self._post("elements", using="css selector", value=selector):
                return f"element/{next(iter(found[0].values()))}"
            time.sleep(0.25)
        raise RuntimeError(f"stopped at “{self.run('return document.querySelector(`h1`).textContent')}”")

    def run(self, script, *arguments):
        return self._post("execute/sync", script=script, args=arguments)

    def begin(self, link):
        """In a window of its own, since a tab keeps its result."""
        self._post("window", handle=self._post("window/new", type="window")["handle"])
        self._post("url", url=link)
        self.press("agree")

    def press(self, choice):
        self._post(f"{self._element(f'main:not(.settling) [data-choice={choice}]')}/click")

    def choose(self, path):
        self._element("[data-file]")
        self._post(f"{self._element('#file')}/value", text=str(path))

    def reaches(self, *screens):
        self._element(", ".join(f"[data-screen={name}]" for name in screens))
        return self.run("return document.querySelector('h1').textContent")

    def outcome(self):
        heading = self.reaches("result", "problem")
        return (
            f"{heading} {self.run('return document.querySelector(`.facts dd`)?.textContent') or ''}".strip()
        )


@contextmanager
def opened(name):
    program, capabilities = DRIVERS[name]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {"ALSOFT_DRIVERS": "null"}  # WebKit's sound needs somewhere to go
    transport = httpx.HTTPTransport(retries=8)
    with (
        subprocess.Popen([program, f"--port={port}"], stdout=subprocess.DEVNULL, env=environment) as driver,
        httpx.Client(base_url=f"http://127.0.0.1:{port}/", transport=transport, timeout=300) as client,
    ):
        try:
            yield Browser(client, capabilities)
        finally:
            client.delete(str(client.base_url).rstrip("/"))
            driver.terminate()


def by_microphone(browser, voice):
    rate = browser.run("return new AudioContext().sampleRate")
    browser.run(TURN_DOWN)
    browser.run(f"({SPEAK})(arguments)", base64.b64encode(voice.resampled(rate).samples).decode(), rate, 1)
    browser.press("record")
    if browser.reaches("ready", "problem") == load_catalogue().say("ready.title"):
        browser.press("start")
    return browser.outcome()


def by_file(browser, path):
    browser.choose(path)
    return browser.outcome()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("browsers", nargs="*", default=list(DRIVERS))
    parser.add_argument("--model", help="by default one is studied")
    parser.add_argument("--runtime", help="a folder with onnxruntime-web; by default it is downloaded")
    options = parser.parse_args()
    [(voice, _)] = simulated_visits(1)
    voice, rows = voice.with_samples(voice.samples[: 8 * voice.rate]), []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        model = phonate.load_model(options.model) if options.model else simulated_model(folder)
        model.save(folder / "model.phonate")
        export_site(model, folder / "site", runtime=options.runtime)
        (folder / "voice.flac").write_bytes(encode(voice))
        ways = {"microphone": (by_microphone, voice), "file": (by_file, folder / "voice.flac")}
        with served(folder / "model.phonate") as server, hosted(folder / "site") as address:
            for name in options.browsers:
                with opened(name) as browser:
                    for form, link in (("served", server.link), ("exported", address)):
                        rows.append([f"{name} {browser.version}", form])
                        for way, sound in ways.values():
                            try:
                                browser.begin(link)
                                rows[-1].append(way(browser, sound))
                            except RuntimeError as error:
                                rows[-1].append(f"failed: {error}")
                            print(*rows[-1], sep=", ", flush=True)
    print_table(["browser", "form", *ways], rows)
    expected = model.screen(voice)
    print(f"Python: {expected.result}, {expected.score}")


if __name__ == "__main__":
    main()
