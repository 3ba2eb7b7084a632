"""From a table to a cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from phonate.cohort import fields
from phonate.cohort.cohort import Cohort
from phonate.cohort.columns import Columns, assign_columns
from phonate.cohort.locate import AudioFolder
from phonate.cohort.predictors import choose_predictors, read_features
from phonate.cohort.sheets import read_table
from phonate.cohort.table import Table, name_key, value_key
from phonate.core.errors import AudioError, UsageError
from phonate.core.files import PathLike, existing_path

Values = str | int | bool | Sequence[str | int | bool] | None


def read_cohort(
    table: PathLike | pd.DataFrame,
    *,
    target: str,
    positive: Values = None,
    negative: Values = None,
    person: str | None = None,
    person_pattern: str | None = None,
    audio: PathLike | None = None,
    file: str | None = None,
    severity: str | None = None,
    age: str | None = None,
    sex: str | None = None,
    device: str | None = None,
    ignore: Values = None,
    where: Mapping[str, Values] | None = None,
    sheet: str | None = None,
    ready_features: bool | Sequence[str] | None = None,
    extra: Sequence[str] = (),
) -> Cohort:
    """Read a cohort from a CSV, TSV, workbook, Parquet file or data frame with one row per recording.

    `target`, `person`, `file`, `severity`, `age`, `sex` and `device` name columns; all but the target are
    recognised under their usual names. `positive` and `negative` are the labels of cases and controls.
    `audio` is the recordings' folder, by default the table's. `where` keeps the rows with given values.

    A table that names no recordings is read as ready features. `ready_features` settles that, or lists
    the very predictors to read. Of the `extra` numeric or yes/no columns, those that exist are added to the rows.
    """
    cells = read_table(table, expect=[target], sheet=sheet)
    ignored = {cells.column(name, "--ignore") for name in _listed(ignore)}
    given = Columns(target, person, file, age, sex, device, severity)
    columns = assign_columns(cells, given, ignored)
    if columns.person is None:
        raise UsageError(
            "No column is plainly named for the person, and each person must stay on one side of every split. "
            "Name it with --person (the file column will do if nobody has two recordings)."
        )
    folder = audio_folder(table, audio)
    if ready_features is None:
        # Only the output of `phonate features` has both a file column and ready features.
        has_audio = audio or file or (columns.file and not cells.named(["problem"]))
        ready_features = not has_audio
    if not ready_features and columns.file is None:
        columns = replace(columns, file=find_file_column(cells, folder))

    cohort = _labelled(cells, columns, _listed(positive), _listed(negative), person_pattern, where or {})
    if ready_features:
        cohort = _with_features(cohort, cells, ignored, ready_features)
    else:
        cohort = _with_paths(cohort, cells, folder)
    options = [(f"--{role}", getattr(columns, role)) for role in given.roles()]
    options += [("--positive", value) for value in _listed(positive)]
    options += [("--negative", value) for value in _listed(negative)]
    options += [("--person-pattern", "PATTERN")] * (person_pattern is not None)
    options += [("--ignore", header) for header in sorted(ignored)]
    options += [
        ("--where", _shareable(cells, name, value))
        for name, values in (where or {}).items()
        for value in _listed(values)
    ]
    simulated = any(cells.values(header).isin(fields.YES).any() for header in cells.named(["simulated"]))
    return replace(
        _with_covariates(cohort, cells, extra, ignored), options=tuple(options), simulated=simulated
    )


def audio_folder(table: PathLike | pd.DataFrame, audio: PathLike | None) -> AudioFolder:
    if audio is None:
        return AudioFolder(Path() if isinstance(table, pd.DataFrame) else Path(table).expanduser().parent)
    if not existing_path(audio).is_dir():
        raise UsageError(f"--audio must be the folder that holds the recordings, but {audio} is a file.")
    return AudioFolder(existing_path(audio))


def find_file_column(table: Table, folder: AudioFolder) -> str:
    """The only column whose cells are, for the most part, the names of different recordings."""
    fitting = []
    for header in table.columns[:50]:
        names = table.text(header, normalise=False)[:40]
        if len({path for path in folder.find_all(names) if isinstance(path, Path)}) > len(names) / 2:
            fitting.append(header)
    if len(fitting) != 1:
        how_many = "More than one" if fitting else "No"
        raise UsageError(
            f"{how_many} column of {table.name} names the recordings in {folder.root}. "
            "Give the column with --file and the folder with --audio."
        )
    return fitting[0]


def _labelled(
    table: Table,
    columns: Columns,
    positive: list[str],
    negative: list[str],
    person_pattern: str | None,
    where: Mapping[str, Values],
) -> Cohort:
    assert columns.person
    by_line = pd.Series([f"line {line}" for line in table.lines], table.lines, dtype=object)
    files = table.text(columns.file, normalise=False) if columns.file else by_line
    rows = pd.DataFrame({"file": files.where(files != "", by_line), "person": table.text(columns.person)})
    cohort = Cohort(rows.assign(label=fields.MISSING_LABEL), columns, tuple(positive))
    for name, wanted in where.items():
        header = table.column(name, "--where")
        keys = [fields.yes_or_no(value_key(value)) for value in _listed(wanted)]
        kept = table.values(header)[cohort.rows.index].map(fields.yes_or_no).isin(keys)
        if not kept.any():
            raise UsageError(f"No row has {header} = {' or '.join(_listed(wanted))}. Check --where.")
        cohort = cohort.without(~kept, "filtered", f"Left out by --where {header}.")
    cohort = cohort.with_columns(
        label=fields.read_labels(table, columns.target, cohort.rows.index, positive, negative)
    )
    cohort = cohort.without(cohort.labels == fields.MISSING_LABEL, "missing-label", "The row has no label.")
    cohort = cohort.without(
        cohort.labels == fields.OTHER_LABEL, "other-label", "Neither a case nor a control."
    )
    cohort = cohort.with_columns(
        person=fields.read_people(table, columns.person, cohort.rows.index, person_pattern)
    )
    cohort = cohort.without(cohort.rows["person"] == "", "missing-person", "The row names no person.")
    if cohort.rows.empty:
        raise UsageError(
            f"No row of {table.name} has both a label and a person. Check --target and --person."
        )
    if person_pattern is None:
        fields.require_not_numbered_takes(cohort.rows["person"], cohort.labels)
    # In one order, so that sorting the sheet changes no fold and no figure.
    by = ["person", "file"] if columns.file else ["person"]
    return replace(
        cohort, rows=cohort.rows.sort_values(by, key=lambda text: text.str.casefold(), kind="stable")
    )


def _with_paths(cohort: Cohort, table: Table, folder: AudioFolder) -> Cohort:
    def located(column: str | None) -> list[Path | AudioError]:
        every = folder.find_all(table.text(str(column), normalise=False))
        return [every[row] for row in table.lines.get_indexer(cohort.rows.index)]

    if cohort.columns.room:
        rooms = [room if isinstance(room, Path) else None for room in located(cohort.columns.room)]
        cohort = cohort.with_columns(room_path=np.array(rooms))
    found = located(cohort.columns.file)
    errors = [path if isinstance(path, AudioError) else None for path in found]
    if all(errors):
        raise UsageError(
            f"None of the recordings was found. {errors[0]} Give their folder with --audio, "
            f"or pass --ignore {cohort.columns.file!r} if the table holds ready features."
        )
    cohort = cohort.with_columns(path=np.array(found, object)).without(
        [error is not None for error in errors],
        [error.reason if error else "" for error in errors],
        [error.message if error else "" for error in errors],
    )
    repeated = cohort.rows.duplicated(["path", "person", "label"])
    return cohort.without(repeated, "repeated-row", "An earlier row has the same file, person and label.")


def _with_features(cohort: Cohort, table: Table, ignored: set[str], wanted: bool | Sequence[str]) -> Cohort:
    lines = cohort.rows.index
    if isinstance(wanted, bool):
        predictors, unused = choose_predictors(table, lines.sort_values(), cohort.columns, ignored)
    else:
        predictors, unused = [table.column(name, "a predictor of the model") for name in wanted], {}
    if not predictors:
        raise UsageError(
            f"{table.name} names no recordings and holds no features. "
            "Give the recordings' folder with --audio and their column with --file."
        )
    features = read_features(table, lines, predictors)
    cohort = replace(cohort, features=features, predictors=tuple(predictors), unused=unused)
    return cohort.without(np.isnan(features).all(axis=1), "no-features", "The row has no feature values.")


def _with_covariates(cohort: Cohort, table: Table, extra: Sequence[str], ignored: set[str]) -> Cohort:
    columns, lines = cohort.columns, cohort.rows.index
    read = {
        name: _numbers_or_answers(table, header, lines)
        for name in extra
        for header in table.named([name_key(name)])
        if header not in (*ignored, columns.target)
    }
    if columns.age:
        read["age"] = fields.read_ages(table, columns.age, lines)
    if columns.sex:
        read["sex"] = fields.read_sexes(table, columns.sex, lines).to_numpy()
    if columns.device:
        read["device"] = table.values(columns.device)[lines].to_numpy()
    if columns.severity:
        read["severity"] = table.numbers(columns.severity, lines)
    return cohort.with_columns(**read)


def _numbers_or_answers(table: Table, header: str, lines: pd.Index) -> np.ndarray:
    answers = table.values(header)[lines].map(fields.yes_or_no)
    if answers.isin(["1", "0", ""]).all():
        return answers.map({"1": 1, "0": 0}).to_numpy(np.float64)
    return table.numbers(header, lines)


def _shareable(table: Table, name: str, value: str) -> str:
    """A --where option, its value hidden if the column is varied enough to identify someone."""
    header = table.column(name, "--where")
    return f"{header}={value if table.values(header).nunique() <= 5 else 'VALUE'}"


def _listed(values: Values) -> list[str]:
    if values is None:
        return []
    return [str(values)] if isinstance(values, str | int) else [str(value) for value in values]
