"""What could be read in two ways stops the study, and an option settles it. All else changes nothing."""

import numpy as np
import pandas as pd
import pytest

import phonate
from tests.cohorts import feature_table, study_of


@pytest.fixture
def table():
    return feature_table(20, 3, recordings=2, effect=1)


def read(table, **options):
    return phonate.read_cohort(table, target="label", **options)


def count_people(table, **options):
    return len(set(read(table, **options).people))


@pytest.mark.parametrize(
    "spellings", [("{:03}", "{}"), ("{}", "{}.0"), ("P-{:02}", "p{}"), ("Zoë {}", "Zoe {}")]
)
def test_one_id_in_two_spellings(spellings, table):
    table["person"] = [form.format(7 + 100 * number) for number in range(20) for form in spellings]
    first, second = (form.format(7) for form in spellings)
    with pytest.raises(
        phonate.UsageError, match=rf"'{first}' \(line 2\) and '{second}' \(line 3\).*similar_ids"
    ):
        read(table, person_pattern=".*")
    assert count_people(table, person_pattern=".*", similar_ids="same") == 20
    assert count_people(table, person_pattern=".*", similar_ids="different") > 20


def test_ids_that_only_share_their_digits_are_no_doubt(table):
    ids = ["1-11", "11-1", "111", "1.1", "1.10", "10", "100", "0"]
    assert count_people(table[:16:2].assign(person=ids)) == 8


@pytest.mark.parametrize("known", ["age", "sex"])
def test_two_sites_that_each_number_from_one(known, table):
    north = table[["person", "mfcc0"]].assign(site="north", label=1, age=58, sex="M")
    both = pd.concat([north, north.assign(site="south", label=0, age=35, sex="F", mfcc0=-north["mfcc0"])])
    both = both[["person", "mfcc0", "site", "label", known]]
    with pytest.raises(phonate.UsageError, match=rf"'p0000'.* {known} .* {known} .*person_within='site'"):
        read(both)
    assert (count_people(both, person_within="site"), count_people(both, conflicting_ids="same")) == (40, 20)


def test_a_conflicting_id_can_be_left_out_and_growing_older_is_no_conflict(table):
    table.loc[1::2, "age"] += 4
    table.loc[1, "label"] = 1 - table.loc[1, "label"]
    table.loc[3, "sex"] = "prefer not to say"
    assert count_people(table) == 20
    table.loc[1, "age"] += 4
    assert [one.reason for one in read(table, conflicting_ids="exclude").excluded] == ["conflicting-id"] * 2


@pytest.mark.parametrize("code", [999, -99, -999, 9999, 99, -9, 999.9])
@pytest.mark.parametrize("column", ["mfcc1", "severity"])
def test_a_code_for_missing(column, code, table):
    table["severity"] = np.arange(40.0) % 13 * 3
    table["mfcc1"] = table["mfcc1"].abs()
    table.loc[[5, 9], column] = code
    with pytest.raises(
        phonate.UsageError, match=f"Line 7 .* '{code}' in the column '{column}'.*missing=.*real="
    ):
        read(table)
    emptied = read(table.replace(code, np.nan))
    for declared in (code, f"{column.upper()}={code}"):
        cohort = read(table, missing=declared)
        np.testing.assert_array_equal(cohort.features, emptied.features)
        pd.testing.assert_frame_equal(cohort.rows, emptied.rows)
    kept = read(table, real=code)
    assert np.isclose(np.c_[kept.features, kept.rows["severity"]], code).sum() == 2


def test_999_among_values_like_it(table):
    table["f2"] = np.linspace(900, 1300, 40).round()
    table.loc[0, "f2"] = 999
    assert 999 in read(table).features
    with pytest.raises(phonate.UsageError, match="one of 2 such cells in 'f2' and 'mfcc0'"):
        read(table.assign(mfcc0=[999, *table["mfcc0"][1:]]))
    table.loc[:5, "f2"] = 999
    with pytest.raises(phonate.UsageError, match="one of 6 such cells"):
        read(table)
    assert 999 in read(table, missing=999, real="f2=999").features


