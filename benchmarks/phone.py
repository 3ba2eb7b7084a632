"""The exported site against `phonate screen`, and its time for 10 s at 48 kHz with Chromium's CPU throttled 4×.

    python -m benchmarks.phone [--runtime DIR]

The timed models are of simulated voices. Half the clips start in mid-vowel, as when someone begins before the beep.
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import phonate
from benchmarks.api import simulated_model, simulated_visits
from benchmarks.timing import data_folder, print_table
from phonate.app.export import export_site
from tests.app.driving import Visit, hosted

MODELS = [("mfcc-l1-svm", 44_100), *(("mfcc-logistic", rate) for rate in (8_000, 16_000, 44_100, 48_000))]
THROTTLE = 4
CLIPS = 12


def compare(browser, link, model, visits, throttle=THROTTLE):
    phone = Visit(browser, link)
    phone.reaches("welcome")
    phone.context.new_cdp_session(phone.page).send("Emulation.setCPUThrottlingRate", {"rate": throttle})
    ours = [phone.scored(vowel, room) for vowel, room in visits]
    phone.context.close()
    pairs = [(one, model.screen(vowel, room=room)) for one, (vowel, room) in zip(ours, visits, strict=True)]
    gaps = [abs(one["score"] - other.score) for one, other in pairs if one["score"] and other.score]
    times = [one["milliseconds"] for one in ours]
    same = sum(one["result"] == other.result for one, other in pairs)
    return [
        f"{same}/{len(pairs)}",
        f"{max(gaps, default=float('nan')):.0e}",
        f"{times[0]:.0f}",
        f"{statistics.median(times):.0f}",
    ]


def real_voices(browser, address, folder, runtime, data):
    """A model of UAMS on every real recording, brought to 48 kHz."""
    names = {"target": "Label", "positive": "PwPD", "person": "Sample ID", "file": "Sample ID"}
    cohort = phonate.read_cohort(data / "uams/Demographics_age_sex.csv", **names)
    model = phonate.run_study(cohort, "mfcc-l1-svm", repeats=1).model
    export_site(model, Path(folder) / "uams", runtime=runtime, publish_training_rows=True)
    rows = []
    for pattern in ("uams/*/*.wav", "voiced/audio/*", "vowels/*", "iphone/*.m*"):
        visits = [(phonate.load_audio(path).resampled(48_000), None) for path in sorted(data.glob(pattern))]
        rows.append([pattern.partition("/")[0], *compare(browser, f"{address}uams/", model, visits, 1)[:2]])
    print_table(["real voices", "same result", "largest score gap"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runtime", help="a folder with onnxruntime-web; by default it is downloaded")
    runtime, data = parser.parse_args().runtime, data_folder()
    visits = [
        (vowel.with_samples(vowel.samples[n % 2 * vowel.rate // 2 :]), room)
        for n, (vowel, room) in enumerate(simulated_visits(CLIPS))
    ]
    rows = []
    with tempfile.TemporaryDirectory() as folder, hosted(folder) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for method, rate in MODELS:
            model, site = simulated_model(folder, method, rate), Path(folder) / f"{method}-{rate}"
            export_site(model, site, runtime=runtime, publish_training_rows=True)
            megabytes = sum(file.stat().st_size for file in site.iterdir()) / 1e6
            rows.append(
                [method, rate, *compare(browser, f"{address}{site.name}/", model, visits), f"{megabytes:.0f}"]
            )
        header = [
            "method",
            "Hz",
            "same result",
            "largest score gap",
            "first (ms)",
            "median (ms)",
            "site (MB)",
        ]
        print_table(header, rows)
        print()
        real_voices(browser, address, folder, runtime, data)


if __name__ == "__main__":
    main()
