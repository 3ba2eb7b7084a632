"""The column of a table that names the recordings, and their files."""

from pathlib import Path

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.cohort.columns import FILE_NAMES, counts_takes, find_column, recognised
from phonate.cohort.locate import AudioFolder
from phonate.cohort.sheet_choice import choose_sheet
from phonate.cohort.sheets import read_sheets
from phonate.cohort.table import Table, name_key
from phonate.core.arguments import argument
from phonate.core.calls import SOME_COLUMN, SOME_FOLDER, Checklist, IncompleteCall
from phonate.core.errors import AudioError, UsageError
from phonate.core.files import PathLike, existing_path
from phonate.features.names import FILE, PROBLEM, is_feature_name

_ANY_FOLDER = ("audio", SOME_FOLDER)


def audio_folder(table: PathLike | pd.DataFrame, audio: PathLike | None) -> AudioFolder:
    if audio is None:
        return AudioFolder(Path() if isinstance(table, pd.DataFrame) else Path(table).expanduser().parent)
    if not existing_path(audio).is_dir():
        raise UsageError(
            f"{argument('audio')} must be the folder that holds the recordings, but {audio} is a file."
        )
    return AudioFolder(existing_path(audio))


def file_columns(table: Table, folder: AudioFolder) -> list[str]:
    """The columns whose cells are, for the most part, the names of different recordings."""
    fitting = []
    for header in table.columns[:50]:
        cells = table.text(header, normalise=False)
        names = sorted(set(cells) - {""})
        sample = names[:: len(names) // 40 + 1]
        found = {path for path in folder.find_all(sample) if isinstance(path, Path)}
        if len(found) > len(sample) / 2 and len(names) > len(cells) / 4:
            fitting.append(header)
    return fitting


def find_file_column(table: Table, folder: AudioFolder) -> str:
    fitting = file_columns(table, folder)
    if len(fitting) > 1:
        raise IncompleteCall(
            f"Both {fitting[0]!r} and {fitting[1]!r} name recordings in {folder.root}. Choose one with "
            f"{argument('file')}.",
            add=[("file", SOME_COLUMN)],
        )
    if not fitting:
        raise IncompleteCall(
            f"No column of {table.name} names the recordings in {folder.root}. "
            f"Give the column with {argument('file')} and the folder with {argument('audio')}.",
            add=[("file", SOME_COLUMN)],
        )
    return fitting[0]


def no_recordings(table: Table, folder: AudioFolder) -> IncompleteCall:
    """The error for a table with neither a file column nor features."""
    problem = f"{table.name} has no column plainly named for the recordings, and holds no features."
    if fitting := file_columns(table, folder):
        option = ("file", fitting[0])
        return IncompleteCall(
            f"{problem} If {fitting[0]!r} names them, pass {argument(*option)}.", add=[option]
        )
    return IncompleteCall(
        f"{problem} Give the recordings' folder with {argument('audio')}.", add=[_ANY_FOLDER]
    )


def with_paths(cohort: Cohort, table: Table, folder: AudioFolder) -> Cohort:
    """The cohort with each row's `path`, less the rows whose file is not found."""

    def located(column: str | None) -> list[Path | AudioError]:
        every = folder.find_all(table.text(str(column), normalise=False))
        return [every[row] for row in table.lines.get_indexer(cohort.recordings.index)]

    if cohort.columns.room:
        rooms = [room if isinstance(room, Path) else None for room in located(cohort.columns.room)]
        cohort = cohort.with_recordings(room_path=np.array(rooms))
    found = located(cohort.columns.file)
    errors = [path if isinstance(path, AudioError) else None for path in found]
    if all(errors):
        raise IncompleteCall(
            f"None of the recordings was found. {errors[0]} Give their folder with {argument('audio')}, or pass "
            f"{argument('ignore', str(cohort.columns.file))} if the table holds ready features.",
            add=[_ANY_FOLDER],
        )
    return cohort.with_recordings(path=np.array(found, object)).without(
        [error is not None for error in errors],
        [error.reason if error else "" for error in errors],
        [error.message if error else "" for error in errors],
    )


def list_recordings(
    source: Path, *, audio: PathLike | None, file: str | None, sheet: str | None
) -> tuple[pd.DataFrame, list[Path | AudioError]]:
    """A table's cells as text, the recordings' names first under `file`, and each row's file or why it has none.

    A header that a table of features uses for something else gets "table." in front.
    """
    checklist = Checklist()
    sheets = read_sheets(source, expect=[file] if file else FILE_NAMES, sheet=sheet)
    table = choose_sheet(sheets, [file] if file else [], True, checklist)
    with checklist.item():
        folder = audio_folder(source, audio)
        usual = [one for one in recognised(table, "file") if not counts_takes(table, one, None)]
        if not file:
            file = usual[0] if len(usual) == 1 else FILE if FILE in usual else find_file_column(table, folder)
        column = find_column(table, file, "file", checklist)
    checklist.require_clear(table.overview() if checklist.errors else "")
    assert column
    cells = {FILE: table.text(column, normalise=False)}
    found = folder.find_all(cells[FILE])
    if not any(isinstance(path, Path) for path in found):
        raise IncompleteCall(
            f"None of the recordings in {source.name} was found. Give their folder with {argument('audio')}.",
            add=[_ANY_FOLDER],
        )
    headers = set(table.columns)
    for header in table.columns:
        name = header
        if name_key(header) in (FILE, PROBLEM) or is_feature_name(header):
            while name in headers or name in cells:
                name = f"table.{name}"
        if header != column or name_key(header) != FILE:
            cells[name] = table.text(header, normalise=False)
    return pd.DataFrame(cells), found
