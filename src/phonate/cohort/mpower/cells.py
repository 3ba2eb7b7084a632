"""Reading ids, answers and file handles, as Synapse, pandas, R or Excel wrote them."""

from collections.abc import Mapping
from typing import NoReturn

import numpy as np
import pandas as pd

from phonate.cohort import fields
from phonate.cohort.table import Table, name_key
from phonate.core.errors import UsageError

BOOLEANS = dict.fromkeys(fields.YES, 1.0) | dict.fromkeys(fields.NO, 0.0)
_NO_CHOICE = ["[]", "[ ]", '[""]', '"[]"']  # how the app stores a question that was skipped
_MAX_EXACT_INTEGER = 2**53


def header_of(table: Table, name: str, *, required: bool = False) -> str | None:
    """The table's spelling of a column, if it has it."""
    if table.named([name_key(name)]):
        return table.column(name, "an mPower table has one")
    if required:
        raise UsageError(f"{table.name} has no column {name!r}. Export the table again with all its columns.")
    return None


def read_texts(table: Table, name: str, *, required: bool = False) -> pd.Series:
    """The cells as typed; "" where the value or the whole column is missing."""
    header = header_of(table, name, required=required)
    if header is None:
        return pd.Series("", table.lines, dtype=object)
    return table.text(header).where(table.values(header) != "", "")


def read_ids(table: Table, name: str, *, required: bool = False) -> pd.Series:
    return read_texts(table, name, required=required).str.casefold()


def read_answers(
    table: Table, name: str, meanings: Mapping[str, object], *, required: bool = False
) -> pd.Series:
    """What each answer means, NaN where there is none. Any other text is an error."""
    header = header_of(table, name, required=required)
    if header is None:
        return pd.Series(np.nan, table.lines)
    values = table.values(header).replace(_NO_CHOICE, "")
    by_key = {name_key(answer): meaning for answer, meaning in meanings.items()}
    # Punctuation is free in words (Synapse quotes some answers) but not in numbers, where -1 is not 1.
    known = {
        value: by_key.get(name_key(value) if any(map(str.isalpha, value)) else value, np.nan)
        for value in values.unique()
    }
    answers = values.map(known)
    unknown = answers.isna() & (values != "")
    if unknown.any():
        refuse(table, header, unknown, f"is none of: {', '.join(meanings)}. Correct or empty the cell")
    return answers


def read_handles(table: Table, name: str, *, required: bool = False) -> pd.Series:
    """File handle ids as digits, whether written 123, 123.0 or 1.23e+02; "" where there is none."""
    header = header_of(table, name, required=required)
    if header is None:
        return pd.Series("", table.lines, dtype=object)
    numbers, unread = table.parse_numbers(header)
    handles = pd.Series(numbers, table.lines)
    wrong = unread | (handles % 1 > 0) | (handles < 0) | (handles > _MAX_EXACT_INTEGER)
    if wrong.any():
        refuse(table, header, wrong, "is no file handle id. Export the table again")
    require_digits(table, header, step=1)
    return handles.map(lambda handle: "" if np.isnan(handle) else str(int(handle))).astype(object)


def require_digits(table: Table, header: str, *, step: float) -> None:
    """Refuse a column that a spreadsheet cut to 1.43E+12, if that is coarser than `step`.

    R writes a round number that way too, and loses nothing; so a minority of such cells passes.
    """
    texts = table.text(header)
    parts = texts[texts != ""].str.extract(r"^\d[.,]?(\d*)[eE]\+?(\d{1,2})$")
    coarse = 10.0 ** (parts[1].astype(float) - parts[0].fillna("").map(len)) > step
    if coarse.sum() > len(coarse) / 2:
        refuse(table, header, coarse, "has lost digits in a spreadsheet. Export the table again")


def refuse(table: Table, header: str, wrong: pd.Series, complaint: str) -> NoReturn:
    raise UsageError(f"{table.place(wrong.idxmax(), header)}, which {complaint}.")
