"""The predictors in a table of ready features."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from phonate.cohort.columns import Columns, why_not_voice
from phonate.cohort.missing_codes import MissingCodes
from phonate.cohort.table import Table
from phonate.core.arguments import argument
from phonate.core.progress import log
from phonate.features.names import PROBLEM, is_feature_name

_NUMBER_AND_WORD = r"[+-]?\d+[.,]\d+ ?[^\d\s.,]\S*"
_FLOAT32_MAX = float(np.finfo(np.float32).max)


def is_from_phonate(table: Table, ignored: set[str]) -> bool:
    """Whether this is the output of `phonate features`, whatever was added to it since."""
    return bool(set(table.named([PROBLEM])) - ignored) and any(map(is_feature_name, table.columns))


def choose_predictors(
    table: Table, lines: pd.Index, columns: Columns, ignored: set[str]
) -> tuple[list[str], dict[str, str]]:
    """The columns that measure the voice, and what each of the others is instead."""
    roles = {header: role for role, header in columns.roles().items()}
    from_phonate = is_from_phonate(table, ignored)
    predictors, unused = [], {}
    # In the alphabet's order, so that moving a column changes no figure.
    for header in sorted(table.columns, key=str.casefold):
        why = roles.get(header) or ("ignored" if header in ignored else why_not_voice(header))
        if not why and from_phonate and not is_feature_name(header):
            why = "not measured by phonate"
        why = why or _why_not_a_measure(table, header, lines)
        if why:
            unused[header] = why
        else:
            predictors.append(header)
    return predictors, unused


def read_features(
    table: Table, lines: pd.Index, predictors: Sequence[str], codes: MissingCodes
) -> np.ndarray:
    """Float32 values of shape (rows, predictors), NaN where missing."""
    by_column = np.empty((len(predictors), len(lines)), np.float32)
    for values, header in zip(by_column, predictors, strict=True):
        numbers = table.numbers(header, lines, units=True)
        codes.check(header, lines, numbers)
        values[:] = np.clip(numbers, -_FLOAT32_MAX, _FLOAT32_MAX) + 0.0  # adding zero makes −0 and 0 one
    return np.ascontiguousarray(by_column.T)


def counts_rows(values: np.ndarray) -> bool:
    """Whether these numbers count the rows, in any order, with some left out or repeated."""
    if len(values) < 6 or not (values % 1 == 0).all():
        return False
    steps = np.diff(np.unique(values))
    if len(steps) + 1 >= 0.9 * len(values):
        return bool(np.median(steps) == 1)
    return len(steps) + 1 >= max(len(values) / 2, 20) and bool((steps == 1).all())


def _why_not_a_measure(table: Table, header: str, lines: pd.Index) -> str | None:
    every, unread = table.parse_numbers(header, units=True)
    rows = table.lines.get_indexer(lines)
    read, unread = np.isfinite(every[rows]), unread[rows]
    if unread.sum() > read.sum():
        worded_numbers = table.text(header)[lines].str.fullmatch(_NUMBER_AND_WORD).sum()
        if read.sum() + worded_numbers > len(rows) / 10:
            log.warning(
                f"{table.place(lines[unread].min(), header)}. Most of that column is text, so it is no "
                f"predictor. If it measures the voice, remove its words, or declare them with {argument('missing')}."
            )
        return "text"
    if not read.any():
        return "empty"
    # Tables are often sorted by class, so a row count would give the label away.
    return "a row number" if counts_rows(every) or counts_rows(every[rows]) else None
