"""Only what is known to be a measure of the voice is credited to it."""

import numpy as np
import pandas as pd
import pytest

import phonate
from phonate.core.calls import IncompleteCall
from phonate.features.recipe import Recipe
from phonate.features.sets import FEATURE_SETS

ACOUSTIC = [
    *("Jitter (local)", "jitter_ppq5", "localShimmer", "HNR (dB)", "HNRMean", "CPPS", "meanF0Hz", "stdevF0"),
    *("F0 SD", "F1", "f2_bandwidth", "MFCC 3", "mfcc_12_delta_std", "spectral_centroid_mean", "zcr", "pitch"),
    *(
        "PPE",
        "MDVP:Fo(Hz)",
        "zero_crossing_rate",
        "wav2vec_17",
        "H1-H2",
        "loudness_sma3_amean",
        "chroma_stft",
    ),
]
CLINICAL = [
    *("tremor", "speech", "vhi", "energy", "energy_mean", "mood_sd", "LEDD", "moca", "smoker", "intensity"),
    *(
        "rest_tremor_hz",
        "pain_intensity",
        "jitter_rating",
        "pitch_score",
        "voice_handicap",
        "B12",
        "B1",
        "D2",
    ),
    *("hr_mean", "gait_jitter", "eeg_spectral_entropy", "eeg_delta", "years_since_onset", "mean", "sample1"),
    *(
        "rms",
        "hospital",
        "weight_kg",
        "vocal_fatigue",
        "hearing_db",
        "Ea",
        "hrv_dfa",
        "q1",
        "log_dose",
        "duration",
    ),
]


def table_of(*headers, **columns):
    values = np.random.default_rng(0).normal(size=(12, len(headers)))
    people = pd.DataFrame({"person": list("abcdefghijkl"), "label": [0, 1] * 6})
    return people.join(pd.DataFrame(values, columns=headers)).assign(**columns)


def read(table, **options):
    return phonate.read_cohort(table, target="label", **options)


def suggestion(table):
    with pytest.raises(IncompleteCall, match="not recognisably acoustic") as stop:
        read(table)
    return str(stop.value), [value for name, value in stop.value.add if name == "predictors"]


def test_acoustic_columns_need_no_option():
    cohort = read(table_of(*ACOUSTIC, "age_mean", "test_time"))
    assert (set(cohort.predictors), cohort.on_trust) == (set(ACOUSTIC), ())


@pytest.mark.parametrize("half", [CLINICAL[::2], CLINICAL[1::2]])
def test_other_columns_stop_the_study_and_the_suggestion_leaves_them_out(half):
    table = table_of(*ACOUSTIC[:9], *half[:5], *ACOUSTIC[9:], *half[5:])
    message, patterns = suggestion(table)
    assert [header for header in half if repr(header) not in message] == []
    assert patterns == ["Jitter (local):F0 SD", "F1:chroma_stft"]
    cohort = read(table, predictors=patterns)
    assert set(cohort.predictors) == set(ACOUSTIC) and set(half) < set(cohort.unused)


@pytest.mark.parametrize("header", ["F1", "pitch", "loudness", "PPE"])
def test_an_item_or_a_rating_under_an_acoustic_name_is_told_by_its_values(header):
    message, patterns = suggestion(table_of("hnr", **{header: [0, 4, 1, 3] * 3}))
    assert repr(header) in message and patterns == ["hnr"]


def test_a_numbered_series_is_suggested_only_where_nothing_is_recognised():
    series = [f"f{number}" for number in range(12)]
    assert suggestion(table_of(*series, "dose", item1=[0, 1, 2] * 4, item2=[1, 2] * 6))[1] == ["f0:f11"]
    assert suggestion(table_of("dose", "moca"))[1] == ["COLUMN"]


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        ("emb*", {"emb[1]", "emb[2]"}),
        ("EMB[?]", {"emb[1]", "emb[2]"}),
        (["emb[2]", "mdvp:rap"], {"emb[2]", "MDVP:RAP"}),
        ("MDVP:RAP:Shimmer:APQ3", {"MDVP:RAP", "emb[1]", "Shimmer:APQ3"}),
        ("person:MDVP:RAP", {"MDVP:RAP"}),
        ("vocal_age", {"vocal_age"}),
    ],
)
def test_names_globs_and_ranges(patterns, expected):
    table = table_of("MDVP:RAP", "total_UPDRS", "emb[1]", "Shimmer:APQ3", "emb[2]", "dose", "vocal_age")
    cohort = read(table, predictors=patterns)
    assert set(cohort.predictors) == expected
    assert set(cohort.on_trust) == expected - {"MDVP:RAP", "Shimmer:APQ3"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predictors": "jiter"}, "no column 'jiter'.*Did you mean 'jitter'"),
        ({"predictors": "label"}, "'label' is taken as target"),
        ({"predictors": "jitter", "audio": "."}, "table of ready features"),
    ],
)
def test_predictors_that_cannot_be(options, message):
    with pytest.raises(phonate.UsageError, match=message):
        read(table_of("jitter"), **options)


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_every_set_is_recognised_without_the_columns_that_mark_it_as_phonates(name):
    names = list(Recipe.plan(name, rate=8_000, durations=[1], trim=None).names())[:150]
    assert set(read(table_of(*names)).predictors) == set(names)


def test_a_table_of_measures_with_labels_added(voices_table, tmp_path):
    files = sorted((voices_table.parent / "audio").iterdir())[:2]
    measures = phonate.write_measures(files, tmp_path / "measures.csv", jobs=1)[0].measures
    cohort = read(pd.read_csv(tmp_path / "measures.csv").assign(person=["a", "b"], label=[0, 1], vhi=[3, 60]))
    assert {"f0_hz", "hnr_db"} <= set(cohort.predictors) <= set(measures)


@pytest.mark.parametrize(
    ("file", "options", "count"),
    [
        ("parkinsons.data", {"target": "status", "person": "name", "person_pattern": "(.*)_"}, 22),
        ("pd_speech_features.csv", {"target": "class", "person": "id"}, 752),
        ("parkinsons_updrs.csv", {"target": "sex", "person": "subject#"}, 16),
    ],
)
def test_the_public_tables(file, options, count, data):
    cohort = phonate.read_cohort(data / "tables" / file, **options)
    assert len(cohort.predictors) == count
