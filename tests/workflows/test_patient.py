import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import phonate
from phonate.audio.encode import encode
from phonate.evaluation.measures import LINEAR, Measure
from phonate.evaluation.norms import percentile_among


@pytest.fixture(scope="module")
def voice(voices_table):
    path = voices_table.parent / pd.read_csv(voices_table)["file"][0]
    return path, phonate.measure(path).measures["hnr_db"]


def norms(hnr):
    """Of the 40 healthy women aged 70, ten have an HNR below `hnr`. Everybody else's is far above it."""
    like = pd.DataFrame({"diagnosis": "HC", "age": 70, "sex": "F", "hnr_db": hnr - 0.95 + np.arange(40) / 10})
    unlike = [
        like.assign(hnr_db=like["hnr_db"] + 20, **one)
        for one in ({"diagnosis": "PD"}, {"age": 30}, {"sex": "M"})
    ]
    rows = pd.concat([like, *unlike], ignore_index=True)
    return rows.assign(person="nobody" + rows.index.astype(str), f0_hz=150 + rows.index / 3)


def test_intervals_cover_the_true_percentile_with_few_controls():
    random, covered = np.random.default_rng(0), []
    for value in random.lognormal(size=150):
        found = percentile_among(value, Measure("x", "x", "", random.lognormal(size=8), LINEAR), np.arange(8))
        covered.append(found.low <= 100 * stats.lognorm.cdf(value, 1) <= found.high)
    assert np.mean(covered) >= 0.95


@pytest.mark.parametrize(
    "relabel",
    [
        lambda rows: pd.concat(
            [rows.assign(task="vowel"), rows.assign(task="speech", hnr_db=rows["hnr_db"] - 9)]
        ),
        lambda rows: rows.assign(parkinsons=rows.pop("diagnosis").map({"HC": "no", "PD": "yes"})),
        lambda rows: rows.assign(is_control=(rows.pop("diagnosis") == "HC").astype(int)),
        lambda rows: rows.assign(smoking_status=rows.index % 2, arm=rows.pop("diagnosis")),
    ],
)
def test_only_controls_of_like_age_and_sex_count(voice, relabel):
    found = phonate.measure_patient(voice[0], relabel(norms(voice[1])), age=68, sex="female").measures[
        "hnr_db"
    ]
    exact = stats.binomtest(10, 40).proportion_ci()
    assert (found.controls, found.percentile) == (40, pytest.approx(100 * 10.5 / 41))
    assert [found.low, found.high] == pytest.approx([100 * exact.low, 100 * exact.high])


def test_without_the_patients_sex_pitch_gets_no_percentile(voice):
    patient = phonate.measure_patient(voice[0], norms(voice[1]))
    assert (patient.measures["hnr_db"].controls, patient.measures["f0_hz"].controls) == (120, 0)


@pytest.mark.parametrize(
    ("change", "age", "message"),
    [
        (lambda rows: rows, 95, "Too few controls: the table has 0 of that sex and near the age of 95"),
        (lambda rows: rows.replace({"HC": "A", "PD": "B"}), 70, "Say which are the controls"),
        (lambda rows: rows.replace({"F": 1, "M": 0}), 70, "No control has the sex 'female'"),
        (lambda rows: rows.rename(columns={"hnr_db": "HNR", "f0_hz": "F0"}), 70, "none of phonate's"),
    ],
)
def test_norms_that_do_not_fit_get_a_message(voice, change, age, message):
    with pytest.raises(phonate.UsageError, match=message):
        phonate.measure_patient(voice[0], change(norms(voice[1])), age=age, sex="F")


def test_the_page_is_private_names_no_control_and_replaces_only_such_a_page(voice, cli, tmp_path):
    norms(voice[1]).to_csv(tmp_path / "norms.csv", index=False)
    page = tmp_path / "patient.html"
    call = ("measure", voice[0], "--norms", tmp_path / "norms.csv", "--age", 70, "--sex", "f", "-o", page)
    assert [cli(*call)[0], cli(*call)[0]] == [0, 0]
    text = page.read_text("utf-8")
    assert "Private." in text and "40 controls of the same sex" in text and "nobody" not in text
    page.write_text("my notes")
    assert (cli(*call)[0], page.read_text()) == (2, "my notes")


def test_a_patient_in_the_table_is_not_their_own_control_and_is_measured_at_the_controls_rate(
    voices_table, cli, tmp_path
):
    rows = pd.read_csv(voices_table).query("parkinsons == 0").head(7).assign(age=60, sex="F")
    rows["file"] = [voices_table.parent / file for file in rows["file"]]
    rows[["file", "age", "sex"]].to_csv(tmp_path / "norms.csv", index=False)
    own = rows["file"].iloc[0]
    listed = json.loads(cli("measure", own, "--norms", tmp_path / "norms.csv", "--json", "--jobs", 1)[1])
    assert [listed["norms"][key] for key in ("controls", "age", "same_sex")] == [6, 60, True]
    (tmp_path / "fine.flac").write_bytes(encode(phonate.load_audio(own).resampled(44_100)))
    fine = phonate.measure_patient(tmp_path / "fine.flac", tmp_path / "norms.csv", jobs=1)
    assert fine.comparison.rate == 16_000
    assert fine.measures["dfa"].value == pytest.approx(listed["measures"]["dfa"], abs=0.003)
