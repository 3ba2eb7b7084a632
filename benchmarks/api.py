"""The API's latency for a 10 s clip, and its errors and memory under eight clients. The voices are simulated.

python -m benchmarks.api [--model FILE] [--seconds 120]
"""

import argparse
import itertools
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import psutil

import phonate
from benchmarks.timing import print_table
from phonate.simulation.voices import draw_person, record, record_room
from tests.app.driving import served, wav

CLIENTS = 8
ROUNDS = 20
RATE = 48_000


def simulated_model(folder, method="auto", rate=None):
    table = Path(folder) / "cohort.csv"
    if not table.exists():
        phonate.simulate(folder, people=60, effect=1.5, rate=RATE)
    cohort = phonate.read_cohort(table, target="parkinsons")
    return phonate.run_study(cohort, method, repeats=1, rate=rate).model


def simulated_visits(count):
    """New people's 10 s vowels, each with 3 s of their room."""
    random = np.random.default_rng(1)
    people = [draw_person(random, parkinsons=bool(n % 2), effect=1.5, confounding=0) for n in range(count)]
    return [
        (record(one, random, seconds=10, rate=RATE), record_room(one, random, seconds=3, rate=RATE))
        for one in people
    ]


def ask(client, route, files):
    """The status, or the name of the failure, and the milliseconds taken."""
    start = time.perf_counter()
    try:
        status = client.post(route, files=files).status_code
    except httpx.HTTPError as error:
        status = type(error).__name__
    return status, 1000 * (time.perf_counter() - start)


def latency(link, uploads):
    rows = []
    with httpx.Client(base_url=link, timeout=60) as client:
        for route in ("/api/screen", "/api/report"):
            statuses, times = zip(*(ask(client, route, files) for files in uploads), strict=True)
            assert set(statuses) == {200}, statuses
            rows.append([route, *(f"{ms:.0f}" for ms in (times[0], statistics.median(times), max(times)))])
    print_table(["one client", "first (ms)", "median (ms)", "slowest (ms)"], rows)


def load(server, uploads, seconds):
    process, end = psutil.Process(server.pid), time.monotonic() + seconds

    def client(number):
        turns = itertools.islice(itertools.cycle(uploads), number, None)
        with httpx.Client(base_url=server.link, timeout=60) as session:
            return [
                ask(session, "/api/screen", files)
                for files in itertools.takewhile(lambda _: time.monotonic() < end, turns)
            ]

    megabytes = []
    with ThreadPoolExecutor(CLIENTS) as pool:
        answers = pool.map(client, range(CLIENTS))
        while time.monotonic() < end:
            megabytes.append(process.memory_info().rss / 1e6)
            time.sleep(0.25)
        statuses, times = zip(*itertools.chain(*answers), strict=True)
    row = [
        f"{len(times) / seconds:.1f}",
        dict(Counter(statuses)),
        f"{statistics.median(times):.0f}",
        ", ".join(f"{quarter.max():.0f}" for quarter in np.array_split(megabytes, 4)),
    ]
    header = [
        f"{CLIENTS} clients, {seconds:g} s: answers/s",
        "statuses",
        "median (ms)",
        "peak MB in each quarter",
    ]
    print_table(header, [row])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="by default `auto`, on simulated voices")
    parser.add_argument("--seconds", type=float, default=120)
    options = parser.parse_args()
    uploads = [{"audio": wav(vowel), "room": wav(room)} for vowel, room in simulated_visits(ROUNDS)]
    with tempfile.TemporaryDirectory() as folder:
        path = options.model or Path(folder) / "model.phonate"
        if not options.model:
            simulated_model(folder).save(path)
        with served(path) as server:
            latency(server.link, uploads)
            print()
            load(server, uploads, options.seconds)


if __name__ == "__main__":
    main()
