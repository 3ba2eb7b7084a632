"""From a CSV, TSV, workbook or Parquet file to a `Table`, however it was saved."""

import csv
import datetime
import fnmatch
import functools
import itertools
import re
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from zipfile import BadZipFile, ZipFile, is_zipfile

import charset_normalizer
import pandas as pd
import pyarrow as pa
import python_calamine

from phonate.cohort.table import Table, name_key
from phonate.core.errors import UsageError
from phonate.core.files import PathLike, existing_path
from phonate.core.progress import log

MAX_ROWS = 1_000_000
MAX_CELLS = 1_000_000_000
MAX_UNPACKED_WORKBOOK_BYTES = 1 << 30
MAX_SHEET_CELLS = 20_000_000

_SEPARATORS = ",;\t|"
_HEAD_ROWS = 50
_SAMPLE_BYTES = 1 << 22
_CHUNK_CELLS = 1_000_000
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>')

Row = tuple[int, list[str]]  # a line number and its cells


def read_table(
    source: PathLike | pd.DataFrame, *, expect: Collection[str] = (), sheet: str | None = None
) -> Table:
    """Read a table by its content. The header is the row that holds one of the `expect`ed column names."""
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, "the table")
    return _read_file(source, expect, lambda path, keys: [_read_workbook(path, keys, sheet)])[0]


def read_every_table(path: PathLike, *, expect: Collection[str]) -> list[Table]:
    """Like `read_table`, but a workbook gives each of its sheets that holds an `expect`ed name."""
    return _read_file(path, expect, _read_fitting_sheets)


def _read_file(
    source: PathLike, expect: Collection[str], read_workbook: Callable[[Path, set[str]], list[Table]]
) -> list[Table]:
    path = existing_path(source)
    if not path.is_file():
        raise UsageError(
            f"{path} is not a file. Give a CSV, TSV, xlsx or Parquet table; `phonate import mpower` makes one."
        )
    keys = {name_key(name) for name in expect}
    with path.open("rb") as file:
        start = file.read(_SAMPLE_BYTES)
    try:
        if start.startswith(b"PAR1"):
            return [_read_parquet(path)]
        if start.startswith(_WORKBOOK_SIGNATURES):
            return read_workbook(path, keys)
        return [_read_text(path, start, keys)]
    except UsageError:
        raise
    except (
        csv.Error,
        ValueError,
        OSError,
        pa.ArrowException,
        python_calamine.CalamineError,
        BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,  # a zip whose version or flags are damaged
        KeyError,  # this and the next: a Parquet file whose pandas metadata is damaged
        TypeError,
    ) as error:
        raise UsageError(
            f"{path.name} cannot be read as a table ({str(error)[:120]}). Save it again as CSV (UTF-8) or xlsx."
        ) from error


def _read_text(path: Path, start: bytes, keys: set[str]) -> Table:
    guess = charset_normalizer.from_bytes(
        start, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
    ).best()
    if guess is None or "\0" in str(guess):
        raise ValueError("it is not text")
    lines = str(guess).splitlines()[:_HEAD_ROWS]
    separator = max(_SEPARATORS, key=lambda mark: _fit(lines, mark, keys))
    with path.open(encoding="utf-8-sig" if guess.encoding == "utf_8" else guess.encoding, newline="") as file:
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
        rows = ((reader.line_num, cells) for cells in reader)
        return _from_rows(rows, keys, path.name, decimal_hint="," if separator == ";" else None)


def _fit(lines: list[str], separator: str, keys: set[str]) -> tuple[bool, int, int]:
    """A separator fits if it frees an expected name, and then if it cuts many lines to the same width."""
    rows = [
        cells for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True) if len(cells) > 1
    ]
    width, count = next(iter(Counter(map(len, rows)).most_common(1)), (0, 0))
    return any(_names_any(cells, keys) for cells in rows), count, width


def _sheets(path: Path, sheet: str | None = None) -> dict[str, list[list[str]]]:
    if is_zipfile(path):
        _check_workbook_size(path)
    with path.open("rb") as file:
        book = python_calamine.CalamineWorkbook.from_filelike(file)
    names = [name for name in book.sheet_names if sheet is None or name_key(name) == name_key(sheet)]
    if not names:
        raise UsageError(
            f"{path.name} has no sheet {sheet!r}. Its sheets are: {', '.join(book.sheet_names)}."
        )
    return {
        name: [
            [_cell_text(cell) for cell in row]
            for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
        ]
        for name in names
    }


