"""Running the server and an export on loopback, and using their page as a person would."""

import base64
import io
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from scipy.io import wavfile

from tests.chromium import chromium

PHONE = {
    "viewport": {"width": 390, "height": 750},
    "device_scale_factor": 1,
    "reduced_motion": "reduce",
    "is_mobile": True,
    "has_touch": True,
}
TIMEOUT_MS = 90_000
ROOM_DBFS = -65


def wav(audio):
    """The samples exactly, as the page sends them."""
    file = io.BytesIO()
    wavfile.write(file, audio.rate, audio.samples)
    return file.getvalue()


@contextmanager
def served(*arguments, env=None):
    """`phonate serve` on a free port. Yields its process, with the printed `link` and later the `log`."""
    command = [sys.executable, "-m", "phonate", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=env
    ) as server:
        try:
            server.link = server.stdout.readline().strip()
            assert server.link, server.stderr.read()
            yield server
        finally:
            server.send_signal(signal.SIGINT)
            server.log = server.communicate()[1]


class _StaticHost(SimpleHTTPRequestHandler):
    """Like many real ones, it redirects /index.html to /."""

    def do_GET(self):
        if not self.path.endswith("/index.html"):
            return super().do_GET()
        self.send_response(308)
        self.send_header("Location", self.path.removesuffix("index.html"))
        return self.end_headers()

    def log_message(self, *details):
        pass


@contextmanager
def hosted(folder):
    """Yields the address of a static host for `folder`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_StaticHost, directory=folder)) as host:
        threading.Thread(target=host.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{host.server_port}/"
        finally:
            host.shutdown()


def chromium_in_a_quiet_room(folder):
    """A browser whose microphone hears faint noise, from a file that is written to `folder`."""
    noise = np.random.default_rng(0).normal(0, 10 ** (ROOM_DBFS / 20), 10 * 48_000)
    wavfile.write(folder / "room.wav", 48_000, np.int16(32767 * noise))
    return chromium(
        "--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={folder / 'room.wav'}"
    )


class Visit:
    """One phone on the page. It notes every request, and every error in the console.

    Unless it is in `real_time`, countdowns pass quickly while nobody speaks, and a new screen takes taps at once.
    """

    def __init__(self, browser, link, *, microphone=True, real_time=False, **options):
        self.context = browser.new_context(permissions=["microphone"] * microphone, **PHONE | options)
        self.context.set_default_timeout(TIMEOUT_MS)
        self.context.add_init_script("window.pace = {}" if real_time else f"({_HURRY})({ROOM_DBFS})")
        self.requests, self.errors = [], []
        self.context.on("request", lambda request: self.requests.append(request))
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        self.page.goto(link)

    def press(self, name):
        self.page.locator("main:not(.settling)").get_by_role("button", name=name).click()

    def reaches(self, *screens):
        """Wait for one of these screens, and return its heading."""
        return self.page.locator(", ".join(f"[data-screen={name}] h1" for name in screens)).inner_text()

    def goes_back(self):
        """With the phone's own button. The page steps forward again, and this waits until it has."""
        self.page.evaluate(_BACK)

    def hears(self, heading):
        self.page.get_by_role("heading", name=heading).wait_for()

    def speaks(self, voice, after_s=0.5):
        """From now on, `voice` joins the microphone's sound `after_s` after each beep that starts a recording."""
        rate = self.page.evaluate("new AudioContext().sampleRate")
        self.page.evaluate(SPEAK, [base64.b64encode(voice.resampled(rate).samples).decode(), rate, after_s])
        self.paces(holdS=after_s + voice.duration)

    def paces(self, **settings):
        """Change the settings of `_HURRY`."""
        self.page.evaluate("settings => Object.assign(pace, settings)", settings)

    def upload(self, content):
        """Choose a file, and return the heading of the outcome."""
        self.choose(content)
        return self.reaches("result", "problem")

    def choose(self, content):
        with self.page.expect_file_chooser() as chooser:
            self.page.locator("main:not(.settling) [data-file]").click()
        self.page.locator("h1").evaluate("heading => heading.dataset.old = ''")
        chooser.value.set_files({"name": "Ada.wav", "mimeType": "audio/wav", "buffer": content})
        self.page.locator("h1:not([data-old])").wait_for()

    def scored(self, audio, room=None, severity=None):
        """What the page's own scorer says of these samples, and how many milliseconds it took."""
        self.holds(audio, room)
        return self.scores_what_it_holds(severity)

    def holds(self, audio, room=None):
        sounds = [one and [base64.b64encode(one.samples).decode(), one.rate] for one in (audio, room)]
        self.page.evaluate(_HOLD, sounds)

    def scores_what_it_holds(self, severity=None):
        return self.page.evaluate(_SCORE, severity)

    @property
    def text(self):
        return self.page.locator("main").inner_text()


