"""Timing shared by the benchmarks: rivals take turns in one run, so drift cancels in the ratio."""

import os
import statistics
import sys
import time
from pathlib import Path

from threadpoolctl import threadpool_limits


def data_folder():
    if not os.environ.get("PHONATE_TEST_DATA"):
        sys.exit("Set PHONATE_TEST_DATA to the folder of real recordings.")
    return Path(os.environ["PHONATE_TEST_DATA"]).resolve()


def cpu_milliseconds(*calls, rounds=7):
    """Each call's median CPU time on one core, after a warm-up."""
    times = [[] for _ in calls]
    for call in calls:
        call()
    with threadpool_limits(1):
        for _ in range(rounds):
            for call, taken in zip(calls, times, strict=True):
                start = time.process_time()
                call()
                taken.append(1000 * (time.process_time() - start))
    return [statistics.median(taken) for taken in times]


def print_table(header, rows):
    """A Markdown table, ready for the docs."""
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
