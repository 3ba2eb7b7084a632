"""A participant's main path in Firefox and WebKitGTK: consent, a question, a take, and the stored row.

    xvfb-run python -m benchmarks.collection_browsers [firefox] [webkit]

It needs the drivers that benchmarks/browsers.py names, and for Firefox a sound output, such as PulseAudio's null
sink. The voice is simulated, at 150 Hz.
"""

import argparse
import base64
import tempfile
from pathlib import Path

import pandas as pd

import phonate
from benchmarks.browsers import DRIVERS, TURN_DOWN, opened
from benchmarks.timing import print_table
from tests.app.collection.studies import collecting
from tests.app.driving import SPEAK
from tests.voices import vowel

PROTOCOL = """title = "Trial"
contact = "voice@example.org"
consent = { version = 1, text = "Your voice is kept." }
questions = [{ name = "smokes", kind = "choice", text = "Do you smoke?", choices = ["yes", "no"] }]
tasks = [{ name = "vowel", seconds = 5, attempts = 1 }]
"""


def take_part(browser, link):
    """Returns the last screen's heading."""
    browser.begin(link)
    browser.press("begin")
    browser.reaches("question")
    browser.run("const form = document.querySelector('form'); form.answer.value = 'no'; form.requestSubmit()")
    browser.reaches("microphone")
    rate = browser.run("return new AudioContext().sampleRate")
    browser.run(TURN_DOWN)
    samples = vowel(3.5, rate=rate, f0_hz=150).samples
    browser.run(f"({SPEAK})(arguments)", base64.b64encode(samples).decode(), rate, 1)
    browser.press("record")
    browser.press("start")
    return browser.reaches("notice", "problem")


def pitch_of(path):
    return (phonate.measure(path).measures or {}).get("f0_hz")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("browsers", nargs="*", default=list(DRIVERS))
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        protocol, folder = Path(scratch) / "protocol.toml", Path(scratch) / "study"
        protocol.write_text(PROTOCOL)
        with collecting(protocol, folder):
            for invitation in phonate.invite(folder, *parser.parse_args().browsers):
                with opened(invitation.person) as browser:
                    try:
                        heading = take_part(browser, invitation.link)
                    except RuntimeError as error:
                        heading = f"failed: {error}"
                attempts = pd.read_csv(folder / "attempts.csv")
                stored = [
                    f"{row.smokes}, {row.verdict}, {pitch_of(folder / row.file)} Hz"
                    for row in attempts[attempts["person"] == invitation.person].itertuples()
                ]
                rows.append([f"{invitation.person} {browser.version}", heading, "; ".join(stored)])
    print_table(["browser", "last screen", "stored"], rows)


if __name__ == "__main__":
    main()
