"""However the tables were saved, the cohort is the same, or the message says what is wrong."""

import contextlib
import csv
import random
import re

import pandas as pd
import pyarrow.parquet as pq
import pytest

import phonate
from tests.cohort.mpower import exports
from tests.cohort.mpower.exports import EXPECTED, as_csv, imported, imported_text, write


def dates(frame):
    return pd.to_datetime(frame["createdOn"], unit="ms")


def dated(form):
    return lambda frame, stem: as_csv(frame.assign(createdOn=dates(frame).dt.strftime(form)), stem)


def by_synapse(frame, stem):
    frame = frame.astype("string").replace({"True": "true", "False": "false"})
    frame = frame.assign(ROW_ID=range(len(frame)), ROW_VERSION=3).fillna("")
    frame.to_csv(stem.with_suffix(".csv"), index=False, quoting=csv.QUOTE_ALL)


def by_pandas(frame, stem):
    floats = frame.astype(dict.fromkeys(frame.select_dtypes("number"), float))
    local = dates(frame).dt.tz_localize("UTC").dt.tz_convert("America/Los_Angeles")
    floats.assign(createdOn=local).to_csv(stem.with_suffix(".csv"))


def by_r(frame, stem):
    frame = frame.assign(createdOn=dates(frame)).astype("string").replace({"True": "TRUE", "False": "FALSE"})
    frame = frame.rename(columns=lambda name: name.replace("-", ".")).replace({"5001": "5.001e+03"})
    frame.to_csv(stem.with_suffix(".csv"), na_rep="NA")


def with_skipped_questions(frame, stem):
    skipped = dict.fromkeys(("medTimepoint", "PDQ8-3", "gender"), "[]") | {"age": 0}
    as_csv(frame.fillna(skipped), stem)