def _check_workbook_size(path: Path) -> None:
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


def _fitting(sheets: dict[str, list[list[str]]], keys: set[str]) -> list[str]:
    """The sheets that name an expected column, fullest first: a sheet of notes may name it too."""
    named = [name for name, rows in sheets.items() if any(_names_any(row, keys) for row in rows[:_HEAD_ROWS])]
    return sorted(named, key=lambda name: -sum(bool(cell) for row in sheets[name] for cell in row))


def _read_fitting_sheets(path: Path, keys: set[str]) -> list[Table]:
    sheets = _sheets(path)
    return [
        _from_rows(enumerate(sheets[name], 1), keys, f"{path.name} [{name}]")
        for name in _fitting(sheets, keys)
    ]


def _read_workbook(path: Path, keys: set[str], sheet: str | None) -> Table:
    sheets = _sheets(path, sheet)
    fitting = _fitting(sheets, keys)
    if len(fitting) > 1:
        log.warning(
            f"Reading the sheet {fitting[0]!r} only, not {fitting[1]!r}. Choose another with --sheet."
        )
    chosen = fitting[0] if fitting else max(sheets, key=lambda name: len(sheets[name]))
    return _from_rows(enumerate(sheets[chosen], 1), keys, path.name)


def _read_parquet(path: Path) -> Table:
    import pyarrow.parquet

    layout = pyarrow.parquet.read_metadata(path)
    _check_size(layout.num_rows, layout.num_columns, path.name)
    frame = pd.read_parquet(path)
    pa.default_memory_pool().release_unused()  # Arrow would keep its copy's memory all through a study
    return _from_frame(frame, path.name)


def _from_frame(frame: pd.DataFrame, name: str) -> Table:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for _, column in frame.set_axis(range(2, len(frame) + 2)).items():
        is_number = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
        texts = column if is_number else column.astype(object).map(_cell_text, na_action="ignore").fillna("")
        columns.append(texts if is_number else texts.astype("string[pyarrow]"))
    return Table(name, [str(header) for header in frame.columns], columns)


def _from_rows(rows: Iterable[Row], keys: set[str], name: str, decimal_hint: str | None = None) -> Table:
    filled = ((line, cells) for line, cells in rows if any(cell.strip() for cell in cells))
    head = list(itertools.islice(filled, _HEAD_ROWS))
    position = _header_position([cells for _, cells in head], keys)
    if position + 1 >= len(head):
        raise UsageError(f"{name} has no rows below a header. Give a table with one row per recording.")
    header = head[position][1]
    body = _squared(itertools.chain(head[position + 1 :], filled), header, name)
    lines: list[int] = []
    chunks: list[list[pa.Array]] = [[] for _ in header]
    while chunk := list(itertools.islice(body, _CHUNK_CELLS // len(header) + 1)):
        lines += [line for line, _ in chunk]
        _check_size(len(lines), len(header), name)
        for parts, cells in zip(chunks, zip(*(cells for _, cells in chunk), strict=True), strict=True):
            parts.append(pa.array(cells, pa.string()))
    index = pd.Index(lines)
    columns = [
        pd.Series(pd.arrays.ArrowExtensionArray(pa.chunked_array(parts, pa.string())), index)
        for parts in chunks
    ]
    return Table(name, header, columns, decimal_hint)


def _header_position(rows: list[list[str]], keys: set[str]) -> int:
    """The fullest row that names an expected column, or else the first that is fuller than a title."""
    fill = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    named = [position for position, cells in enumerate(rows) if _names_any(cells, keys)]
    first_full = next((position for position, count in enumerate(fill) if count > max(fill) / 2), 0)
    return max(named, key=fill.__getitem__) if named else first_full


def _squared(rows: Iterable[Row], header: list[str], name: str) -> Iterator[Row]:
    """Rows as wide as the header, less any repeats of it."""
    width = len(header)
    for line, cells in rows:
        if any(cell.strip() for cell in cells[width:]):
            raise UsageError(
                f"Line {line} of {name} has {len(cells)} cells, but the header has {width}. "
                "Name the extra column, or put quotes around text that holds the separator."
            )
        if cells != header:
            yield line, cells if len(cells) == width else (cells + [""] * width)[:width]


def _names_any(cells: Sequence[str], keys: set[str]) -> bool:
    return any(name_key(cell) in keys for cell in cells)


def _check_size(rows: int, columns: int, name: str) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise UsageError(f"{name} has over {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Give a part of it.")


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)
