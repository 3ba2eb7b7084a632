"""Dates as people write them. A date that could be read in two ways is an error."""

import datetime
from typing import NoReturn

import pandas as pd

from phonate.cohort.table import Table
from phonate.core.errors import UsageError

DAY_S = 86_400
EXCEL_DAYS_AT_1970 = 25_569
DATE_ORDERS = DAY_FIRST, MONTH_FIRST = "day-first", "month-first"

_EPOCH = pd.Timestamp(0, tz="UTC").as_unit("ms")  # nanoseconds would overflow on a mistyped year
_MOST_YEARS_AHEAD = 5
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = f"(?:{'|'.join(_MONTHS)})[a-z]*"
_YEAR_LAST = r"^(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(\d{4}|\d{2})(?!\d),?(.*)$"
# As in 9th March 2024, Excel's 09-Mar-24 and SAS's 09MAR2024.
_DAY_THEN_MONTH = (
    rf"(?i)^(?:[a-z]+,? )?(\d\d?)(?:st|nd|rd|th|\.)?[ /-]?({_MONTH})\.?,?[ /-]?(\d{{4}}|\d\d(?![\d:])),?(.*)$"
)
_MONTH_THEN_DAY = rf"(?i)^(?:[a-z]+,? )?({_MONTH})\.?[ -](\d\d?)(?:st|nd|rd|th)?,?[ -](\d{{4}}),?(.*)$"
_YEAR_FIRST = r"\d{4}[/.-]\d\d?[/.-]\d\d?"


class DateOrderError(UsageError):
    """Nothing shows whether the day or the month comes first."""


def looks_like_date(texts: pd.Series) -> pd.Series:
    forms = (_YEAR_FIRST, _YEAR_LAST, _DAY_THEN_MONTH, _MONTH_THEN_DAY)
    return pd.concat([texts.str.match(form) for form in forms], axis=1).any(axis=1)


def date_seconds(
    table: Table, header: str, texts: pd.Series, remedy: str, order: str | None = None
) -> pd.Series:
    """Seconds since 1970, NaN for a text that is no whole date. A time with no zone is taken as UTC.

    `texts` are cells of the column `header`, by line. `order` is one of `DATE_ORDERS`, if the user gave it.
    """
    texts = _with_year_first(table, header, texts, remedy, order).str.removesuffix(" UTC")
    texts = _with_month_in_digits(texts)
    texts = texts.where(texts.str.match(_YEAR_FIRST), "")  # a parser would invent a missing day
    seconds = _parsed(texts, "ISO8601")
    return seconds.fillna(_parsed(texts[seconds.isna()], "mixed"))


def _parsed(texts: pd.Series, form: str) -> pd.Series:
    dates = pd.to_datetime(texts, format=form, utc=True, errors="coerce")
    if form == "mixed":  # it would read 2024-13-02 as the 13th of February
        dates = dates.where(texts.str.extract(r"^\d+\D(\d+)")[0].astype(float) <= 12)
    return (dates - _EPOCH).dt.total_seconds()


def _iso(year: pd.Series, month: pd.Series, day: pd.Series, rest: pd.Series) -> pd.Series:
    return year.map(_with_century).str.cat([month.str.zfill(2), day.str.zfill(2) + rest], sep="-")


def _with_century(year: str) -> str:
    """A year of two digits is not far in the future, so 98 is 1998."""
    if len(year) != 2:
        return year
    return f"20{year}" if 2000 + int(year) <= datetime.date.today().year + _MOST_YEARS_AHEAD else f"19{year}"


def _with_month_in_digits(texts: pd.Series) -> pd.Series:
    for form, day, month in ((_DAY_THEN_MONTH, 0, 1), (_MONTH_THEN_DAY, 1, 0)):
        parts = texts.str.extract(form).dropna()
        if len(parts):
            numbers = parts[month].map(lambda name: str(_MONTHS.index(name[:3].lower()) + 1))
            texts = _iso(parts[2], numbers, parts[day], parts[3]).reindex(texts.index).fillna(texts)
    return texts


def _with_year_first(
    table: Table, header: str, texts: pd.Series, remedy: str, order: str | None
) -> pd.Series:
    """Rewrite 13/03/2015 and 3/13/15. Without an `order`, some day after the 12th must show it."""
    parts = texts.str.extract(_YEAR_LAST).dropna()
    if parts.empty:
        return texts

    def refuse(wrong: pd.Series, complaint: str, kind: type[UsageError] = UsageError) -> NoReturn:
        raise kind(f"{table.place(wrong[wrong].index.min(), header)}, which {complaint}. {remedy}.")

    first, second, last = (parts[place].astype(int) for place in range(3))
    day_first, month_first = (first > 12).any(), (second > 12).any()
    if order:
        day_first = order == DAY_FIRST
    elif day_first and month_first:
        refuse(second > 12, "has the month first, while other lines have the day")
    elif not (day_first or month_first) and (first != second).any():
        refuse(first != second, "could have the day or the month first", DateOrderError)
    elif day_first and last.between(1, 31).all() and last.nunique() > first.nunique():
        refuse(first > 12, "could have the day or the year first", DateOrderError)
    day, month = (parts[0], parts[1]) if day_first else (parts[1], parts[0])
    return _iso(parts[2], month, day, parts[3]).reindex(texts.index).fillna(texts)
