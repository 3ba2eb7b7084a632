"""`phonate features` keeps a table's own columns, and a study does not take them for the voice."""

import pandas as pd
import pytest

import phonate
from phonate.features import table_formats
from phonate.features.names import is_feature_name
from phonate.features.recipe import Recipe
from phonate.features.sets import FEATURE_SETS

TIMBRE = FEATURE_SETS["timbre"].module.NAMES
OWN = {
    "Sample": ["sim001_1", "gone", "sim002_1", "sim003_1"],
    "subject": ["007", "008", "009", "010"],
    "label": ["1", "0", "0", "1"],
    "dose, mg": ["100", "", "0.50", "250"],
    "=note": ["=1+1", 'a "b",\nc', "Zoë", "@x"],
    "Problem": ["tremor", "", "", "falls"],
    TIMBRE[0]: ["1", "2", "5", "3"],
}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_own_columns_stay_text_and_are_no_predictors(suffix, voices_table, tmp_path, monkeypatch):
    monkeypatch.setattr(table_formats, "_GROUP_VALUES", 3 * len(TIMBRE))
    pd.DataFrame(OWN).to_csv(tmp_path / "cohort.csv", index=False)
    output, audio = tmp_path / f"out.{suffix}", voices_table.parent / "audio"
    for _ in range(2):  # the second run replaces the first
        sources = [tmp_path / "cohort.csv", audio / "sim004_1.flac"]
        phonate.write_features(sources, "timbre", output, audio=audio, jobs=1)
    expected = {f"table.{name}" if name in ("Problem", TIMBRE[0]) else name: [*OWN[name], ""] for name in OWN}
    if suffix == "csv":
        written = pd.read_csv(output, dtype=str, keep_default_na=False).rename(columns={"'=note": "note"})
        assert written.pop("note").tolist() == ["'=1+1", 'a "b",\nc', "Zoë", "'@x", ""]
        del expected["=note"]
    else:
        written = pd.read_parquet(output)
    assert list(written) == ["file", "problem", *expected, *TIMBRE]
    assert written[list(expected)].to_dict("list") == expected
    cohort = phonate.read_cohort(output, target="label")
    assert (set(cohort.predictors), cohort.rows["person"].tolist()) == (set(TIMBRE), ["007", "009", "010"])
    assert cohort.unused["dose, mg"] == "not measured by phonate"
    assert "dose, mg" in phonate.read_cohort(output, target="label", predictors="dose*").predictors


def test_a_column_named_problem_does_not_make_a_table_one_of_features(voices_table):
    table = pd.read_csv(voices_table).assign(problem="tremor")
    assert phonate.read_cohort(table, target="parkinsons", audio=voices_table.parent).has_audio
    with pytest.raises(phonate.UsageError, match="None of the recordings"):
        phonate.read_cohort(table, target="parkinsons")


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_every_sets_names_are_known(name):
    names = Recipe.plan(name, rate=8_000, durations=[1], trim=None).names()
    assert all(
        is_feature_name(one) and is_feature_name(f"{name}.{one}") for one in names[:: len(names) // 3000 + 1]
    )
