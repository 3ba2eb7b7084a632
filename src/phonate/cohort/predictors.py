"""The predictors in a table of ready features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from phonate.cohort.acoustic_names import acoustic, could_be_ratings, numbered_series
from phonate.cohort.column_patterns import exactly, matching, patterns_for
from phonate.cohort.columns import why_not_voice
from phonate.cohort.missing_codes import MissingCodes
from phonate.cohort.table import Table, name_key
from phonate.core.arguments import argument
from phonate.core.calls import SOME_COLUMN, Checklist
from phonate.core.errors import UsageError
from phonate.core.progress import log
from phonate.core.wording import first_few
from phonate.features.names import PROBLEM, is_feature_name

IGNORED, NOT_NAMED, NOT_PHONATES = "ignored", "not among the predictors named", "not measured by phonate"

_MEASURE_MARKS = {"result", "reason", "message"}
_RECORDING_FACT = "recording."
_LISTED_COLUMNS = 30
_NUMBER_AND_WORD = r"[+-]?\d+[.,]\d+ ?[^\d\s.,]\S*"
_FLOAT32_MAX = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Selection:
    used: list[str]
    unused: dict[str, str] = field(default_factory=dict)
    """What each of the other columns is instead."""
    on_trust: list[str] = field(default_factory=list)
    """The predictors that only the user's word makes measures of the voice."""


def is_from_phonate(table: Table, ignored: set[str]) -> bool:
    """Whether this is the output of `phonate features` or `phonate measure`, whatever was added to it since."""
    marks = {name_key(header) for header in table.columns if header not in ignored}
    return (PROBLEM in marks or marks >= _MEASURE_MARKS) and any(map(is_feature_name, table.columns))


def choose_predictors(
    table: Table,
    lines: pd.Index,
    taken: Mapping[str, str],
    patterns: Sequence[str],
    checklist: Checklist,
    *,
    acoustic_only: bool = True,
) -> Selection:
    """The columns that `patterns` name or, without any, those that are recognisably acoustic.

    `taken` says of each column that has a role, or is ignored, what it is. Where each column is reported
    under its own name and nothing is credited to the voice, the choice need not be `acoustic_only`.
    """
    from_phonate = is_from_phonate(table, {header for header, why in taken.items() if why == IGNORED})
    named = {exactly(table, pattern) for pattern in patterns}
    unused = {}
    for header in table.columns:
        why = taken.get(header) or (None if header in named else why_not_voice(header))
        if not why and header.startswith(_RECORDING_FACT):
            why = "about the recording"
        if not why and from_phonate and not patterns and not is_feature_name(header):
            why = NOT_PHONATES
        if why := why or _why_not_a_measure(table, header, lines):
            unused[header] = why
    numeric = [header for header in table.columns if header not in unused]

    def values_of(header: str) -> np.ndarray:
        return table.parse_numbers(header, units=True)[0]

    take_all = (from_phonate and not patterns) or not acoustic_only
    recognised = set(numeric if take_all else acoustic(numeric, values_of))
    used = _matched(table, patterns, unused) if patterns else recognised
    rows = table.lines.get_indexer(lines)
    for header in set(numeric) - used:
        if len(np.unique(values_of(header)[rows])) == 1:
            unused[header] = "the same in every row"
    left = [header for header in numeric if header not in used and header not in unused]
    if left and not patterns:
        likely = used or {one for one in numbered_series(left) if not could_be_ratings(values_of(one))}
        suggested = patterns_for(table, likely, {*used, *left} - likely) or [SOME_COLUMN]
        checklist.note(_unrecognised(left, len(used)), [("predictors", pattern) for pattern in suggested])
        used = used or set(left)  # so that the later checks can run too
    unused |= {header: NOT_NAMED for header in left if header not in used}
    # In the alphabet's order, so that moving a column changes no figure.
    ordered = sorted(table.columns, key=str.casefold)
    return Selection(
        [header for header in ordered if header in used],
        {header: unused[header] for header in ordered if header in unused},
        [header for header in ordered if header in used and header not in recognised],
    )


def _matched(table: Table, patterns: Sequence[str], unused: Mapping[str, str]) -> set[str]:
    """A glob or a range passes over the label, the ids and all else that cannot be a predictor."""
    used: set[str] = set()
    for pattern in patterns:
        headers = matching(table, pattern)
        if not headers:
            raise UsageError(
                f"{table.lacks(pattern, argument('predictors'))} Give one name, glob or FIRST:LAST at a time."
            )
        if all(header in unused for header in headers):
            raise UsageError(
                f"{argument('predictors', pattern)} names no column that can be a predictor: "
                f"{headers[0]!r} is taken as {unused[headers[0]]}."
            )
        used.update(header for header in headers if header not in unused)
    return used


def _unrecognised(headers: Sequence[str], recognised: int) -> str:
    names = first_few([repr(header) for header in headers], _LISTED_COLUMNS)
    beside = f"{recognised:,} other{'s are' if recognised > 1 else ' is'}" if recognised else "no other is"
    return (
        f"{names} {'are' if headers[1:] else 'is'} not recognisably acoustic, and {beside}. Whatever a predictor "
        f"tells is credited to the voice, so name the measures of the voice with {argument('predictors')} (a name, "
        "a glob or FIRST:LAST), and leave out doses, scores and examination items."
    )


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
