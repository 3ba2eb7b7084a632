"""Streaming the features of many recordings to a CSV or Parquet file."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from phonate.core.errors import UsageError
from phonate.core.files import atomic_file, sweep_leftovers
from phonate.core.progress import log
from phonate.core.spreadsheet import as_text
from phonate.features.batch import Batch
from phonate.features.cache import JobResult
from phonate.features.jobs import Extract, Probe
from phonate.features.names import FILE, PROBLEM
from phonate.features.recipe import Recipe, common_rate, feature_names
from phonate.features.sets import feature_set

_CHUNK_VALUES = 1 << 25

Row = tuple[str, list[JobResult]]


def plan_recipes(
    paths: Sequence[Path], sets: Sequence[str], *, trim: str | None, rate: int | None, batch: Batch
) -> list[Recipe]:
    """Recipes at the recordings' common rate and window."""
    entries = list(dict.fromkeys(map(feature_set, sets)))
    for entry in entries:  # a wrong option should not wait for the files to be read
        Recipe.plan(entry.name, rate=rate or 16_000, durations=[1], trim=trim)
    probed = [outcome for (outcome,) in batch.run(paths, [Probe()], "Opening")]
    facts = [outcome.facts for outcome in probed if outcome.facts]
    if not facts:
        raise UsageError(f"No recording could be read. {probed[0].message if probed else ''}".strip())
    rate = rate or common_rate([fact["rate"] for fact in facts])
    durations = [fact["duration_s"] for fact in facts]
    recipes = [Recipe.plan(entry.name, rate=rate, durations=durations, trim=trim) for entry in entries]
    log.info(describe_recipes(recipes))
    if upsampled := sum(fact["rate"] < rate for fact in facts):
        log.warning(
            f"{upsampled} recordings have a lower rate, so their spectral features are not comparable."
        )
    return recipes


def describe_recipes(recipes: Sequence[Recipe]) -> str:
    rates = " and ".join(f"{rate:,}" for rate in sorted({recipe.rate for recipe in recipes}))
    windows = {f", with a window of {recipe.window_s:g} s" for recipe in recipes if recipe.window_s}
    return f"Analysing at {rates} Hz{''.join(windows)}."


def write_table(
    files: Sequence[tuple[str, Path | JobResult]],
    own_columns: Mapping[str, Sequence[str]],
    recipes: Sequence[Recipe],
    output: Path,
    batch: Batch,
) -> Mapping[str, int]:
    """One row per named file, in order. Returns how many rows have each problem ("" for none).

    A file that could not even be found comes with its `JobResult` in place of a path. `own_columns` are the
    user's, and stand before the features.
    """
    names = feature_names(recipes)
    schema = pa.schema(
        [
            *((name, pa.string()) for name in (FILE, PROBLEM, *own_columns)),
            *((name, pa.float32()) for name in names),
        ]
    )
    computed = batch.run(
        [path for _, path in files if isinstance(path, Path)], [*map(Extract, recipes)], "Measuring"
    )
    rows = ((name, next(computed) if isinstance(path, Path) else [path]) for name, path in files)
    problems: Counter[str] = Counter()
    is_csv = output.suffix.lower() == ".csv"
    sweep_leftovers(output.parent)
    with atomic_file(output) as scratch:
        with scratch.open("wb") as file, _writer(file, schema, is_csv) as writer:
            for files_named, reasons, values in _chunks(rows, len(names), len(files)):
                chunk = slice(problems.total(), problems.total() + len(reasons))
                problems.update(reasons)
                texts = [files_named, reasons, *(cells[chunk] for cells in own_columns.values())]
                if is_csv:
                    texts = [[*map(as_text, cells)] for cells in texts]
                columns = [pa.array(column, from_pandas=True) for column in values]
                writer.write_table(pa.Table.from_arrays([*map(pa.array, texts), *columns], schema=schema))
        if not problems[""]:
            reasons_met = ", ".join(f"{count} {reason}" for reason, count in problems.items() if count)
            raise UsageError(
                f"No recording gave features ({reasons_met}). `phonate measure` explains each file."
            )
    return problems


def _writer(
    file: BinaryIO, schema: pa.Schema, is_csv: bool
) -> pyarrow.csv.CSVWriter | pyarrow.parquet.ParquetWriter:
    if is_csv:
        header = io.StringIO()  # Arrow would quote every name or none
        csv.writer(header, lineterminator="\n").writerow(map(as_text, schema.names))
        file.write(header.getvalue().encode())
        return pyarrow.csv.CSVWriter(
            file, schema, write_options=pyarrow.csv.WriteOptions(include_header=False)
        )
    return pyarrow.parquet.ParquetWriter(file, schema, use_dictionary=False, write_statistics=False)


def _chunks(rows: Iterable[Row], width: int, total: int) -> Iterator[tuple[list[str], list[str], np.ndarray]]:
    """Names, problems and values of shape (features, rows). The values are overwritten by the next chunk."""
    values = np.empty((width, min(total, max(1, _CHUNK_VALUES // width))), np.float32)
    rows = iter(rows)
    while True:
        names, reasons = [], []
        for row, (name, outcomes) in enumerate(itertools.islice(rows, values.shape[1])):
            names.append(name.encode(errors="replace").decode())
            reasons.append(next((outcome.reason for outcome in outcomes if outcome.reason), ""))
            parts = [outcome.values for outcome in outcomes if outcome.values is not None]
            values[:, row] = np.nan if reasons[-1] else np.concatenate(parts)
        if not names:
            return
        yield names, reasons, values[:, : len(names)]
