"""The repeated surveys: their scores, and which one belongs to a recording."""

import pandas as pd

from phonate.cohort.dates import DAY_S
from phonate.cohort.mpower import schema
from phonate.cohort.mpower.cells import read_answers
from phonate.cohort.mpower.tables import read_records
from phonate.cohort.mpower.tally import Tally
from phonate.cohort.mpower.times import read_times
from phonate.cohort.table import Table

_SCORES = {str(score): float(score) for score in range(schema.MAX_ANSWER + 1)}
_FREQUENCIES = {word: float(score) for score, word in enumerate(schema.FREQUENCIES)}
_TOTALS = {
    "severity": schema.UPDRS_ITEMS,
    "severity_no_mood": tuple(item for item in schema.UPDRS_ITEMS if item != schema.UPDRS_MOOD),
    "severity_part2": schema.UPDRS_PART2,
}


def read_moods(tables: list[Table]) -> tuple[pd.DataFrame, Tally]:
    """`person`, `time`, `depressed` and `mood_frequency` of each PDQ-8 survey that answers the mood item."""
    rows, tally = read_records(tables, _mood)
    rows = tally.drop(rows, rows["mood_frequency"].isna(), f"with no answer to {schema.PDQ8_MOOD}")
    return _one_at_a_time(rows, tally), tally


def read_severities(tables: list[Table]) -> tuple[pd.DataFrame, Tally]:
    """`person`, `time` and the three totals of each fully answered UPDRS survey."""
    rows, tally = read_records(tables, _totals)
    rows = tally.drop(rows, rows["severity"].isna(), "partly answered")
    return _one_at_a_time(rows, tally), tally


def nearest_scores(recordings: pd.DataFrame, surveys: pd.DataFrame, window_days: float) -> pd.DataFrame:
    """For each recording, the scores of its person's nearest survey (the earlier of two), or NaN."""
    keys = {"person": object, "time": float}
    timed = recordings[list(keys)].dropna().astype(keys).sort_values("time")
    joined = pd.merge_asof(
        timed,
        surveys.astype(keys).sort_values("time"),
        on="time",
        by="person",
        direction="nearest",
        tolerance=float(window_days * DAY_S),
    )
    return joined.set_axis(timed.index).drop(columns=list(keys)).reindex(recordings.index)


def _mood(table: Table) -> pd.DataFrame:
    # Words only: a table that was recoded to numbers may count from 0 or from 1.
    frequency = read_answers(table, schema.PDQ8_MOOD, _FREQUENCIES, required=True)
    return pd.DataFrame(
        {"time": read_times(table), "depressed": frequency.clip(upper=1), "mood_frequency": frequency}
    )


def _totals(table: Table) -> pd.DataFrame:
    items = pd.DataFrame(
        {item: read_answers(table, item, _SCORES, required=True) for item in schema.UPDRS_ITEMS}
    )
    totals = {name: items[list(parts)].sum(axis=1, skipna=False) for name, parts in _TOTALS.items()}
    return pd.DataFrame({"time": read_times(table), **totals})


def _one_at_a_time(rows: pd.DataFrame, tally: Tally) -> pd.DataFrame:
    """Leave one survey per person and moment, so that the order of the rows never decides a score."""
    rows = tally.drop(rows, rows["time"].isna(), "with no date").drop(columns="record")
    rows = tally.drop(rows, rows.duplicated(), "that repeat another row")
    clashing = rows.duplicated(["person", "time"], keep=False)
    return tally.drop(rows, clashing, "that differ from another of the same person and time")
