"""Merged cells, headers of two rows, and workbooks of several sheets."""

import zipfile

import openpyxl
import pandas as pd
import pytest

import phonate

HEADER = ["subject", "diagnosis", "age", "jitter"]
TAKES = [["a", "PD", 70, 0.5], [None, None, None, 0.7], ["b", "HC", None, 0.2], ["c", "HC", 50, 0.3]]
TRUTH = [["a", 1, 70], ["a", 1, 70], ["b", 0, -1], ["c", 0, 50]]


def workbook(path, merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(path / "cohort.xlsx")
    return path / "cohort.xlsx"


def read(table, **options):
    return phonate.read_cohort(table, target="diagnosis", positive="PD", **options)


def people(cohort):
    return cohort.rows[["person", "label", "age"]].fillna(-1).to_numpy().tolist()


def test_a_merged_cell_holds_for_its_rows_and_an_empty_one_stays_empty(tmp_path):
    rows = [[], [None, "Voice study"], *([None, *row] for row in (HEADER, *TAKES))]
    cohort = read(workbook(tmp_path, ["B2:E2", "B4:B5", "C4:C5", "D4:D5", "B7:B9"], data=rows))
    assert (people(cohort), cohort.excluded) == (TRUTH, ())


def test_merged_cells_in_an_ods_file(tmp_path):
    def cell(text, spanned=1):
        return f'<table:table-cell office:value-type="string" table:number-rows-spanned="{spanned}"><text:p>{text}</text:p></table:table-cell>'  # noqa: E501

    rows = [
        "".join(map(cell, HEADER)),
        "".join(cell(text, 2) for text in TAKES[0][:3]) + cell(0.5),
        '<table:covered-table-cell table:number-columns-repeated="3"/>' + cell(0.7),
        *("".join(cell(text or "") for text in row) for row in TAKES[2:]),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "cohort.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="data">'
            f"{body}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert people(read(tmp_path / "cohort.ods")) == TRUTH


def test_a_header_of_two_rows_gives_the_lower_names_and_keeps_a_group_that_matters(tmp_path):
    rows = [
        ["subject", "diagnosis", "About", None, "UPDRS", None, "Jitter", None, "Shimmer", None, "MFCC", None],
        [None, None, "age", "sex", "I", "II", "mean", "rap", "mean", "apq3", 1, 2],
        ["a", "PD", 70, "M", *range(8)],
        ["b", "HC", 60, "F", *range(10, 18)],
    ]
    for merged in ([], ["A1:A2", "B1:B2", "C1:D1", "E1:F1", "G1:H1", "I1:J1", "K1:L1"]):
        cohort = read(workbook(tmp_path, merged, data=rows))
        assert cohort.predictors == ("apq3", "Jitter mean", "MFCC 1", "MFCC 2", "rap", "Shimmer mean")
        assert (people(cohort), cohort.excluded) == ([["a", 1, 70], ["b", 0, 60]], ())
    frame = pd.read_excel(tmp_path / "cohort.xlsx", header=[0, 1], engine="openpyxl")
    assert read(frame).predictors == cohort.predictors


@pytest.mark.parametrize("first", [["", "", "years", "%"], ["z", "", "60", "0.1", "no label yet"]])
def test_a_row_of_units_or_without_a_label_is_no_header(first, tmp_path):
    cohort = read(workbook(tmp_path, data=[HEADER, first, [*TAKES[0], "hoarse"], TAKES[3]]))
    assert (cohort.predictors, people(cohort)) == (("jitter",), [TRUTH[0], TRUTH[3]])


def test_the_sheet_with_the_people_wins_over_a_fuller_one_or_the_study_asks(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.wav").touch()
    table = workbook(
        tmp_path,
        measures=[
            ["subject", "diagnosis", "cpp", "hnr", "jitter"],
            ["a", "PD", 1, 2, 3],
            ["b", "HC", 4, 5, 6],
        ],
        people=[HEADER[:3], ["a", "PD", 70], ["b", "HC", 60]],
    )
    assert read(table, audio=tmp_path).rows["age"].tolist() == [70, 60]
    with pytest.raises(phonate.UsageError, match="`sheet` from 'measures' and 'people'"):
        read(table)
    with pytest.raises(phonate.UsageError, match="'people' has age, which 'measures' lacks"):
        read(table, severity="cpp")
    chosen = read(table, sheet="Measures")
    assert (chosen.predictors, chosen.options[-1]) == (("cpp", "hnr", "jitter"), ("sheet", "measures"))


def test_a_sheet_for_each_site_is_not_read_by_half(tmp_path):
    table = workbook(tmp_path, north=[HEADER, TAKES[0], TAKES[2]], south=[HEADER, TAKES[3]])
    with pytest.raises(phonate.UsageError, match="'north' and 'south' have the same columns"):
        read(table)


def test_the_real_workbook_keeps_age_and_sex(data):
    options = {"target": "Label", "positive": "PwPD", "person": "Sample ID", "audio": data / "uams"}
    rows = phonate.read_cohort(data / "tables/uams_workbook.xlsx", **options).rows
    assert (len(rows), rows["age"].count(), set(rows["sex"])) == (81, 81, {"male", "female"})
