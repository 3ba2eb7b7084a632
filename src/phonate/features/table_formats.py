"""Writing a stream of rows, each some text and then many numbers, as CSV or Parquet."""

import csv
import io
import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np

from phonate.core.spreadsheet import as_text

if TYPE_CHECKING:
    import pyarrow as pa

_GROUP_VALUES = 1 << 25  # a row group of Parquet is held in memory whole


class Row(NamedTuple):
    texts: list[str]
    values: np.ndarray
    """Float32, with NaN for an empty cell."""


class Table(NamedTuple):
    text_names: Sequence[str]
    value_names: Sequence[str]
    rows: Iterator[Row]
    length: int


def write_csv(table: Table, file: BinaryIO) -> None:
    """Each number has the fewest digits that read back as the same float32."""
    import orjson

    file.write(_csv_cells([*table.text_names, *table.value_names], csv.QUOTE_MINIMAL) + b"\n")
    for texts, values in table.rows:
        # Between its brackets a JSON list is a line of CSV, and orjson formats numbers several times faster than Arrow.
        numbers = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
        cells = numbers if np.isfinite(values).all() else numbers.replace(b"null", b"")
        file.writelines((_csv_cells(texts, csv.QUOTE_ALL), b",", cells, b"\n"))


def _csv_cells(texts: Sequence[str], quoting: Any) -> bytes:
    line = io.StringIO()
    csv.writer(line, quoting=quoting).writerow(map(as_text, texts))
    return line.getvalue().removesuffix("\r\n").encode()


def write_parquet(table: Table, file: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet

    kinds = ((table.text_names, pa.string()), (table.value_names, pa.float32()))
    schema = pa.schema([(name, kind) for names, kind in kinds for name in names])
    with pyarrow.parquet.ParquetWriter(file, schema, use_dictionary=False, write_statistics=False) as writer:
        for texts, values in _row_groups(table):
            columns = [*map(_text_column, zip(*texts, strict=True)), *_number_columns(values, len(texts))]
            writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=schema))


def _row_groups(table: Table) -> Iterator[tuple[list[list[str]], np.ndarray]]:
    """Each row's texts, and an array of shape (values, room for rows) that the next group overwrites."""
    width = len(table.value_names)
    values = np.empty((width, min(table.length, max(1, _GROUP_VALUES // width))), np.float32)
    while True:
        texts = []
        for place, row in enumerate(itertools.islice(table.rows, values.shape[1])):
            texts.append(row.texts)
            values[:, place] = row.values
        if not texts:
            return
        yield texts, values


# The columns are made from buffers because `pyarrow.array` imports pandas, a quarter of a cached run.


def _text_column(cells: Sequence[str]) -> "pa.Array":
    import pyarrow as pa

    encoded = [cell.encode() for cell in cells]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def _number_columns(values: np.ndarray, rows: int) -> list["pa.Array"]:
    import pyarrow as pa

    is_known = np.packbits(~np.isnan(values), bitorder="little")
    cells = pa.Array.from_buffers(pa.float32(), values.size, [pa.py_buffer(is_known), pa.py_buffer(values)])
    return [cells.slice(start, rows) for start in range(0, values.size, values.shape[1])]
