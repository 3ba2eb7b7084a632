"""Reading the label, the person, age and sex from their columns."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from phonate.cohort.table import Table, value_key
from phonate.core.errors import UsageError
from phonate.core.progress import log

YES = ("1", "true", "yes", "y", "t")
NO = ("0", "false", "no", "n", "f")
MISSING_LABEL, OTHER_LABEL = -1, -2
MAX_AGE = 120

_SEXES = dict.fromkeys(("m", "male", "man"), "male") | dict.fromkeys(("f", "female", "woman", "w"), "female")
_NUMBERED = r"^(.+)[-_. ][A-Za-z]{0,9}\d{1,3}(?:\.[A-Za-z]\w{1,3})?$"
_LEAST_STEMS = 8  # with fewer they may be sites or classes
_AGE_WITH_WORDS = r"^[>≥]?=? ?(\d{1,3}) ?(?:\+|y|yo|yr|yrs|years?(?: old)?)?$"


def read_labels(
    table: Table, column: str, lines: pd.Index, positive: Sequence[str], negative: Sequence[str]
) -> pd.Series:
    """1 for a case, 0 for a control, and `MISSING_LABEL` or `OTHER_LABEL` for neither."""
    values = table.values(column)[lines].map(yes_or_no)
    present = set(values) - {""}
    spelt = table.text(column)[lines][values != ""].groupby(values).first()
    shown = ", ".join(repr(cell[:30]) for cell in spelt[:8]) + (", …" if len(spelt) > 8 else "")
    if not present:
        raise UsageError(f"The column {column!r} holds no labels. Check --target.")
    cases, controls = ({yes_or_no(value_key(value)) for value in side} for side in (positive, negative))
    if not positive:
        if not (present <= {"1", "0"} or (negative and "1" in present)):
            raise UsageError(f"The column {column!r} holds {shown}. Say which marks a case with --positive.")
        cases = {"1"}
    elif not cases <= present and not (present <= controls or present == {"0"}):
        absent = next(value for value in positive if yes_or_no(value_key(value)) not in present)
        raise UsageError(
            f"The column {column!r} never holds {absent!r}, only {shown}. Check --positive; "
            "if the cohort has only controls, name their label with --negative."
        )
    if cases & controls:
        raise UsageError("--positive and --negative name the same label.")
    if not negative:
        controls = present - cases
        if len(controls) > 1:
            raise UsageError(
                f"The column {column!r} holds {shown}, so it is unclear who is a control. "
                "Name the controls' labels with --negative; rows with any other label are left out."
            )
    codes = dict.fromkeys(controls, 0) | dict.fromkeys(cases, 1) | {"": MISSING_LABEL}
    return values.map(lambda value: codes.get(value, OTHER_LABEL))


def read_people(table: Table, column: str, lines: pd.Index, pattern: str | None) -> pd.Series:
    """Each row's person, "" where there is none. Ids that differ only in letter case are one person."""
    ids = table.text(column)[lines].where(table.values(column)[lines] != "", "")
    if pattern is not None:
        try:
            compiled = re.compile(pattern)
        except re.error as error:
            raise UsageError(f"--person-pattern is not a regular expression: {error}.") from error
        for line, text in ids[ids != ""].items():
            match = compiled.search(text)
            ids[line] = (match[min(compiled.groups, 1)] or "") if match else ""
            if not ids[line]:
                raise UsageError(
                    f"--person-pattern finds no person in {text!r} (line {line} of {table.name})."
                )
    return ids.groupby(ids.map(lambda text: " ".join(text.casefold().split()))).transform("first")


def require_not_numbered_takes(ids: pd.Series, labels: np.ndarray) -> None:
    """Stop at ids such as S01_1 and S01_2, which name a person's recordings and would let them cross a split."""
    stems = ids.str.extract(_NUMBERED)[0]
    if stems.isna().mean() > 0.1:
        return
    groups = pd.DataFrame({"id": ids, "label": labels}).groupby(stems).nunique().query("id > 1")
    if len(groups) >= _LEAST_STEMS and (groups["label"] == 1).mean() >= 0.9:
        first, second = ids[stems == groups.index[0]].unique()[:2]
        raise UsageError(
            f"{first!r} and {second!r} look like two recordings of one person. If so, pass --person-pattern "
            f"'(.*){re.escape(first[len(groups.index[0])])}' or name another --person column; if they are "
            "different people, pass --person-pattern '.*'."
        )


def read_ages(table: Table, column: str, lines: pd.Index) -> np.ndarray:
    """Years, NaN where unknown. "90+" and "69 years" are read; a code such as −99 or 999 is unknown."""
    ages, unread = table.parse_numbers(column, lines)
    if unread.any():
        worded = table.values(column)[lines].str.extract(_AGE_WITH_WORDS)[0].to_numpy(np.float64)
        ages = np.where(unread, worded, ages)
        table.numbers(column, lines[unread & np.isnan(ages)])
    impossible = (ages < 0) | (ages > MAX_AGE)
    if impossible.any():
        log.warning(f"{impossible.sum()} values of {column!r} are no age in years and count as unknown.")
    return np.where(impossible, np.nan, ages)


def read_sexes(table: Table, column: str, lines: pd.Index) -> pd.Series:
    """ "male" and "female" for their usual spellings. Codes such as 0 and 1 stay as they are."""
    return table.values(column)[lines].map(lambda value: _SEXES.get(value, value))


def yes_or_no(value: str) -> str:
    return "1" if value in YES else "0" if value in NO else value
