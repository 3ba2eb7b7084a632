"""Reading the target's column as an outcome, and telling which kind it holds."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from phonate.cohort import fields
from phonate.cohort.missing_codes import MissingCodes
from phonate.cohort.outcome import Binary, Groups, Outcome, Score
from phonate.cohort.table import Table, name_words
from phonate.core.arguments import argument
from phonate.core.calls import SOME_KIND, IncompleteCall
from phonate.core.errors import UsageError
from phonate.core.progress import log
from phonate.core.wording import first_few

MOST_GROUPS = 12
# A label on fewer rows is more likely a slip or a remark than a group.
_LEAST_GROUP_ROWS = 5
_SCALE = re.compile(
    r"updrs|hoehn|\b(severity|score|scale|total|rating|frequency|vhi|rsi|phq|bdi|gds|moca|mmse)\d*\b"
)


@dataclass(frozen=True)
class Target:
    """The target's cells on `lines`, with the labels that the user gave for cases and controls."""

    table: Table
    column: str
    lines: pd.Index
    positive: Sequence[str]
    negative: Sequence[str]
    codes: MissingCodes

    @cached_property
    def keys(self) -> pd.Series:
        return self.table.values(self.column)[self.lines]

    @cached_property
    def spellings(self) -> dict[str, str]:
        """For each label its commonest spelling, which no order of the rows changes. Controls come first."""
        written = self.table.text(self.column)[self.lines][self.keys != ""]
        spelt = {key: min(cells.mode()) for key, cells in written.groupby(self.keys)}
        return dict(sorted(spelt.items(), key=lambda item: not fields.is_likely_control(item[1])))


def read_outcome(target: Target, kind: str | None) -> Outcome:
    """Of the `kind` that the user named, or else of the one that the column plainly holds."""
    if kind not in (None, "binary") and (target.positive or target.negative):
        raise UsageError(
            f"{argument('positive')} and {argument('negative')} are for cases and controls, and not for "
            f"{argument('outcome', kind)}. To leave some rows out, use {argument('where')}."
        )
    return _READERS[kind or _plain_kind(target)](target)


def _plain_kind(target: Target) -> str:
    column, keys = target.column, target.keys[target.keys != ""].map(fields.yes_or_no)
    sizes = keys.value_counts()
    if target.positive or target.negative or set(sizes.index) <= {"0", "1"}:
        return "binary"
    numbers, _ = target.table.parse_numbers(column, keys.index, units=True)
    different = len(np.unique(numbers[np.isfinite(numbers)]))
    is_named_as_scale = _SCALE.search(" ".join(name_words(column)))
    if different > MOST_GROUPS or (
        is_named_as_scale and different != 2 and np.isfinite(numbers).mean() > 0.5
    ):
        log.info(f"{column!r} is taken as a score. {argument('outcome')} says otherwise.")
        return "score"
    if len(sizes) < 3:
        return "binary"
    if different == len(sizes):
        raise IncompleteCall(
            f"The column {column!r} holds {first_few(list(target.spellings.values()), 8)}, which could be a score "
            f"or the codes of groups. Say which with {argument('outcome')}, or say which marks a case with "
            f"{argument('positive')} and which a control with {argument('negative')}.",
            add=[("outcome", SOME_KIND)],
        )
    if len(sizes) <= MOST_GROUPS and sizes.min() >= _LEAST_GROUP_ROWS and not {"0", "1"} <= set(sizes.index):
        log.info(
            f"{column!r} is taken as {len(sizes)} groups. For cases and controls, name their labels with "
            f"{argument('positive')} and {argument('negative')}."
        )
        return "groups"
    return "binary"


def _binary(target: Target) -> Binary:
    labels = fields.read_labels(target.table, target.column, target.lines, target.positive, target.negative)
    is_pooled = target.keys[labels == 0].map(fields.yes_or_no).nunique() > 1
    pooled = target.keys.map(target.spellings).to_numpy(object) if is_pooled else None
    return Binary(np.asarray(labels, np.int64), target.column, tuple(target.positive), pooled)


def _groups(target: Target) -> Groups:
    count = target.keys[target.keys != ""].nunique()
    if not 0 < count <= MOST_GROUPS:
        raise UsageError(
            f"The column {target.column!r} holds {count:,} different labels, and a study takes 3 to {MOST_GROUPS} "
            f"groups. Check {argument('target')} and {argument('outcome')}."
        )
    places = {key: place for place, key in enumerate(target.spellings)} | {"": fields.MISSING_LABEL}
    return Groups(target.keys.map(places).to_numpy(np.int64), target.column, tuple(target.spellings.values()))


def _score(target: Target) -> Score:
    scores = target.table.numbers(target.column, target.lines, units=True)
    if np.isnan(scores).all():
        raise UsageError(f"The column {target.column!r} holds no scores. Check {argument('target')}.")
    target.codes.check(target.column, target.lines, scores)
    return Score(scores, target.column)


_READERS: dict[str, Callable[[Target], Outcome]] = {"binary": _binary, "groups": _groups, "score": _score}
