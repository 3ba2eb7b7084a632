"""Time and memory of `phonate import mpower` on a simulated export of the real one's size.

The import opens no recording, so the 130,044 files of the cache are empty.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import print_table

from phonate.cohort.mpower import schema, simulated_tables
from phonate.cohort.voices import draw_person

PEOPLE, RECORDINGS = 5_826, 65_022


def write_export(folder):
    random = np.random.default_rng(0)
    people = [draw_person(random, parkinsons=n % 6 == 0, effect=1, confounding=0) for n in range(PEOPLE)]
    participants = simulated_tables.enrol(people, random)
    voice = simulated_tables.voice_table(participants, RECORDINGS // PEOPLE + 1, random)[:RECORDINGS]
    voice.to_csv(folder / "voice.csv", index=False)
    simulated_tables.demographics_table(participants, random).to_csv(folder / "people.csv", index=False)
    simulated_tables.pdq8_table(participants, random).to_csv(folder / "pdq8.csv", index=False)
    simulated_tables.updrs_table(participants, random).to_csv(folder / "updrs.csv", index=False)
    for column in (schema.VOWEL, schema.COUNTDOWN):
        for handle in voice[column]:
            home = folder / "cache" / str(handle % 1000) / str(handle)
            home.mkdir(parents=True)
            (home / f"{column}-{handle:x}.tmp").touch()
            (home / ".cacheMap").touch()


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_export(folder)
        command = [sys.executable, "-c", "from phonate.cli.main import main; main()", "import", "mpower"]
        start = time.perf_counter()
        subprocess.run([*command, folder, "-o", folder / "cohort.csv"], check=True, stdout=sys.stderr)
        wall_s = time.perf_counter() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s, peak_mb = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print_table(
        ["recordings", "audio files", "wall s", "CPU s", "peak MB"],
        [[f"{RECORDINGS:,}", f"{2 * RECORDINGS:,}", f"{wall_s:.1f}", f"{cpu_s:.1f}", f"{peak_mb:.0f}"]],
    )


if __name__ == "__main__":
    main()
