"""Running the server and an export on loopback, and using their page as a person would."""

import base64
import io
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from scipy.io import wavfile

from phonate.audio.signal import Audio

PHONE = {
    "viewport": {"width": 390, "height": 750},
    "device_scale_factor": 2,
    "is_mobile": True,
    "has_touch": True,
}
PATIENCE_MS = 90_000
# The page listens to the room for the first five seconds.
VOICE_AFTER_S = 8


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


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *details):
        pass


@contextmanager
def hosted(folder):
    """Yields the address of a static host for `folder`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as host:
        threading.Thread(target=host.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{host.server_port}/"
        finally:
            host.shutdown()


def with_microphone(browser, path, voice=None, room_dbfs=-65):
    """Another Chromium, whose microphone hears a room, and in time `voice` again and again."""
    rate = 48_000
    held = np.zeros(0) if voice is None else np.resize(voice.resampled(rate).samples, 60 * rate)
    samples = np.concatenate([np.zeros(VOICE_AFTER_S * rate), held])
    samples += np.random.default_rng(0).normal(0, 10 ** (room_dbfs / 20), len(samples))
    wavfile.write(path, rate, np.int16(32767 * Audio(samples, rate).samples.clip(-1, 1)))
    flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={path}"]
    return browser.browser_type.launch(executable_path=shutil.which("chromium"), args=flags)


class Visit:
    """One phone on the page. It notes every request, and every error in the console."""

    def __init__(self, browser, link, *, microphone=True, **options):
        self.context = browser.new_context(permissions=["microphone"] * microphone, **PHONE | options)
        self.context.set_default_timeout(PATIENCE_MS)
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

    def hears(self, heading):
        self.page.get_by_role("heading", name=heading).wait_for()

    def upload(self, content):
        """Choose a file, and return the heading of the outcome."""
        with self.page.expect_file_chooser() as chooser:
            self.press("Use a saved recording")
        self.page.locator("h1").evaluate("heading => heading.dataset.old = ''")
        chooser.value.set_files({"name": "Ada.wav", "mimeType": "audio/wav", "buffer": content})
        self.page.locator("h1:not([data-old])").wait_for()
        return self.reaches("result", "problem")

    def scored(self, audio, room=None, severity=None):
        """What the page's own scorer says of these samples, and how many milliseconds it took."""
        sounds = [one and [base64.b64encode(one.samples).decode(), one.rate] for one in (audio, room)]
        return self.page.evaluate(_SCORE, [*sounds, severity])

    @property
    def text(self):
        return self.page.locator("main").inner_text()


_SCORE = """async ([vowel, room, severity]) => {
    const { score } = await import("./scorer.js");
    const sound = ([text, rate]) => ({ samples: new Float32Array(Uint8Array.fromBase64(text).buffer), rate });
    const heard = { vowel: sound(vowel), room: room && sound(room) };
    const start = performance.now();
    const { screening } = await score(heard, severity ?? undefined);
    return { ...screening, milliseconds: performance.now() - start };
}"""
