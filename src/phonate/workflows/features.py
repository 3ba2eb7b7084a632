"""Features of files, folders and cohort tables, to one table."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow.parquet

from phonate.cohort.locate import TABLE_SUFFIXES
from phonate.core.errors import AudioError, UsageError
from phonate.core.files import PathLike, existing_path
from phonate.core.outputs import require_replaceable
from phonate.core.parallel import Workers
from phonate.core.spreadsheet import column_names
from phonate.features.batch import Batch
from phonate.features.cache import Outcome
from phonate.features.table import plan_recipes, write_table
from phonate.workflows.folders import recordings_in

Named = tuple[str, Path | Outcome]


def write_features(
    sources: PathLike | Sequence[PathLike],
    features: str | Sequence[str],
    output: PathLike,
    *,
    trim: str | None = None,
    rate: int | None = None,
    audio: PathLike | None = None,
    file: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Mapping[str, int]:
    """Write one row per recording to a .csv or .parquet file: `file`, `problem`, then the features.

    A source is an audio file, a folder or a cohort table, whose recordings are in the column `file` and the
    folder `audio`. Returns the number of rows with each problem, "" being none.
    """
    target = Path(output)
    if target.suffix.lower() not in (".csv", ".parquet") or target.is_dir():
        raise UsageError(f"The output must be a file that ends in .csv or .parquet, not {target}.")
    paths = [
        existing_path(source) for source in ([sources] if isinstance(sources, str | os.PathLike) else sources)
    ]
    if target.exists() and any(map(target.samefile, paths)):
        raise UsageError(
            f"{target} is also an input, and would be overwritten. Choose another name for the output."
        )
    require_replaceable(target, _is_feature_table)
    batch = Batch(Workers(jobs, scheduler), cache)
    named = [entry for path in paths for entry in _recordings(path, audio, file, batch)]
    found = [path for _, path in named if isinstance(path, Path)]
    sets = [features] if isinstance(features, str) else features
    return write_table(named, plan_recipes(found, sets, trim=trim, rate=rate, batch=batch), target, batch)


def _is_feature_table(path: Path) -> bool:
    try:
        names = (
            column_names(path) if path.suffix.lower() == ".csv" else pyarrow.parquet.read_schema(path).names
        )
    except pyarrow.ArrowInvalid:
        return False
    return names[:2] == ["file", "problem"]


def _recordings(source: Path, audio: PathLike | None, file: str | None, batch: Batch) -> list[Named]:
    if source.is_dir():
        return [(path.as_posix(), path) for path in recordings_in(source, batch)]
    if source.suffix.lower() not in TABLE_SUFFIXES:
        return [(source.as_posix(), source)]
    listed = list(_listed(source, audio, file))
    if not any(isinstance(path, Path) for _, path in listed):
        raise UsageError(
            f"None of the recordings in {source.name} was found. Give their folder with --audio."
        )
    return listed


def _listed(source: Path, audio: PathLike | None, file: str | None) -> Iterator[Named]:
    from phonate.cohort.columns import FILE_NAMES
    from phonate.cohort.read import audio_folder, find_file_column
    from phonate.cohort.sheets import read_table

    table = read_table(source, expect=[file] if file else FILE_NAMES)
    folder = audio_folder(source, audio)
    recognised = table.named(FILE_NAMES)
    column = file or (recognised[0] if len(recognised) == 1 else find_file_column(table, folder))
    names = table.text(table.column(column, "--file"), normalise=False)
    for name, found in zip(names, folder.find_all(names), strict=True):
        yield (
            name,
            Outcome(reason=found.reason, message=found.message) if isinstance(found, AudioError) else found,
        )
