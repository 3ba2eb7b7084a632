"""One order for a cohort's rows however the table was sorted, and each row once."""

import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort
from phonate.cohort.predictors import counts_rows
from phonate.cohort.table import Table

IDENTIFYING_VALUES = 8
"""Two rows that agree on this many different numbers are one recording, not a coincidence."""

_SORTED_FEATURES = 4


def in_one_order(cohort: Cohort) -> Cohort:
    """Sorted by what the rows hold, so that sorting the sheet changes no fold and no figure."""
    rows = replace(cohort, extra={}).rows
    names = ["person", "file"] if cohort.columns.file else ["person"]
    others = sorted(set(rows.columns) - {"person", "file", "path", "room_path"})
    keys = [*(rows[name].str.casefold() for name in names), *(rows[name] for name in (*names, *others))]
    if cohort.features is not None:
        keys += [*cohort.features.T[:_SORTED_FEATURES], _digests(cohort.features)]
    keys += [cohort.extra[name] for name in sorted(cohort.extra)]  # last, so that they only break ties
    frame = pd.DataFrame(dict(enumerate(map(np.asarray, keys))))
    order = frame.sort_values(list(frame)).index.to_numpy()
    return cohort.take(order)


def without_repeats(cohort: Cohort, table: Table) -> Cohort:
    """The cohort less the rows that give one person's recording again."""
    if cohort.features is None:
        repeated = cohort.rows.duplicated(["path", "person", "label"])
        return cohort.without(repeated, "repeated-row", "Another row has the same file, person and label.")
    keys = cohort.rows[["person", "label"]].assign(features=_digests(cohort.features))
    alike = keys.duplicated(keep=False).to_numpy()
    if not alike.any():
        return cohort
    # A few coarse values can agree by chance, so then the take, the date and all other cells must agree too.
    coarse = np.zeros(len(keys), bool)
    coarse[alike] = [len(np.unique(row)) < IDENTIFYING_VALUES for row in cohort.features[alike]]
    for position, header in enumerate(cohort.unused if coarse.any() else ()):
        values = table.values(header)
        is_counter = counts_rows(pd.to_numeric(values, errors="coerce").to_numpy(np.float64))
        if not is_counter and cohort.unused[header] not in ("person", "target", "sex"):
            keys[position] = values[keys.index].where(coarse, "")
    return cohort.without(
        keys.duplicated(), "repeated-row", "Another row has the same person, label and features."
    )


def _digests(features: np.ndarray) -> list[str]:
    return [hashlib.sha256(row).hexdigest() for row in features]
