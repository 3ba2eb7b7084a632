"""From a CSV, TSV, workbook or Parquet file to a `Table`, however it was saved."""

import contextlib
import csv
import functools
import itertools
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import charset_normalizer
import pandas as pd
import pyarrow as pa
import python_calamine

from phonate.cohort.headers import HEAD_ROWS, find_header, joined, names_any
from phonate.cohort.table import Table, name_key
from phonate.cohort.workbooks import cell_text, read_workbook
from phonate.core.errors import UsageError
from phonate.core.files import PathLike, existing_path

MAX_ROWS = 1_000_000
MAX_CELLS = 1_000_000_000

_SEPARATORS = ",;\t|"
_CHUNK_CELLS = 1_000_000
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Row = tuple[int, list[str]]  # a line number and its cells


def read_sheets(
    source: PathLike | pd.DataFrame, *, expect: Collection[str] = (), sheet: str | None = None
) -> list[Table]:
    """Read a table by its content. The header is the row that holds one of the `expect`ed column names.

    A workbook gives each sheet that could be the one meant, fullest first.
    """
    if isinstance(source, pd.DataFrame):
        return [_from_frame(source, "the table")]
    return _read_file(source, expect, lambda path, keys: _read_candidates(path, keys, sheet))


def read_every_table(path: PathLike, *, expect: Collection[str]) -> list[Table]:
    """Like `read_sheets`, but every sheet that holds an `expect`ed name must be a table, and no other is read."""
    return _read_file(path, expect, _read_fitting_sheets)


def _read_file(
    source: PathLike, expect: Collection[str], from_workbook: Callable[[Path, set[str]], list[Table]]
) -> list[Table]:
    path = existing_path(source)
    if not path.is_file():
        inside = sorted([*path.glob("*.csv"), *path.glob("*.xlsx")])
        hint = f", such as {inside[0]}" if inside else ""
        raise UsageError(
            f"{path} is not a file. Give a CSV, TSV, xlsx or Parquet table{hint}. For an mPower export, "
            "`phonate import mpower` makes one."
        )
    keys = {name_key(name) for name in expect}
    with path.open("rb") as file:
        start = file.read(4)
    try:
        if start.startswith(b"PAR1"):
            return [_read_parquet(path)]
        if start.startswith(_WORKBOOK_SIGNATURES):
            return from_workbook(path, keys)
        return [_read_text(path, keys)]
    except UsageError:
        raise
    except (
        csv.Error,
        ValueError,
        OSError,
        pa.ArrowException,
        python_calamine.CalamineError,
        BadZipFile,
        ParseError,
        zlib.error,
        EOFError,
        RuntimeError,  # a zip whose version or flags are damaged
        KeyError,  # this and the next: a Parquet file whose pandas metadata is damaged
        TypeError,
    ) as error:
        raise UsageError(
            f"{path.name} cannot be read as a table ({str(error)[:120]}). Save it again as CSV (UTF-8) or xlsx."
        ) from error


def _read_text(path: Path, keys: set[str]) -> Table:
    with path.open(encoding=_encoding(path), newline="") as file:
        lines = list(itertools.islice(file, HEAD_ROWS))
        if any("\0" in line for line in lines):
            raise ValueError("it is not text")
        separator = max(_SEPARATORS, key=lambda mark: _fit(lines, mark, keys))
        reader = csv.reader(itertools.chain(lines, file), delimiter=separator, skipinitialspace=True)
        rows = ((reader.line_num, cells) for cells in reader)
        return _from_rows(rows, keys, path.name, decimal_hint="," if separator == ";" else None)


def _encoding(path: Path) -> str:
    guess = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if guess is None:
        raise ValueError("it is not text")
    return "utf-8-sig" if guess.encoding == "utf_8" else guess.encoding


def _fit(lines: list[str], separator: str, keys: set[str]) -> tuple[bool, int, int]:
    """A separator fits if it frees an expected name, and then if it cuts many lines to the same width."""
    rows = [
        cells for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True) if len(cells) > 1
    ]
    width, count = next(iter(Counter(map(len, rows)).most_common(1)), (0, 0))
    return any(names_any(cells, keys) for cells in rows), count, width


def _fullest_first(sheets: dict[str, list[list[str]]]) -> list[str]:
    return sorted(sheets, key=lambda name: -sum(bool(cell) for row in sheets[name] for cell in row))


def _fitting(sheets: dict[str, list[list[str]]], keys: set[str]) -> list[str]:
    return [
        name
        for name in _fullest_first(sheets)
        if any(names_any(row, keys) for row in sheets[name][:HEAD_ROWS])
    ]


def _read_fitting_sheets(path: Path, keys: set[str]) -> list[Table]:
    sheets = read_workbook(path)
    return [
        _from_rows(enumerate(sheets[name], 1), keys, f"{path.name} [{name}]")
        for name in _fitting(sheets, keys)
    ]


def _read_candidates(path: Path, keys: set[str], sheet: str | None) -> list[Table]:
    sheets = read_workbook(path, sheet)

    def read(name: str) -> Table:
        table = _from_rows(enumerate(sheets[name], 1), keys, path.name)
        table.sheet = name
        return table

    fullest, *others = _fitting(sheets, keys) or _fullest_first(sheets)
    tables = [read(fullest)]
    for name in others:
        with contextlib.suppress(UsageError):  # a sheet of notes may name a column and be no table
            tables.append(read(name))
    return tables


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
        texts = column if is_number else column.astype(object).map(cell_text, na_action="ignore").fillna("")
        columns.append(texts if is_number else texts.astype("string[pyarrow]"))
    levels = [map(str, frame.columns.get_level_values(level)) for level in range(frame.columns.nlevels)]
    rows = [["" if text.startswith("Unnamed: ") else text for text in level] for level in levels]
    return Table(name, functools.reduce(lambda upper, lower: joined(upper, lower, set()), rows), columns)


def _from_rows(rows: Iterable[Row], keys: set[str], name: str, decimal_hint: str | None = None) -> Table:
    filled = ((line, cells) for line, cells in rows if any(cell.strip() for cell in cells))
    head = list(itertools.islice(filled, HEAD_ROWS))
    header, places = find_header([cells for _, cells in head], keys) if head else ([], range(0))
    if places.stop >= len(head):
        raise UsageError(f"{name} has no rows below a header. Give a table with one row per recording.")
    header_rows = [head[place][1] for place in places]
    below = (row for row in itertools.chain(head[places.stop :], filled) if row[1] not in header_rows)
    body = _squared(below, len(header), name)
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


def _squared(rows: Iterable[Row], width: int, name: str) -> Iterator[Row]:
    """Rows as wide as the header."""
    for line, cells in rows:
        if any(cell.strip() for cell in cells[width:]):
            raise UsageError(
                f"Line {line} of {name} has {len(cells)} cells, but the header has {width}. "
                "Name the extra column, or put quotes around text that holds the separator."
            )
        yield line, cells if len(cells) == width else (cells + [""] * width)[:width]


def _check_size(rows: int, columns: int, name: str) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise UsageError(f"{name} has over {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Give a part of it.")
