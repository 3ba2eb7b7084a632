import numpy as np
import pandas as pd
import pytest

import phonate
from phonate.simulation.voices import draw_person, record


def class_gaps(**settings):
    random = np.random.default_rng(0)
    people = [draw_person(random, parkinsons=bool(number % 2), **settings) for number in range(4000)]
    table = pd.DataFrame(
        [one.traits | {"age": one.age / 10, "male": one.sex == "male"} for one in people]
    ).astype(float)
    return table[1::2].mean() - table[::2].mean()


def test_with_no_effect_and_no_confounding_the_classes_are_alike():
    assert class_gaps(effect=0, confounding=0).abs().max() < 0.12


def test_effect_changes_the_voice_and_confounding_the_people():
    ill, old = class_gaps(effect=1, confounding=0), class_gaps(effect=0, confounding=1)
    assert ill["tremor"] > 0.9 and abs(ill["age"]) < 0.12
    assert (old["age"], old["male"]) == pytest.approx((2, 0.4), abs=0.1)


def test_a_person_keeps_their_voice_and_passes_the_gate():
    random = np.random.default_rng(0)
    people = [draw_person(random, parkinsons=True, effect=2, confounding=0) for _ in range(12)]
    visits = [
        [phonate.measure(record(one, random, seconds=2.5, rate=16_000)).measures for _ in range(2)]
        for one in people
    ]
    for name in ("f0_hz", "hnr_db", "f2_hz"):
        assert np.corrcoef([[visit[name] for visit in pair] for pair in visits], rowvar=False)[0, 1] > 0.7


def test_a_real_cohort_table_is_not_overwritten(tmp_path):
    (tmp_path / "cohort.csv").write_text("person,file\n")
    with pytest.raises(phonate.UsageError, match="overwritten"):
        phonate.simulate(tmp_path, people=2)


def test_speech_is_simulated_at_a_rate_below_its_consonants(tmp_path):
    phonate.simulate(tmp_path, people=1, tasks=["syllables", "speech"], seconds=3, rate=6000, jobs=1)
    assert [phonate.load_audio(path).rate for path in (tmp_path / "audio").iterdir()] == [6000, 6000]
