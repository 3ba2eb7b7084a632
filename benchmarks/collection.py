"""A collection under load, on loopback: 50 participants at once, with an empty store and with 10,000 visits.

python -m benchmarks.collection [--rounds 3] [--visits 10000]

The voices are simulated. The stored visits are copies of one real visit's rows, without their audio files.
"""

import argparse
import statistics
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import psutil

import phonate
from benchmarks.timing import print_table
from phonate.app.collection.store import Store
from tests.app.collection.studies import Phone, collecting, protocol_file, wav
from tests.voices import vowel

PARTICIPANTS = 50
ALONE = 10
RATE = 48_000
VISITS_EACH = 3
VOICE = wav(vowel(10, rate=RATE).samples, RATE)
ROOM = wav(np.random.default_rng(0).normal(0, 3e-4, 3 * RATE), RATE)


def timed(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def client_of(server, statuses):
    hooks = {"response": [lambda response: statuses.update([response.status_code])]}
    return httpx.Client(base_url=server.address, trust_env=False, timeout=200, event_hooks=hooks)


def crowd(server, folder, name):
    """Everyone consents, answers and then sends both takes at the same moment."""
    together, statuses, waits = threading.Barrier(PARTICIPANTS), [], []

    def take_part(invitation):
        statuses.append(own := Counter())
        with client_of(server, own) as client:
            together.wait(200)
            phone = Phone(client, invitation.link).begin()
            for _ in range(2):
                waits.append(timed(phone.send, VOICE, phone.label(), ROOM))

    invitations = phonate.invite(folder, *(f"{name}x{number}" for number in range(PARTICIPANTS)))
    process, peak = psutil.Process(server.pid), 0
    with ThreadPoolExecutor(PARTICIPANTS) as threads:
        running = [threads.submit(take_part, one) for one in invitations]
        while not all(one.done() for one in running):
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.1)
        for one in running:
            one.result()
    counted = sum(statuses, Counter())
    errors = counted.total() - counted[200]
    return [
        counted.total(),
        errors,
        f"{statistics.median(waits):.1f} s",
        f"{max(waits):.1f} s",
        f"{peak / 1e6:.0f} MB",
    ]


def alone(server, folder, name):
    """The median time of each step with nobody else about, and the server's processor time for it."""
    process, steps = psutil.Process(server.pid), {}

    def step(label, work, *arguments, **options):
        before = sum(process.cpu_times()[:2])
        seconds = timed(work, *arguments, **options)
        steps.setdefault(label, []).append((seconds, sum(process.cpu_times()[:2]) - before))

    researcher = {"Authorization": f"Bearer {server.link.partition('=')[2]}"}
    with client_of(server, statuses := Counter()) as client:
        client.get("/api/progress", headers=researcher)  # a server reads what is stored once, as it starts
        for invitation in phonate.invite(folder, *(f"{name}x{number}" for number in range(ALONE))):
            phone = Phone(client, invitation.link).begin()
            step("open the link", phone.call, "GET")
            step("save an answer", phone.answer, "baseline", age=60)
            step("save a take", phone.send, VOICE, phone.label(), ROOM)
            step("the researcher's page", client.get, "/api/progress", headers=researcher)
        step("withdraw", phone.call, "DELETE")
    assert set(statuses) == {200}, statuses
    return {
        label: f"{1000 * np.median(times, axis=0)[0]:.0f} ms ({1000 * np.mean(times, axis=0)[1]:.0f})"
        for label, times in steps.items()
    }


def fill(folder, visits):
    store = Store.open(folder)
    with store.revising() as database:

        def copy(table, row, **changes):
            cells = {name: row[name] for name in row.keys() if name != "id"} | changes  # noqa: SIM118
            marks = ", ".join("?" * len(cells))
            return database.execute(
                f"INSERT INTO {table} ({', '.join(cells)}) VALUES ({marks})", [*cells.values()]
            ).lastrowid

        visit = database.execute("SELECT * FROM visits WHERE finished_at NOTNULL").fetchone()
        person = database.execute("SELECT * FROM people WHERE id = ?", [visit["person"]]).fetchone()
        consent = database.execute("SELECT * FROM consents WHERE person = ?", [person["id"]]).fetchone()
        attempts = database.execute("SELECT * FROM attempts WHERE visit = ?", [visit["id"]]).fetchall()
        for number in range(visits):
            if not number % VISITS_EACH:
                owner = copy("people", person, name=f"stored{number}", link_hash=str(number))
                copy("consents", consent, person=owner)
            stored = copy(
                "visits", visit, person=owner, name=store.protocol.visits[number % VISITS_EACH].name
            )
            for attempt in attempts:
                copy("attempts", attempt, visit=stored)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, choices=range(1, 11), default=3)
    parser.add_argument("--visits", type=int, choices=range(1, 100_001), metavar="N", default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "study"
        with collecting(protocol_file(Path(scratch)), folder) as server:
            empty = alone(server, folder, "empty")
            rounds = [
                [number + 1, *crowd(server, folder, f"round{number}")] for number in range(options.rounds)
            ]
            fill(folder, options.visits)
            full = alone(server, folder, "full")
            rounds.append([f"with {options.visits:,} visits", *crowd(server, folder, "last")])
    print_table(["round", "requests", "errors", "median take", "slowest take", "peak memory"], rounds)
    print_table(
        ["step (processor ms)", "empty", f"{options.visits:,} visits"],
        [[step, empty[step], full[step]] for step in empty],
    )


if __name__ == "__main__":
    main()
