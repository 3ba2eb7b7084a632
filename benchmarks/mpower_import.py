"""Time and memory of `phonate import mpower` on a simulated export of the real one's size.

The import opens no recording, so the 130,044 files of the cache are empty.
"""

import tempfile
from pathlib import Path

import numpy as np
from timing import print_table, run_phonate

from phonate.cohort.mpower import schema
from phonate.simulation import mpower_tables
from phonate.simulation.voices import draw_person

PEOPLE, RECORDINGS = 5_826, 65_022


def write_export(folder):
    random = np.random.default_rng(0)
    people = [draw_person(random, parkinsons=n % 6 == 0, effect=1, confounding=0) for n in range(PEOPLE)]
    participants = mpower_tables.enrol(people, random)
    voice = mpower_tables.voice_table(participants, RECORDINGS // PEOPLE + 1, random)[:RECORDINGS]
    voice.to_csv(folder / "voice.csv", index=False)
    mpower_tables.demographics_table(participants, random).to_csv(folder / "people.csv", index=False)
    mpower_tables.pdq8_table(participants, random).to_csv(folder / "pdq8.csv", index=False)
    mpower_tables.updrs_table(participants, random).to_csv(folder / "updrs.csv", index=False)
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
        seconds, peak = run_phonate("import", "mpower", folder, "-o", folder / "cohort.csv")
    print_table(
        ["recordings", "audio files", "seconds", "peak GB"],
        [[f"{RECORDINGS:,}", f"{2 * RECORDINGS:,}", f"{seconds:.1f}", f"{peak:.2f}"]],
    )


if __name__ == "__main__":
    main()