FORMS = {
    "skipped-questions": with_skipped_questions,
    "synapse": by_synapse,
    "pandas": by_pandas,
    "r": by_r,
    "tsv": lambda frame, stem: frame.to_csv(stem.with_suffix(".tsv"), sep="\t", encoding="utf-16"),
    "semicolons": lambda frame, stem: frame.to_csv(stem.with_suffix(".csv"), sep=";"),
    "xlsx": lambda frame, stem: frame.to_excel(stem.with_suffix(".xlsx")),
    "xlsx-dates": lambda frame, stem: frame.assign(createdOn=dates(frame)).to_excel(
        stem.with_suffix(".xlsx")
    ),
    "parquet": lambda frame, stem: frame.to_parquet(stem.with_suffix(".parquet")),
    "parquet-dates": lambda frame, stem: frame.assign(createdOn=dates(frame)).to_parquet(f"{stem}.parquet"),
    "seconds": lambda frame, stem: as_csv(frame.assign(createdOn=frame["createdOn"] / 1000), stem),
    "excel-days": lambda frame, stem: as_csv(
        frame.assign(createdOn=(dates(frame) - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)), stem
    ),
    "excel-six-digits": lambda frame, stem: as_csv(
        frame.assign(createdOn=frame["createdOn"].map("{:.5E}".format)), stem
    ),
    "day-first": dated("%d/%m/%Y %H:%M"),
    "month-first": dated("%m/%d/%y %I:%M %p"),
    "named-month": dated("%d %b %Y %H:%M:%S UTC"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_known_cohort(tmp_path, form):
    content = exports.tables()
    content["pdq8"].append(exports.pdq8("p9", "eve", 10, "Never"))  # the 19th shows the dates' order
    write(tmp_path, content, save=FORMS[form])
    assert imported_text(tmp_path) == EXPECTED


def test_one_workbook_may_hold_all_tables(tmp_path):
    with pd.ExcelWriter(tmp_path / "all.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="notes")
        write(tmp_path, save=lambda frame, stem: frame.to_excel(book, sheet_name=stem.name))
    assert imported_text(tmp_path) == EXPECTED


def test_other_files_and_an_earlier_import_are_passed_over(tmp_path):
    write(tmp_path)
    as_csv(
        pd.DataFrame([exports.row("w1", "ann", 0, {"medTimepoint": "Another time"})]), tmp_path / "walking"
    )
    (tmp_path / "notes.txt").write_text("Join on healthCode, then createdOn.\nAsk first, always, for access.")
    (tmp_path / "~$table0.xlsx").write_bytes(b"\x05locked")
    (tmp_path / "empty.csv").touch()
    (tmp_path / "results.json").write_text('{"format": 1}')
    assert imported_text(tmp_path) == imported_text(tmp_path) == EXPECTED


def test_overlapping_parts_of_a_table_count_each_record_once(tmp_path):
    write(tmp_path)
    whole = pd.read_csv(tmp_path / "table0.csv")
    as_csv(whole[:4], tmp_path / "table0")
    by_r(whole[2:], tmp_path / "rest")
    assert imported_text(tmp_path) == EXPECTED


def test_two_versions_of_a_table_stop_the_import(tmp_path):
    write(tmp_path, exports.tables() | {"edited": [exports.pdq8("p1", "ann", 1, "Always")]})
    with pytest.raises(phonate.UsageError, match=r"table4.csv and table2.csv .* 'p1'"):
        imported(tmp_path)


@pytest.mark.parametrize(
    ("kind", "column", "cells", "message"),
    [
        ("pdq8", "createdOn", ["03/04/2015", "05/04/2015"], "'03/04/2015'.* day or the month first"),
        ("pdq8", "createdOn", ["13/04/2015", "04/13/2015"], "Line 3 .* month first, while"),
        ("pdq8", "createdOn", ["1.43E+12", "1.43E+12"], "lost digits"),
        ("pdq8", "createdOn", ["2015-03-09", "12:30"], "Line 3 .* no date"),
        ("pdq8", "createdOn", ["2015-03-09", "2015-03"], "Line 3 .* no date"),
        ("pdq8", "createdOn", ["2015-03-09", "March 2015"], "Line 3 .* no date"),
        ("pdq8", "createdOn", ["2015-03-09", "1970-01-17 12:05"], "Line 3 .* no date"),
        ("pdq8", "createdOn", ["2015-03-09", "9999-12-31"], "Line 3 .* no date"),
        ("pdq8", "PDQ8-3", ["Never", "1"], "Line 3 .* none of: Never"),
        ("updrs", "MDS-UPDRS2.1", [1, 5], "'5' in the column 'MDS-UPDRS2.1'"),
        ("updrs", "MDS-UPDRS2.1", [1, -1], "'-1'"),
        ("demographics", "professional-diagnosis", ["true", "maybe"], "'maybe'"),
        ("voice", "audio_audio.m4a", ["5.0E+03", "5.0E+03"], "lost digits"),
        ("voice", "audio_audio.m4a", [5001, 5001.5], "no file handle"),
    ],
)
def test_a_doubtful_cell_is_named(tmp_path, kind, column, cells, message):
    write(tmp_path)
    rows = pd.DataFrame(exports.tables()[kind][:2]).assign(**{column: cells})
    as_csv(rows, tmp_path / f"table{list(exports.tables()).index(kind)}")
    with pytest.raises(phonate.UsageError, match=message):
        imported(tmp_path)
    assert not (tmp_path / "cohort.csv").exists()


@pytest.mark.parametrize("renamed", ["MDS-UPDRS2.1", "other"])
def test_item_2_1_never_stands_in_for_2_10(tmp_path, renamed):
    write(tmp_path)
    table = tmp_path / "table3.csv"
    table.write_text(table.read_text().replace("MDS-UPDRS2.10", renamed))
    with pytest.raises(phonate.UsageError, match=r"column (named )?'MDS-UPDRS2\.10?'") as error:
        imported(tmp_path)
    assert "Did you mean" not in str(error.value)


def test_tables_merged_by_hand_are_refused(tmp_path):
    content = exports.tables()
    content["voice"][0]["PDQ8-3"] = "Never"
    write(tmp_path, content)
    with pytest.raises(phonate.UsageError, match="both the voice and the PDQ-8"):
        imported(tmp_path)


def test_a_damaged_survey_is_not_taken_for_an_absent_one(tmp_path):
    write(tmp_path)
    (tmp_path / "updrs.xlsx").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(phonate.UsageError, match=r"updrs\.xlsx cannot be read"):
        imported(tmp_path)


@pytest.mark.parametrize("form", ["xlsx", "parquet"])
def test_a_table_with_damaged_metadata_is_named(tmp_path, form):
    write(tmp_path, save=FORMS[form])
    path = tmp_path / f"table2.{form}"
    if form == "xlsx":  # the zip version that each entry needs
        path.write_bytes(re.sub(rb"(PK\x01\x02..).", rb"\1z", path.read_bytes(), flags=re.DOTALL))
    else:
        table = pq.read_table(path)
        damaged = table.schema.metadata[b"pandas"].replace(b"Int64", b"In~64")
        pq.write_table(table.replace_schema_metadata({b"pandas": damaged}), path)
    with pytest.raises(phonate.UsageError, match=f"table2.{form} cannot be read"):
        imported(tmp_path)


CELLS = [
    *(b"", b"NA", b"-1", b"1e999", b"1e99", b"9" * 40, b"0", b"TRUE", b'"', b"\xff", b"\0", b"=1+1", b"\n"),
    *(b"31/31/2015", b"2015-02-30", b"9999-12-31", b"2015-03-09T12:00+99:00", b"ann", b"rec-1", b"5001"),
    *("²".encode(), "٣/٤/٢٠١٥".encode(), b"recordId", b"PDQ8-3", b"1,5", b"9 Mar 2015 12:00 XYZ"),
]


@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 250), marks=pytest.mark.slow)])
def test_mutated_tables_give_a_message_or_counts_that_add_up(tmp_path, seeds):
    write(tmp_path)
    originals = {path: path.read_bytes() for path in sorted(tmp_path.glob("table*"))}
    finished = 0
    for seed in seeds:
        draw = random.Random(seed)
        path = draw.choice(list(originals))
        pieces = re.split(rb"([,\n])", originals[path])
        for _ in range(draw.randint(1, 3)):
            pieces[2 * draw.randrange(len(pieces) // 2)] = draw.choice(CELLS)
        path.write_bytes(b"".join(pieces[: draw.randrange(len(pieces)) if seed % 5 == 0 else None]))
        with contextlib.suppress(phonate.UsageError):
            result = phonate.import_mpower(tmp_path, tmp_path / "cohort.csv")
            assert len(pd.read_csv(result.path)) == result.recordings == result.tables["voice"].kept
            assert {sum(counts.values()) for counts in result.matches.values()} == {result.recordings}
            finished += 1
        path.write_bytes(originals[path])
    assert 0 < finished < len(seeds)
