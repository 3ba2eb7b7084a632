"""Features of files, folders and cohort tables, to one table."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from phonate.cohort.locate import TABLE_SUFFIXES
from phonate.core.errors import AudioError, UsageError
from phonate.core.files import PathLike, existing_path
from phonate.core.outputs import record_table, require_replaceable
from phonate.core.parallel import Workers
from phonate.core.spreadsheet import column_names
from phonate.features.batch import Batch
from phonate.features.cache import JobResult
from phonate.features.names import FILE, PROBLEM
from phonate.features.table import plan_recipes, write_table
from phonate.workflows.folders import recordings_in

Named = tuple[str, Path | JobResult]
OwnColumns = dict[str, list[str]]


def write_features(
    sources: PathLike | Sequence[PathLike],
    features: str | Sequence[str],
    output: PathLike,
    *,
    trim: str | None = None,
    rate: int | None = None,
    audio: PathLike | None = None,
    file: str | None = None,
    sheet: str | None = None,
    channel: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Mapping[str, int]:
    """Write the features of many recordings to a table with one row for each.

    The columns are `file`, `problem`, any columns of a cohort table as text, and then the features.

    Parameters
    ----------
    sources : path or list of paths
        Audio files, folders of them, or cohort tables.
    features : str or list of str
        The names of feature sets, such as "egemaps" or "dysphonia". `phonate methods` lists them.
    output : path
        The .csv or .parquet file to write.
    trim : {"take", "ends", "sohn", "none"}
        Which stretch of the recording is measured. Each set has its own default.
    rate : int
        The sample rate to analyse at, in Hz. By default one is chosen that suits the recordings.
    audio : path
        The folder with a table's recordings; by default the table's own.
    file : str
        A table's column with each recording's path, name or stem; by default it is recognised.
    sheet : str
        The sheet to read, if the table is a workbook.
    channel : int
        The channel to use, counting from 1. By default it is the one that sounds most like a microphone.
    jobs : int
        The number of worker processes; by default one for each core.
    scheduler : str
        The address of a Dask cluster to run on.
    cache : bool
        Whether to read and write the feature cache.

    Returns
    -------
    mapping
        The number of rows with each problem. Those with none are counted under "".

    Examples
    --------
    >>> dict(phonate.write_features(["aaah.wav", "eee.wav"], "dysphonia", "features.csv"))
    {'': 2}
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
    batch = Batch(Workers(jobs, scheduler), cache, channel=channel)
    parts = [_recordings(path, audio, file, sheet, batch) for path in paths]
    named = [entry for entries, _ in parts for entry in entries]
    found = [path for _, path in named if isinstance(path, Path)]
    sets = [features] if isinstance(features, str) else features
    recipes = plan_recipes(found, sets, trim=trim, rate=rate, batch=batch)
    problems = write_table(named, _stacked(parts), recipes, target, batch)
    record_table(target)
    return problems


def _is_feature_table(path: Path) -> bool:
    if path.suffix.lower() == ".csv":
        return column_names(path)[:2] == [FILE, PROBLEM]
    import pyarrow.parquet

    try:
        return pyarrow.parquet.read_schema(path).names[:2] == [FILE, PROBLEM]
    except pyarrow.ArrowInvalid:
        return False


def _recordings(
    source: Path, audio: PathLike | None, file: str | None, sheet: str | None, batch: Batch
) -> tuple[list[Named], OwnColumns]:
    if source.is_dir():
        return [(path.as_posix(), path) for path in recordings_in(source, batch)], {}
    if source.suffix.lower() not in TABLE_SUFFIXES:
        return [(source.as_posix(), source)], {}
    from phonate.cohort.recordings import list_recordings

    cells, found = list_recordings(source, audio=audio, file=file, sheet=sheet)
    paths = [
        JobResult(reason=path.reason, message=path.message) if isinstance(path, AudioError) else path
        for path in found
    ]
    return list(zip(cells.pop(FILE), paths, strict=True)), cells.to_dict("list")


def _stacked(parts: Sequence[tuple[list[Named], OwnColumns]]) -> OwnColumns:
    """Every source's columns, with empty cells in the rows of a source that lacks one."""
    headers = dict.fromkeys(header for _, own in parts for header in own)
    return {
        header: [cell for named, own in parts for cell in own.get(header, [""] * len(named))]
        for header in headers
    }
