"""Reading `createdOn`: a count since an epoch, or a date that leaves no doubt."""

import numpy as np
import pandas as pd

from phonate.cohort.mpower import schema
from phonate.cohort.mpower.cells import header_of, read_texts, refuse, require_digits
from phonate.cohort.table import Table

DAY_S = 86_400

# From 2010 to 2100. So narrow a span tells the units apart, and catches a year that was misread.
_EARLIEST_S, _LATEST_S = 1_262_304_000, 4_102_444_800
_EXCEL_DAYS_AT_1970 = 25_569
_EPOCH = pd.Timestamp(0, tz="UTC").as_unit("ms")  # nanoseconds would overflow on a mistyped year
_YEAR_LAST = r"^(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d{2})(?!\d),?(.*)$"
# With a full year first, or a named month, a date reads in one order only. Parsers invent a missing day.
_WHOLE_DATE = (
    r"(?i)\d{4}[/.-]\d\d?[/.-]\d\d?"
    r"|(?:[a-z]+,? )?(?:\d\d?[ -][a-z]{3,}\.?|[a-z]{3,}\.? \d\d?),?[ -]20\d\d\b"
)
_REMEDY = "Write dates as 2015-03-09 14:30, or export the table again"


def read_times(table: Table) -> pd.Series:
    """Whole seconds since 1970, NaN where missing. A date with no time zone is taken as UTC."""
    header = header_of(table, schema.TIME, required=True)
    assert header
    texts = read_texts(table, header)
    counts, is_text = table.parse_numbers(header)
    require_digits(table, header, step=1000 * DAY_S)
    seconds = pd.Series(_count_in_seconds(counts), table.lines)
    if is_text.any():
        seconds[is_text] = _date_in_seconds(table, header, texts[is_text])
    unread = (texts != "") & ~seconds.between(_EARLIEST_S, _LATEST_S)
    if unread.any():
        refuse(table, header, unread, f"is no date of the study. {_REMEDY}")
    return np.floor(seconds.round(3))


def _count_in_seconds(counts: np.ndarray) -> np.ndarray:
    """From seconds, milli-, micro- or nanoseconds since 1970, or Excel's days."""
    counts = np.clip(counts, 0, 1e20)
    readings = [counts / 1000**power for power in range(4)] + [(counts - _EXCEL_DAYS_AT_1970) * DAY_S]
    return np.select([(one >= _EARLIEST_S) & (one <= _LATEST_S) for one in readings], readings, np.nan)


def _date_in_seconds(table: Table, header: str, texts: pd.Series) -> pd.Series:
    texts = _with_year_first(table, header, texts).str.removesuffix(" UTC")
    texts = texts.where(texts.str.match(_WHOLE_DATE), "")
    seconds = _parsed(texts, "ISO8601")
    return seconds.fillna(_parsed(texts[seconds.isna()], "mixed"))


def _parsed(texts: pd.Series, form: str) -> pd.Series:
    return (pd.to_datetime(texts, format=form, utc=True, errors="coerce") - _EPOCH).dt.total_seconds()


def _with_year_first(table: Table, header: str, texts: pd.Series) -> pd.Series:
    """Rewrite 13/03/2015 and 3/13/15. Some day after the 12th must show which order the column has."""
    parts = texts.str.extract(_YEAR_LAST).dropna()
    if parts.empty:
        return texts
    first, second = parts[0].astype(int), parts[1].astype(int)
    day_first, month_first = (first > 12).any(), (second > 12).any()
    if day_first and month_first:
        refuse(table, header, second > 12, f"has the month first, while other lines have the day. {_REMEDY}")
    if not (day_first or month_first) and (first != second).any():
        refuse(table, header, first != second, f"could have the day or the month first. {_REMEDY}")
    day, month = (parts[0], parts[1]) if day_first else (parts[1], parts[0])
    year = parts[2].map(lambda digits: digits if len(digits) == 4 else f"20{digits}")
    rewritten = year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + parts[3]
    return rewritten.reindex(texts.index).fillna(texts)
