"""A cohort's recordings are judged with their rooms, exactly as one recording is."""

import pandas as pd
import pytest
import soundfile

import phonate
from phonate.core.parallel import Workers
from phonate.features.batch import Batch
from phonate.features.jobs import Inspect, Recording, attempt
from phonate.workflows.cohort_inputs import inspected
from tests.voices import RATE, noise, vowel


def test_a_room_refuses_a_take_and_gives_its_background_as_in_screening(tmp_path, caplog):
    level_dbfs = phonate.measure(vowel(2)).recording["level_dbfs"]
    below_db = {"quiet": 40, "just quiet enough": 16, "loud": 10}
    for name, gap in below_db.items():
        soundfile.write(tmp_path / f"{name}.wav", noise(1, level_dbfs - 12 - gap, band_hz=(200, 3000)), RATE)
    (tmp_path / "broken.wav").write_bytes(b"no sound")
    rows = pd.DataFrame({"person": [*below_db, "broken", "none"], "ill": [0, 1, 1, 0, 1]})
    rows["file"], rows["room_file"] = rows["person"] + ".flac", [*rows["person"][:4] + ".wav", ""]
    for seed, file in enumerate(rows["file"]):
        soundfile.write(tmp_path / file, vowel(2, seed=seed, f0_hz=110 + 15 * seed).samples / 4, RATE)
    rows.to_csv(tmp_path / "cohort.csv", index=False)
    cohort = phonate.read_cohort(tmp_path / "cohort.csv", target="ill")
    alone = {
        f"{name}.flac": attempt(Inspect(), Recording(tmp_path / f"{name}.flac", tmp_path / f"{name}.wav"))
        for name in below_db
    }
    assert [verdict.reason for verdict in alone.values()] == [None, None, "noisy"]

    for _ in ("computed", "cached"):
        kept = inspected(cohort, Batch(Workers(1))).recordings.set_index("file")
        assert set(rows["file"]) - set(kept.index) == {"loud.flac"}
        for file in ("quiet.flac", "just quiet enough.flac"):
            assert kept["noise_dbfs"][file] == pytest.approx(alone[file].facts["noise_dbfs"])
    assert "broken.wav" in caplog.text
    assert len(inspected(cohort, Batch(Workers(1)), in_rooms=False).recordings) == 5
