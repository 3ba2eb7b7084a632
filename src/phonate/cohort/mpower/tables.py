"""Finding the export's tables by their columns, and joining the files of one kind."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd

from phonate.cohort.locate import TABLE_SUFFIXES
from phonate.cohort.mpower import schema
from phonate.cohort.mpower.cells import read_ids
from phonate.cohort.mpower.tally import Tally
from phonate.cohort.sheets import read_every_table
from phonate.cohort.table import Table, name_key
from phonate.core.errors import UsageError

_HEAD_BYTES = 1 << 14
_PACKED_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet")
_COMMON_COLUMNS = (schema.PERSON, schema.RECORD, schema.TIME)


def find_tables(files: Iterable[Path]) -> dict[str, list[Table]]:
    """The tables of each kind among `files`. One that may be part of the export must be readable."""
    found = defaultdict(list)
    for path in filter(may_be_table, files):
        for table in read_every_table(path, expect=[schema.PERSON, schema.RECORD]):
            kinds = _kinds(table.columns)
            if len(kinds) > 1:
                raise UsageError(
                    f"{table.name} has columns of both the {kinds[0]} and the {kinds[1]} table, so it is unclear "
                    "what its dates belong to. Keep only the tables as they were exported in the folder."
                )
            if kinds:
                found[kinds[0]].append(table)
    return dict(found)


def may_be_table(path: Path) -> bool:
    """A cheap first look, so that notes and earlier results in the folder are never parsed."""
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES or path.name.startswith("~$") or not path.is_file():  # ~$: Excel's lock
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).decode("ascii", "ignore")  # the names are ASCII in any encoding
    return suffix in _PACKED_SUFFIXES or bool(_kinds(re.split(r"[,;|\t\r\n]", head)))


def read_records(tables: list[Table], read: Callable[[Table], pd.DataFrame]) -> tuple[pd.DataFrame, Tally]:
    """One row per record, with its `record`, its `person` and the columns that `read` gives."""
    parts = [
        read(table).assign(
            record=read_ids(table, schema.RECORD), person=read_ids(table, schema.PERSON, required=True)
        )
        for table in tables
    ]
    rows = pd.concat(parts, keys=range(len(parts)))
    tally = Tally(tuple(table.name for table in tables), len(rows))
    rows = tally.drop(rows, rows["person"] == "", f"with no {schema.PERSON}")
    rows = tally.drop(rows, rows.duplicated(), "that repeat another row")
    clashing = (rows["record"] != "") & rows["record"].duplicated(keep=False)
    _require_one_version(rows["record"][clashing], tables)
    rows = tally.drop(rows, clashing, f"that share a {schema.RECORD} but differ")
    return rows.reset_index(drop=True), tally


def _require_one_version(records: pd.Series, tables: list[Table]) -> None:
    first_seen: dict[str, int] = {}
    for (source, line), record in records.items():
        if first_seen.setdefault(record, source) != source:
            raise UsageError(
                f"Line {line} of {tables[source].name} and {tables[first_seen[record]].name} give different "
                f"values for the record {record[:40]!r}. Keep one version of the table in the folder."
            )


def _kinds(headers: Iterable[str]) -> list[str]:
    keys = set(map(name_key, headers))
    if keys.isdisjoint(map(name_key, _COMMON_COLUMNS)):
        return []
    return [
        kind for kind, names in schema.TELLING_COLUMNS.items() if not keys.isdisjoint(map(name_key, names))
    ]
