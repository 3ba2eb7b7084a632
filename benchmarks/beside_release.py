"""Whole commands, beside the same commands of an earlier commit. The two take turns in one run.

    python -m benchmarks.beside_release COMMIT [WORD...]

Wall time with no feature cache. Words choose the rows whose names hold one. The earlier commit runs on the
packages that are installed now.
"""

import compileall
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import phonate
from benchmarks.mpower_shaped import write_table
from benchmarks.timing import data_folder, print_table, run_phonate

ROOT = Path(__file__).resolve().parent.parent


def checked_out(commit, folder):
    archive = subprocess.run(["git", "archive", commit, "src"], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder / "src"


def compare(name, sources, scratch, arguments, *, rounds=3, status=0, first_run=False, warm_up=True):
    """`arguments` is given a folder of the version's own."""
    runs = {source: [] for source in sources}
    for _ in range(warm_up + rounds):
        for place, source in enumerate(sources):
            fresh = tempfile.mkdtemp(dir=scratch)
            environment = {"PYTHONPATH": str(source), "PHONATE_CACHE": fresh}
            environment |= {"NUMBA_CACHE_DIR": fresh} if first_run else {}
            own = arguments(scratch / f"version-{place}")
            runs[source].append(run_phonate(*own, environment=environment, status=status))
    (before, before_gb), (now, now_gb) = (
        map(statistics.median, zip(*own[warm_up:], strict=True)) for own in runs.values()
    )
    return [name, f"{before:.2f}", f"{now:.2f}", f"{before / now:.1f}×", f"{before_gb:.2f}", f"{now_gb:.2f}"]


def rows(sources, scratch, words):
    folder = data_folder() / "uams"
    uams = [
        folder / "Demographics_age_sex.csv",
        "--audio",
        folder,
        "--file",
        "Sample ID",
        "--person",
        "Sample ID",
    ]
    uams += ["--positive", "PwPD", "--no-cache", "--target"]
    simulated = phonate.simulate(scratch / "simulated", people=200)

    def study(own):
        return ["study", *uams, "Label", "-o", own / "uams"]

    def validate(own):
        return ["validate", own / "uams/model.phonate", simulated, "--target", "parkinsons", "-o", own / "v"]

    def large(share):
        table = write_table(scratch / f"{share:.2f}.parquet", share)
        return lambda own: ["study", table, "--target", "parkinsons", "-o", own / "large"]

    once = {"rounds": 1, "warm_up": False}
    cases = {
        "`study` of UAMS": (study, {}),
        "`study` with a wrong column": (
            lambda own: ["study", *uams, "Lable", "-o", own / "none"],
            {"status": 2, "rounds": 7},
        ),
        "`methods`": (lambda _: ["methods"], {"rounds": 7}),
        "`validate` of UAMS's model on 200 simulated people": (validate, {"rounds": 1}),
        "`simulate`, 200 people": (lambda own: ["simulate", "--people", 200, "-o", own / "cohort"], {}),
        "the first `demo`": (lambda own: ["demo", "-o", own / "demo"], {"first_run": True, "warm_up": False}),
        "`study` of a tenth of an mPower-shaped table": (large(1 / 10), once),
        "`study` of a third of it": (large(1 / 3), once),
    }
    for name, (arguments, options) in cases.items():
        if not words or any(word in name for word in words):
            yield compare(name, sources, scratch, arguments, **options)


def main(commit, *words):
    with tempfile.TemporaryDirectory() as name:
        sources = [checked_out(commit, Path(name)), ROOT / "src"]
        for source in sources:
            compileall.compile_dir(source, quiet=1)
        header = ["command", "before, s", "now, s", "faster by", "before, GB", "now, GB"]
        print_table(header, rows(sources, Path(name), words))


if __name__ == "__main__":
    main(*sys.argv[1:])
