"""The exported site in Chromium against Python: results and measures on real voices, and time at 4× throttle.

    python -m benchmarks.phone [--runtime DIR] [--only agreement|time]

The timed clips are simulated, and last 10 s at 48 kHz.
"""

import argparse
import os
import shutil
import statistics
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from scipy.stats import spearmanr

import phonate
from benchmarks.api import simulated_model, simulated_visits
from benchmarks.timing import data_folder, print_table
from phonate.app.export import export_site
from tests.app.driving import Visit, hosted

REAL_RECORDINGS = ("uams/*/*.wav", "voiced/audio/*", "vowels/*", "iphone/*.m*")
TIMED_MODELS = [("auto", None), ("mfcc-logistic", 16_000), ("mfcc-l1-svm", 44_100)]
THROTTLE = 4
CLIPS = 8


def agreement(opened):
    """Models of UAMS on every real recording, brought to a microphone's 48 kHz."""
    data = data_folder()
    names = {"target": "Label", "positive": "PwPD", "person": "Sample ID", "file": "Sample ID"}
    cohort = phonate.read_cohort(data / "uams/Demographics_age_sex.csv", **names)
    paths = [path for pattern in REAL_RECORDINGS for path in sorted(data.glob(pattern))]
    sounds = [phonate.load_audio(path).resampled(48_000) for path in paths]
    rows, on_phone = [], {}
    for method in ("auto", "mfcc-logistic"):
        model = phonate.run_study(cohort, method, folds=2, repeats=1, jobs=1).model
        phone = opened(model)
        on_phone[method] = [phone.scored(sound) for sound in sounds]
        pairs = list(zip(on_phone[method], map(model.screen, sounds), strict=True))
        same = [sum(one[key] == getattr(other, key) for one, other in pairs) for key in ("result", "reason")]
        gaps = [abs(one["score"] - other.score) for one, other in pairs if one["score"] and other.score]
        rows.append([method, len(pairs), *same, len(gaps), f"{np.median(gaps):.0e}", f"{max(gaps):.0e}"])
    print_table(
        ["model", "voices", "same result", "same reason", "scored", "median score gap", "largest"], rows
    )

    measured = [
        (one["measures"], phonate.measure(sound).measures)
        for one, sound in zip(on_phone["auto"], sounds, strict=True)
        if one["measures"]
    ]
    rows = []
    for name in measured[0][0]:
        pairs = np.array([(ours[name], theirs[name]) for ours, theirs in measured], float)
        ours, theirs = pairs[np.isfinite(pairs).all(axis=1)].T
        figures = (np.median(theirs), *np.percentile(np.abs(ours - theirs), [50, 95]))
        rows.append(
            [name, len(ours), *(f"{one:.3g}" for one in figures), f"{spearmanr(ours, theirs)[0]:.2f}"]
        )
    print_table(["measure", "voices", "median value", "median gap", "95th percentile", "Spearman"], rows)


def timing(opened, folder):
    """Throttling keeps the page's thread busy, so its CPU time is the wait on a machine with nothing else to do."""
    rows, visits = [], simulated_visits(CLIPS)
    for method, rate in TIMED_MODELS:
        phone = opened(simulated_model(folder, method, rate))
        tools = phone.context.new_cdp_session(phone.page)
        tools.send("Performance.enable")

        def cpu_ms(tools=tools):
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return 1000 * next(one["value"] for one in metrics if one["name"] == "ThreadTime")

        tools.send("Emulation.setCPUThrottlingRate", {"rate": THROTTLE})
        waits, cpu = [], []
        for vowel, room in visits:
            phone.holds(vowel, room)
            before = cpu_ms()
            waits.append(phone.scores_what_it_holds()["milliseconds"])
            cpu.append(cpu_ms() - before)
        phone.context.close()
        rows.append([method, *(f"{ms:.0f}" for ms in (waits[0], *map(statistics.median, (waits, cpu))))])
    print_table(["model", "first (ms)", "median (ms)", "median CPU time (ms)"], rows)
    print(f"Load average: {os.getloadavg()[0]:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runtime", help="a folder with onnxruntime-web; by default it is downloaded")
    parser.add_argument("--only", choices=["agreement", "time"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, hosted(folder) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def opened(model):
            site = Path(tempfile.mkdtemp(dir=folder))
            export_site(model, site, runtime=options.runtime, publish_training_rows=True)
            megabytes = sum(file.stat().st_size for file in site.iterdir()) / 1e6
            print(f"The site of {model.card.method} is {megabytes:.0f} MB.")
            phone = Visit(browser, f"{address}{site.name}/")
            phone.reaches("welcome")
            return phone

        if options.only != "time":
            agreement(opened)
        if options.only != "agreement":
            timing(opened, Path(folder) / "simulated")


if __name__ == "__main__":
    main()