# Chromium's fake microphone cannot wait for a cue, so the voice is mixed into its stream.
SPEAK = """([text, rate, after]) => {
    const samples = new Float32Array(Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)).buffer);
    const [open, start] = [AudioContext.prototype.createMediaStreamSource, OscillatorNode.prototype.start];
    let mixer, beeps;
    AudioContext.prototype.createMediaStreamSource = function (stream) {
        beeps = 0;
        return (mixer = open.call(this, stream).connect(new GainNode(this)));
    };
    OscillatorNode.prototype.start = function (when) {
        start.call(this, when);
        if (beeps++ % 2) return;
        const buffer = new AudioBuffer({ length: samples.length, sampleRate: rate });
        buffer.copyToChannel(samples, 0);
        const speaker = new AudioBufferSourceNode(this.context, { buffer });
        speaker.connect(mixer);
        speaker.start(when + after);
    };
}"""
# The recorder tells time by its samples. So `extra` blocks of a room at `roomDbfs` follow each quiet block from the
# microphone, except for `holdS` after the beep that starts a take.
_HURRY = """(roomDbfs) => {
    const pace = (window.pace = { extra: 15, holdS: 0, roomDbfs });
    const noise = () => Math.sqrt(12) * (Math.random() - 0.5) * 10 ** (pace.roomDbfs / 20);
    const start = OscillatorNode.prototype.start;
    let beeps, held;
    OscillatorNode.prototype.start = function (when) {
        start.call(this, when);
        held = beeps++ % 2 ? 0 : pace.holdS * this.context.sampleRate;
    };
    if (window.AudioWorkletNode) window.AudioWorkletNode = class extends AudioWorkletNode {
        constructor(...details) {
            super(...details);
            beeps = held = 0;
            this.port.addEventListener("message", ({ data, isTrusted }) => {
                if (!isTrusted || (held -= data.length) > 0 || data.some((sample) => sample > 0.005)) return;
                for (let n = 0; n < pace.extra; n++) {
                    this.port.dispatchEvent(new MessageEvent("message", { data: data.map(noise) }));
                }
            });
        }
    };
    new MutationObserver(() => document.querySelector("main.settling")?.classList.remove("settling"))
        .observe(document, { subtree: true, attributeFilter: ["class"] });
}"""
_BACK = """() => new Promise((resolve) => {
    addEventListener("popstate", ({ state }) => state === "inside" && resolve());
    history.back();
})"""
_HOLD = """([vowel, room]) => {
    const sound = ([text, rate]) => ({ samples: new Float32Array(Uint8Array.fromBase64(text).buffer), rate });
    window.heard = { take: sound(vowel), room: room && sound(room) };
}"""
_SCORE = """async (severity) => {
    const { score } = await import("./scorer.js");
    const start = performance.now();
    const { screening, advice, measurement } = await score(heard, { severity: severity ?? undefined });
    return { ...screening, ...advice, measures: measurement?.measures, milliseconds: performance.now() - start };
}"""
