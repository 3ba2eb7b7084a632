"""Writing tables that a spreadsheet opens as data, never as formulas."""

import csv
import re
from pathlib import Path
from typing import TYPE_CHECKING

from phonate.core.files import atomic_file

if TYPE_CHECKING:
    import pandas as pd

FORMULA_STARTS = "=+-@\t\r"
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def as_text(cell: str) -> str:
    """`cell`, behind an apostrophe if a spreadsheet would run it. phonate's table reader takes that off again."""
    return f"'{cell}" if cell.startswith(tuple(FORMULA_STARTS)) and not _NUMBER.fullmatch(cell) else cell


def column_names(path: Path) -> list[str]:
    """The header of a CSV file as phonate writes them; empty if there is no such file."""
    if not path.is_file():
        return []
    with path.open(encoding="utf-8", errors="replace") as file:
        return next(csv.reader([file.readline(csv.field_size_limit())]), [])


def write_csv(table: "pd.DataFrame", path: Path) -> None:
    safe = table.rename(columns=as_text)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].map(lambda cell: as_text(cell) if isinstance(cell, str) else cell)
    with atomic_file(path) as scratch:
        safe.to_csv(scratch, index=False, lineterminator="\n")
