"""The cells of a workbook's sheets, as text."""

import datetime
import fnmatch
import functools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import python_calamine

from phonate.cohort.table import name_key
from phonate.core.errors import UsageError

MAX_UNPACKED_WORKBOOK_BYTES = 1 << 30
MAX_SHEET_CELLS = 20_000_000

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>')
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Merge = tuple[int, int, int]  # a merged cell's column, first row and last row


def read_workbook(path: Path, sheet: str | None = None) -> dict[str, list[list[str]]]:
    """The rows of every sheet, or of the one named. A merged cell's value stands in each of its rows."""
    if is_zipfile(path):
        _check_size(path)
    with path.open("rb") as file:
        book = python_calamine.CalamineWorkbook.from_filelike(file)
    names = [name for name in book.sheet_names if sheet is None or name_key(name) == name_key(sheet)]
    if not names:
        raise UsageError(
            f"{path.name} has no sheet {sheet!r}. Its sheets are: {', '.join(book.sheet_names)}."
        )
    ods_merges = _ods_merges(path)
    sheets = {}
    for name in names:
        cells = book.get_sheet_by_name(name, load_merged_cells=ods_merges is None)
        if ods_merges is None:
            merges = [(column, first, last) for (first, column), (last, _) in cells.merged_cell_ranges]
        else:
            merges = ods_merges.get(name, [])
        sheets[name] = [[cell_text(cell) for cell in row] for row in cells.to_python(False)]
        _fill_down(sheets[name], merges)
    return sheets


def cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def _fill_down(rows: list[list[str]], merges: Iterable[Merge]) -> None:
    """A row with nothing of its own stays empty: it only makes the row above taller."""
    filled = [any(row) for row in rows]
    for column, first, last in merges:
        for row in range(first + 1, min(last + 1, len(rows))):
            if filled[row] and column < len(rows[row]):
                rows[row][column] = rows[first][column]


def _ods_merges(path: Path) -> dict[str, list[Merge]] | None:
    """Each sheet's merged cells, which calamine does not give for this format. None for any other format."""
    if not is_zipfile(path):
        return None
    with ZipFile(path) as archive:
        if "content.xml" not in archive.namelist():
            return None
        content = archive.read("content.xml")
    if b"number-rows-spanned" not in content:
        return {}
    sheets = ElementTree.fromstring(content).iter(f"{_ODS}table")
    return {sheet.get(f"{_ODS}name", ""): list(_spanning_cells(sheet)) for sheet in sheets}


def _spanning_cells(sheet: ElementTree.Element) -> Iterator[Merge]:
    row = 0
    for cells in sheet.iter(f"{_ODS}table-row"):
        column = 0
        for cell in cells:
            if (height := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                yield column, row, row + height - 1
            column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
        row += int(cells.get(f"{_ODS}number-rows-repeated", 1))


def _check_size(path: Path) -> None:
    """The reader holds a sheet as one rectangle, so a stray cell far from the rest would exhaust memory."""
    with ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_WORKBOOK_BYTES:
            raise UsageError(f"{path.name} unpacks to over 1 GB. Save the table as CSV or Parquet.")
        for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
            rows = columns = 0
            for cell in _FILLED_CELL.finditer(archive.read(name)):
                columns = max(columns, _column_number(cell[1]))
                rows = max(rows, int(cell[2]))
            if rows * columns > MAX_SHEET_CELLS:
                raise UsageError(
                    f"A sheet of {path.name} spans {rows:,} rows and {columns:,} columns, over {MAX_SHEET_CELLS:,} "
                    "cells. Delete any stray cells, or save the table as CSV or Parquet."
                )


@functools.lru_cache(maxsize=1 << 14)
def _column_number(letters: bytes) -> int:
    return functools.reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
