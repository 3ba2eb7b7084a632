"""The predictors in a table of ready features."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from phonate.cohort.columns import Columns, why_not_voice
from phonate.cohort.table import Table

_FLOAT32_MAX = float(np.finfo(np.float32).max)


def choose_predictors(
    table: Table, lines: pd.Index, columns: Columns, ignored: set[str]
) -> tuple[list[str], dict[str, str]]:
    """The columns that measure the voice, and what each of the others is instead."""
    roles = {header: role for role, header in columns.roles().items()}
    predictors, unused = [], {}
    for header in table.columns:
        why = roles.get(header) or ("ignored" if header in ignored else why_not_voice(header))
        why = why or _why_not_a_measure(*table.parse_numbers(header, lines))
        if why:
            unused[header] = why
        else:
            predictors.append(header)
    return sorted(predictors, key=str.casefold), unused  # so that moving a column changes no figure


def read_features(table: Table, lines: pd.Index, predictors: Sequence[str]) -> np.ndarray:
    """Float32 values of shape (rows, predictors), NaN where missing."""
    by_column = np.empty((len(predictors), len(lines)), np.float32)
    for values, header in zip(by_column, predictors, strict=True):
        values[:] = np.clip(table.numbers(header, lines), -_FLOAT32_MAX, _FLOAT32_MAX)
    return np.ascontiguousarray(by_column.T)


def _why_not_a_measure(values: np.ndarray, unread: np.ndarray) -> str | None:
    read = np.isfinite(values)
    if unread.sum() > read.sum():
        return "text"
    if not read.any():
        return "empty"
    # Tables are often sorted by class, so a row count would give the label away.
    steps = np.diff(values)
    counts_rows = len(steps) > 4 and (steps > 0).all() and (values % 1 == 0).all() and np.median(steps) == 1
    return "a row number" if counts_rows else None