def test_a_declared_word_or_number_is_missing_everywhere_but_in_the_ids(table):
    table = table.astype(str)
    table.loc[:1, "person"], table.loc[2, "mfcc0"], table.loc[4, "label"] = "999", "Not done", "999"
    cohort = read(table, missing=["not done", 999])
    assert ("999" in set(cohort.rows["person"]), np.isnan(cohort.features).sum()) == (True, 1)
    assert [one.reason for one in cohort.excluded] == ["missing-label"]


def test_ages_in_words(table):
    ages = [
        "65 yrs.",
        "65 y/o",
        "65.5 years",
        "65,5 Years old",
        "65 y.o.",
        "065Y",
        "65-year-old",
        "90+",
        "999",
    ]
    cohort = read(table[:18:2].assign(age=ages))
    np.testing.assert_array_equal(cohort.rows["age"], [65, 65, 65.5, 65.5, 65, 65, 65, 90, np.nan])


def test_an_adult_of_age_zero(table):
    table.loc[:1, "age"] = 0
    with pytest.raises(phonate.UsageError, match=r"Line 2 .* '0' in the column 'age'.*missing='age=0'"):
        read(table)
    assert read(table, missing="age=0").rows["age"].isna().sum() == 2
    assert read(table.assign(age=[0, 0, 1, 1] * 10)).rows["age"].count() == 40


@pytest.mark.parametrize("born", ["1950-03-04", 1950])
def test_a_date_of_birth_is_never_offered_as_the_age(born, table, caplog):
    table = table.drop(columns="age").assign(**{"Date of birth": born})
    assert "Date of birth" not in read(table).predictors
    assert "add a column of ages" in caplog.text and "--age" not in caplog.text
    with pytest.raises(phonate.UsageError, match="dates of birth, not ages"):
        read(table, age="Date of birth")


def test_an_accent_deep_in_a_windows_file(tmp_path):
    rows = "".join(f"p{number},1,0.5,{'x' * 50_000}\n" for number in range(90))
    (tmp_path / "big.csv").write_bytes(f"person,label,hnr,note\n{rows}Zoë,0,0.7,\n".encode("cp1252"))
    assert read(tmp_path / "big.csv").rows["person"].iloc[-1] == "Zoë"


@pytest.mark.parametrize("takes", [[1, 2], ["A", "B"], ["take 1", "take 2"]])
def test_a_column_that_numbers_the_takes_names_no_files(takes, table, tmp_path):
    table["Recording"] = takes * 20
    assert read(table).predictors == ("mfcc0", "mfcc1", "mfcc2")
    for name in ("1", "2", *(f"r{row}" for row in table.index)):
        (tmp_path / f"{name}.wav").touch()
    named = read(table.assign(sample=[f"r{row}" for row in table.index]), audio=tmp_path)
    assert (named.columns.file, len(named.rows)) == ("sample", 40)


def test_the_order_of_rows_changes_no_result(table):
    table = table.assign(counter=range(40), severity=np.arange(40) % 7, mfcc0=table["mfcc0"].round())
    table.loc[::2, "person"] = table["person"].str.upper()
    first, shuffled = (study_of(rows, repeats=1) for rows in (table, table.sample(frac=1, random_state=0)))
    assert first.results == shuffled.results
    assert first.predictions.drop(columns="file").equals(shuffled.predictions.drop(columns="file"))


def test_repeated_rows_are_left_out_and_counted(table):
    twice = read(pd.concat([table, table]).assign(row=range(80)))
    assert [one.reason for one in twice.excluded] == ["repeated-row"] * 40
    np.testing.assert_array_equal(twice.features, read(table).features)
    wide = feature_table(20, 8)
    assert len(read(pd.concat([wide.assign(take=1), wide.assign(take=2)])).rows) == 20
    coarse = table[["person", "label"]].assign(voice_breaks=np.arange(40) // 4, take=[1, 2] * 20)
    assert len(read(coarse).rows) == 40


@pytest.mark.parametrize("values", [0, 1e6 + np.linspace(0, 0.1, 40)])
def test_no_predictor_varies(values, table):
    with pytest.raises(phonate.UsageError, match=r"No predictor varies.*'mfcc0' and 'mfcc1'"):
        study_of(table.drop(columns="mfcc2").assign(mfcc0=values, mfcc1=5), "auto")
