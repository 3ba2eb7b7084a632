"""Which recordings belong to one visit, and in which order a person's visits came."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from phonate.cohort import dates
from phonate.cohort.cohort import Cohort
from phonate.cohort.columns import Columns
from phonate.cohort.table import Table, name_words, value_key
from phonate.cohort.visit_order import DAYS_IN, in_order, unit_of
from phonate.core.arguments import argument
from phonate.core.calls import SOME_COLUMN, SOME_LABEL, Checklist, IncompleteCall
from phonate.core.errors import UsageError

_VISIT_NAMES = (
    *(word + end for word in ("visit", "session") for end in ("", "id", "no", "nr", "number", "name")),
    *("timepoint", "redcapeventname"),
)
TIME_NAMES = (
    *("visitdate", "recordingdate", "date", "datetime", "timestamp", "recordedat", "createdon"),
    *("day", "days", "studyday", "visitday", "testtime", "time", "week", "month"),
)
_REMEDY = "Write dates as 2024-03-09"
_ZONE = r"(?<=:\d\d)(\.\d+)? ?(?:Z|UTC|[+-]\d\d:?\d\d)$"
# From 1970 to 2100, in days. Outside this a year was mistyped.
_LATEST_DAY = 47_482
_LEAST_EPOCH_S = 1e8
_LISTED_LABELS = 8


def with_usual_columns(table: Table, columns: Columns, taken: Collection[str], *, needed: bool) -> Columns:
    """With the columns for the visit, its time and the task, where their headers leave no doubt.

    They are looked for only where visits are `needed`, or named, or hold several tasks. If they are needed and
    no column names them, the time does.
    """

    def usual(names: Sequence[str]) -> str | None:
        found = (header for name in names for header in table.named([name]))
        return next((one for one in found if one not in taken and one not in columns.roles().values()), None)

    columns = replace(columns, task=columns.task or usual(["task"]))
    if needed or columns.time or columns.task:
        columns = replace(columns, visit=columns.visit or usual(_VISIT_NAMES))
    if columns.visit:
        return replace(columns, time=columns.time or usual(TIME_NAMES))
    if columns.time or needed:
        return replace(columns, visit=columns.time or usual(TIME_NAMES), time=None)
    return columns


def require_visit_column(columns: Columns, checklist: Checklist) -> None:
    if not columns.visit:
        checklist.note(
            f"Name the column with each recording's visit (a label, a date or a number of days) with "
            f"{argument('visit')}.",
            [("visit", SOME_COLUMN)],
        )


@dataclass(frozen=True)
class VisitReader:
    table: Table
    given: Columns
    """The columns that the user named."""
    visit_order: Sequence[str] = ()
    date_order: str | None = None

    def with_visits(self, cohort: Cohort, *, needed: bool) -> Cohort:
        """The cohort with each row's `visit`, `time` and `order`, and its `task`.

        Visits that are neither `needed` nor asked for never stop a study: they just stay out of order.
        """
        columns, table = cohort.columns, self.table
        if columns.task:
            cohort = cohort.with_recordings(task=table.values(columns.task)[cohort.recordings.index])
        if not columns.visit:
            return cohort
        cohort = cohort.with_visits(visit=table.values(columns.visit)[cohort.visits.index])
        if not (needed or self.given.visit or self.given.time):
            with suppress(UsageError):
                return self._ordered(cohort, columns.visit)
            return cohort
        if (cohort.visits["visit"] == "").all():
            raise UsageError(f"The column {columns.visit!r} names no visits. Check {argument('visit')}.")
        cohort = cohort.without(cohort.visits["visit"] == "", "missing-visit", "The row names no visit.")
        return self._ordered(cohort, columns.visit)

    def _ordered(self, cohort: Cohort, header: str) -> Cohort:
        stated = cohort.visits["visit"] != ""
        people, lines = cohort.visits["person"][stated], cohort.visits.index[stated]
        labels, ranks, days = self._read(header, lines)
        if days is None and cohort.columns.time:
            days = self._times(cohort.columns.time, people, labels, ranks)
            if days is not None and not self.visit_order:
                ranks = self._by_time(days, people, labels, ranks)
        if ranks is None:
            raise self._unordered(header, lines)
        order = ranks.groupby(people).rank(method="dense") - 1
        return cohort.with_visits(
            visit=labels.reindex(stated.index, fill_value=""),
            time=np.nan if days is None else days,
            order=order.reindex(stated.index, fill_value=-1).astype(int),
        )

    def _read(self, header: str, lines: pd.Index) -> tuple[pd.Series, pd.Series | None, pd.Series | None]:
        """Each line's label, a number that sorts it if the labels show one, and its day if they show that."""
        if not self.visit_order:
            days = self._dates(header, lines)
            if days is not None:
                days = np.floor(days)
                return pd.to_datetime(days, unit="D").dt.strftime("%Y-%m-%d").astype(object), days, days
            values, unread = self.table.parse_numbers(header, lines)
            if not unread.any() and np.isfinite(values).all():
                return _numbered(pd.Series(values, lines), header)
        keys = self.table.values(header)[lines]
        listed = {value_key(label): rank for rank, label in enumerate(self.visit_order)}
        unlisted = ~keys.isin(listed)
        if listed and unlisted.any():
            raise UsageError(
                f"{self.table.place(lines[unlisted].min(), header)}, which {argument('visit_order')} does not list."
            )
        found = listed or in_order(keys.unique().tolist())
        ranks = None if found is None else keys.map(found)
        spellings = self.table.text(header)[lines].groupby(keys if ranks is None else ranks)
        return spellings.transform("min"), ranks, None

    def _dates(self, header: str, lines: pd.Index) -> pd.Series | None:
        """Days since 1970 by the local clock, or None if the column holds no dates."""
        texts = self.table.text(header)[lines].str.replace(_ZONE, "", regex=True)
        texts = texts.str.replace(r"^((?:19|20)\d\d)(\d\d)(\d\d)(?=$|T)", r"\1-\2-\3", regex=True)
        counts = pd.Series(self.table.parse_numbers(header, lines)[0], lines)
        if (counts >= _LEAST_EPOCH_S).all():  # seconds or milliseconds since 1970
            days = counts.where(counts < 1000 * _LEAST_EPOCH_S, counts / 1000) / dates.DAY_S
        elif dates.looks_like_date(texts).any():
            try:
                days = dates.date_seconds(self.table, header, texts, _REMEDY, self.date_order) / dates.DAY_S
            except dates.DateOrderError as error:
                raise IncompleteCall(
                    f"{error.template[:-1]}, or pass {argument('date_order', dates.DAY_FIRST)} or "
                    f"{argument('date_order', dates.MONTH_FIRST)}."
                ) from error
        else:
            return None
        unread = ~days.between(0, _LATEST_DAY)
        if unread.any():
            raise UsageError(
                f"{self.table.place(lines[unread].min(), header)}, which is no date. {_REMEDY}, or empty the cell."
            )
        return days

    def _times(
        self, header: str, people: pd.Series, labels: pd.Series, ranks: pd.Series | None
    ) -> pd.Series | None:
        """The day on which each line's visit began, from a column beside the visit's."""
        lines = people.index[self.table.values(header)[people.index] != ""]
        if lines.empty:
            return None
        days = self._dates(header, lines)
        is_dated = days is not None
        if days is None:
            values, unread = self.table.parse_numbers(header, lines)
            if unread.any() and not self.given.time:
                return None  # a time of day, perhaps
            values = self.table.numbers(header, lines)
            days = pd.Series(values, lines) * DAYS_IN[unit_of(name_words(header)) or "day"]
        days = days.reindex(people.index).groupby([people, labels]).transform("min")
        # Numbers under a header such as "time" may be something else, as the labels' order would then show.
        if not (is_dated or self.given.time) and ranks is not None:
            in_turn = days[ranks.sort_values(kind="stable").index]
            if (in_turn.groupby(people).diff() < 0).any():
                return None
        return days

    @staticmethod
    def _by_time(
        days: pd.Series, people: pd.Series, labels: pd.Series, ranks: pd.Series | None
    ) -> pd.Series | None:
        """Ranks by time. The labels' own order breaks a tie, and stands in for a person who lacks a time."""
        undated = days.isna().groupby(people).transform("any")
        if ranks is None and (undated.any() or labels.groupby([people, days]).nunique().max() > 1):
            return None
        keys = pd.DataFrame({"day": days.mask(undated, 0), "rank": 0 if ranks is None else ranks})
        return keys.groupby(["day", "rank"]).ngroup()

    def _unordered(self, header: str, lines: pd.Index) -> UsageError:
        _, unread = self.table.parse_numbers(header, lines)
        if 0 < unread.mean() < 0.25:
            return UsageError(
                f"{self.table.place(lines[unread].min(), header)}, while the other visits are numbers. Correct "
                "or empty the cell."
            )
        spelt = self.table.text(header)[lines].groupby(self.table.values(header)[lines], sort=False).first()
        few = len(spelt) <= _LISTED_LABELS
        return IncompleteCall(
            f"The order of the visits in {header!r} is not plain: "
            f"{', '.join(repr(label[:30]) for label in spelt[:_LISTED_LABELS])}{', …' * (not few)}. List them "
            f"from first to last with {argument('visit_order')}, or name a column of dates with {argument('time')}.",
            add=[("visit_order", label) for label in (spelt if few else [SOME_LABEL])],
        )


def _numbered(numbers: pd.Series, header: str) -> tuple[pd.Series, pd.Series, pd.Series | None]:
    """Visits that are numbers. These count days if the header says so, or if they hold a time of day."""
    words = name_words(header)
    unit = unit_of(words)
    if unit is None and (not np.allclose(numbers, numbers.round(2), rtol=0) or "date" in words):
        unit = "day"
    if unit == "day":
        numbers = np.floor(numbers)
    labels = numbers.map(lambda number: re.sub(r"\.0$", "", str(number + 0.0))).astype(object)
    return labels, numbers, numbers * DAYS_IN[unit] if unit else None
