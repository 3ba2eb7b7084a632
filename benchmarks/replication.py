"""Both replications, on the real cohorts and on simulated mPower exports of the papers' sizes.

    python benchmarks/replication.py FOLDER [RUN...] [--jobs N] [--cached]

The runs are uams, voiced, singh-xu-mfcc, singh-xu-rest and ozkanca; by default all but singh-xu-rest, which
trains the networks on 1,000 images. Each is the `phonate replicate` command, with no cache unless --cached.
The exports are simulated once, untimed, and stay in FOLDER beside the reports. Memory is the largest sum of
the resident sizes of the command and its workers, which counts what they share more than once.
"""

import argparse
from pathlib import Path

import pandas as pd
from timing import data_folder, print_table, run_phonate

import phonate

RUNS = ("uams", "voiced", "singh-xu-mfcc", "ozkanca", "singh-xu-rest")
OZKANCA_PEOPLE = 921


def imported(folder, jobs, **settings):
    table = folder / "cohort.csv"
    if not table.exists():
        phonate.simulate(folder / "export", layout="mpower", jobs=jobs, **settings)
        phonate.import_mpower(folder / "export", table)
    return table


def singh_xu_table(folder, jobs):
    """Somewhat over 1,000 recordings, 14% of the people with Parkinson's. The command draws 1,000."""
    return imported(folder / "mpower-all", jobs, people=380, recordings=3, case_share=0.14)


def ozkanca_table(folder, jobs):
    """The first 921 diagnosed people who answered both surveys."""
    table = imported(folder / "mpower-diagnosed", jobs, people=1200, case_share=1)
    rows = pd.read_csv(table).query("parkinsons == 1").dropna(subset=["depressed", "severity"])
    kept = table.with_name("answered.csv")
    rows[rows["person"].isin(rows["person"].unique()[:OZKANCA_PEOPLE])].to_csv(kept, index=False)
    return kept


def arguments(run, folder, jobs):
    if run == "uams":
        table = data_folder() / "uams/Demographics_age_sex.csv"
        columns = ["--target", "Label", "--positive", "PwPD", "--person", "Sample ID"]
        return ["singh-xu", table, *columns, "--audio", table.parent]
    if run == "voiced":
        return ["ozkanca", data_folder() / "voiced/cohort.csv", "--target", "disorder", "--severity", "vhi"]
    if run == "ozkanca":
        return ["ozkanca", ozkanca_table(folder, jobs)]
    sets = ["mfcc"] if run == "singh-xu-mfcc" else ["waveform-image", "samples"]
    return ["singh-xu", singh_xu_table(folder, jobs), *(f"--method={name}" for name in sets)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("runs", nargs="*", metavar="RUN")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--cached", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.runs) - set(RUNS):
        parser.error(f"There is no run {unknown.pop()}. Choose from {', '.join(RUNS)}.")
    rows = []
    for run in options.runs or RUNS[:-1]:
        work = ["-o", options.folder / run, "--jobs", options.jobs, *["--no-cache"] * (not options.cached)]
        seconds, peak = run_phonate("replicate", *arguments(run, options.folder, options.jobs), *work)
        rows.append([run, options.jobs, f"{seconds:.0f}", f"{peak:.2f}"])
    print_table(["run", "jobs", "seconds", "peak GB"], rows)


if __name__ == "__main__":
    main()
