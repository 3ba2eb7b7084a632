"""The commands, the public Python calls and the HTTP API, on a usual input and on one ten times its size.

    python -m benchmarks.interfaces [--runtime DIR] [WORD...]

Wall time, warm, with no feature cache. A command's time is its whole process. All voices are simulated.
Words choose the rows whose names hold one. `dataset` is left out, since its time is a download's.
"""

import argparse
import os
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import httpx
import librosa
import numpy as np
import opensmile
from sklearn.linear_model import LogisticRegression

import phonate
from benchmarks.praat import praat_measures
from benchmarks.timing import print_table, run_phonate
from phonate.audio.encode import encode
from phonate.simulation.tasks import record_task, with_rhythm
from phonate.simulation.voices import draw_person, record
from tests.app.driving import served

PEOPLE, CLIP_S = 40, 5
EGEMAPS = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02)


class Inputs:
    """A cohort, an mPower export and one phone recording, `size` times the usual."""

    def __init__(self, folder, size):
        self.folder, self.people = folder, PEOPLE * size
        self.table = phonate.simulate(folder / "cohort", people=self.people, seed=size)
        self.export = phonate.simulate(
            folder / "export", layout="mpower", people=self.people, seconds=2, rate=8000
        )
        self.cohort = phonate.read_cohort(self.table, target="parkinsons")
        random = np.random.default_rng(size)
        person = draw_person(random, parkinsons=False, effect=1, confounding=0)
        self.audio = record(person, random, seconds=CLIP_S * size, rate=48_000)
        self.clip = folder / "aaah.m4a"
        self.clip.write_bytes(encode(self.audio, container="ipod", codec="aac", bit_rate=64_000))
        self.out = folder / "out"
        self.visits = phonate.simulate(folder / "visits", people=self.people // 2, visits=2, seed=size)
        self.syllables = folder / "pataka.flac"
        speaker = with_rhythm(person, random, 1)
        self.syllables.write_bytes(
            encode(record_task("syllables", speaker, random, seconds=CLIP_S * size, rate=48_000))
        )


def seconds(call):
    """The median of five after a warm-up, or of fewer if they are slow. A long run needs no warm-up."""
    times = []
    while len(times) < 6 and sum(times[1:]) < 4:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
        if times[0] > 5:
            return times[0]
    return statistics.median(times[1:])


def until_listening(model):
    start = time.perf_counter()
    with served(model):
        return time.perf_counter() - start


def commands(model, x):
    mood = [x.table, "--no-cache", "-o", x.folder / "mood", "--method", "gemaps-svm"]
    cohort = [x.table, "--target", "parkinsons", "--no-cache", "-o"]
    return {
        "--help": ["--help"],
        "methods": ["methods"],
        "cache": ["cache"],
        "measure": ["measure", x.clip],
        "screen": ["screen", model, x.clip],
        "features --set egemaps": [
            "features",
            x.table,
            "--set",
            "egemaps",
            "--no-cache",
            "-o",
            x.folder / "f.csv",
        ],
        "study": ["study", *cohort, x.out],
        "study --target severity": [
            "study",
            x.table,
            "--target",
            "severity",
            "--no-cache",
            "-o",
            x.folder / "score",
        ],
        "track": ["track", x.visits, "--no-cache", "-o", x.folder / "tracked"],
        "measure --task syllables": ["measure", x.syllables, "--task", "syllables"],
        "validate": ["validate", model, *cohort, x.folder / "validated"],
        "replicate singh-xu --method mfcc-l1-svm": [
            "replicate",
            "singh-xu",
            *cohort,
            x.folder / "replicated",
            "--method",
            "mfcc-l1-svm",
        ],
        "replicate ozkanca --method gemaps-svm": ["replicate", "ozkanca", *mood],
        "import mpower": ["import", "mpower", x.export, "-o", x.folder / "imported.csv"],
        "simulate": ["simulate", "--people", x.people, "-o", x.folder / "again"],
    }


def calls(path, client, x):
    """Each call, and its peer if it has one."""
    model, samples, rate = phonate.load_model(path), x.audio.samples, x.audio.rate
    wide = np.random.default_rng(0).normal(size=(x.people, 2268))
    paths, labels = x.cohort.rows["path"], x.cohort.labels
    study = phonate.run_study(x.cohort, "dysphonia-logistic", repeats=1)
    mood = phonate.read_cohort(x.table, target="depressed", extra=phonate.OZKANCA_COLUMNS)

    def post(route):
        return client.post(route, files={"audio": x.clip.read_bytes()}).raise_for_status()

    return {
        "load_audio": (lambda: phonate.load_audio(x.clip), None),
        "extract egemaps": (
            lambda: phonate.extract(x.audio, "egemaps"),
            lambda: EGEMAPS.process_signal(samples, rate),
        ),
        "contours mfcc": (
            lambda: phonate.contours(x.audio, "mfcc"),
            lambda: librosa.feature.mfcc(
                y=samples[: 10 * rate], sr=rate, n_mfcc=13, n_fft=1024, hop_length=480, n_mels=40
            ),
        ),
        "measure": (lambda: phonate.measure(x.audio), lambda: praat_measures(x.audio)),
        "load_model": (lambda: phonate.load_model(path), None),
        "Model.screen": (lambda: model.screen(x.clip), None),
        "read_cohort": (lambda: phonate.read_cohort(x.table, target="parkinsons"), None),
        "run_study dysphonia-logistic": (
            lambda: phonate.run_study(x.cohort, "dysphonia-logistic", cache=False),
            None,
        ),
        "Study.save": (lambda: study.save(x.out), None),
        "validate": (lambda: phonate.validate(model, x.cohort, cache=False), None),
        "write_features egemaps": (
            lambda: phonate.write_features(x.table, "egemaps", x.folder / "f.csv", cache=False),
            None,
        ),
        "replicate_singh_xu mfcc-l1-svm": (
            lambda: phonate.replicate_singh_xu(x.cohort, "mfcc-l1-svm", cache=False),
            None,
        ),
        "replicate_ozkanca gemaps-svm": (
            lambda: phonate.replicate_ozkanca(mood, "gemaps-svm", cache=False),
            None,
        ),
        "simulate": (lambda: phonate.simulate(x.folder / "again", people=x.people), None),
        "import_mpower": (lambda: phonate.import_mpower(x.export, x.folder / "imported.csv"), None),
        "FeatureExtractor egemaps": (
            lambda: phonate.FeatureExtractor(cache=False).fit_transform(paths),
            None,
        ),
        "MRMR": (lambda: phonate.MRMR().fit(wide, labels), None),
        "SeverityThreshold": (lambda: phonate.SeverityThreshold().fit(wide[:, :1], labels), None),
        "SeverityRule": (lambda: phonate.SeverityRule(LogisticRegression()).fit(wide[:, :63], labels), None),
        "GET /api/model": (lambda: client.get("/api/model").raise_for_status(), None),
        **{
            f"POST /api/{name}": (partial(post, f"/api/{name}"), None)
            for name in ("screen", "measure", "report")
        },
    }


def rows(folder, words, runtime):
    inputs = [Inputs(folder / str(size), size) for size in (1, 10)]
    model = folder / "model.phonate"
    training = phonate.read_cohort(
        phonate.simulate(folder / "training", people=2 * PEOPLE, seed=0), target="parkinsons"
    )
    phonate.run_study(training, repeats=1).model.save(model)
    phonate.run_study(training, "mfcc-logistic", repeats=1).model.save(folder / "portable.phonate")

    def wanted(name):
        return not words or any(word in name for word in words)

    for name in filter(wanted, commands(model, inputs[0])):
        runs = (partial(run_phonate, *commands(model, x)[name]) for x in inputs)
        yield [f"`phonate {name}`", *(f"{seconds(run):.2f} s" for run in runs), ""]
    export = [
        "export",
        folder / "portable.phonate",
        "-o",
        folder / "site",
        *(["--runtime", runtime] if runtime else []),
    ]
    of_one_size = {
        "demo": lambda: seconds(partial(run_phonate, "demo", "-o", folder / "demo")),
        "export": lambda: seconds(partial(run_phonate, *export)),
        "serve": lambda: statistics.median(until_listening(model) for _ in range(3)),
    }
    for name in filter(wanted, of_one_size):
        yield [f"`phonate {name}`", f"{of_one_size[name]():.2f} s", "", ""]
    with served(model) as server, httpx.Client(base_url=server.link) as client:
        tables = [calls(model, client, x) for x in inputs]
        for name in filter(wanted, tables[0]):
            own = [seconds(table[name][0]) for table in tables]
            ratios = [
                f"{seconds(table[name][1]) / taken:.1f}×"
                for table, taken in zip(tables, own, strict=True)
                if table[name][1]
            ]
            yield [f"`{name}`", *(f"{1000 * taken:,.1f} ms" for taken in own), ", ".join(ratios)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runtime", help="a folder with onnxruntime-web; by default it is downloaded")
    parser.add_argument("words", nargs="*", metavar="WORD")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PHONATE_CACHE"] = str(Path(scratch) / "cache")
        sizes = [f"{CLIP_S * size} s of audio, or {PEOPLE * size} people" for size in (1, 10)]
        print_table(
            ["interface", *sizes, "faster than the peer by"],
            rows(Path(scratch), options.words, options.runtime),
        )
