"""Reading `createdOn`: a count since an epoch, or a date that leaves no doubt."""

import numpy as np
import pandas as pd

from phonate.cohort.dates import DAY_S, EXCEL_DAYS_AT_1970, date_seconds
from phonate.cohort.mpower import schema
from phonate.cohort.mpower.cells import header_of, read_texts, refuse, require_digits
from phonate.cohort.table import Table

# From 2010 to 2100. So narrow a span tells the units apart, and catches a year that was misread.
_EARLIEST_S, _LATEST_S = 1_262_304_000, 4_102_444_800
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
        seconds[is_text] = date_seconds(table, header, texts[is_text], _REMEDY)
    unread = (texts != "") & ~seconds.between(_EARLIEST_S, _LATEST_S)
    if unread.any():
        refuse(table, header, unread, f"is no date of the study. {_REMEDY}")
    return np.floor(seconds.round(3))


def _count_in_seconds(counts: np.ndarray) -> np.ndarray:
    """From seconds, milli-, micro- or nanoseconds since 1970, or Excel's days."""
    counts = np.clip(counts, 0, 1e20)
    readings = [counts / 1000**power for power in range(4)] + [(counts - EXCEL_DAYS_AT_1970) * DAY_S]
    return np.select([(one >= _EARLIEST_S) & (one <= _LATEST_S) for one in readings], readings, np.nan)
