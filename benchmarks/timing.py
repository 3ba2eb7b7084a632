"""Timing shared by the benchmarks: rivals take turns in one run, so drift cancels in the ratio."""

import contextlib
import itertools
import os
import statistics
import sys
import tempfile
import threading
import time
import tracemalloc
from pathlib import Path

import psutil
from threadpoolctl import threadpool_limits

CLIPS = [(10, 44_100), (3, 8_000), (60, 48_000)]  # seconds and Hz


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


def peak_megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def run_phonate(*arguments, environment=None, status=0):
    """Wall seconds, and the peak resident memory in GB of the command and its workers together."""
    command = [sys.executable, "-m", "phonate", *map(str, arguments)]
    with tempfile.TemporaryFile() as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output, stderr=output, env=os.environ | (environment or {}))
        waiter = threading.Thread(target=process.communicate)
        waiter.start()
        while waiter.is_alive():
            with contextlib.suppress(psutil.Error):
                peak = max(
                    peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)])
                )
            waiter.join(0.2)
        seconds = time.perf_counter() - start
        if process.returncode != status:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read().decode()[-2000:]}")
    return seconds, peak / 1e9


def print_table(header, rows):
    """A Markdown table, ready for the docs."""
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
