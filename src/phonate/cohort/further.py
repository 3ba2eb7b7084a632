"""The columns beyond age, sex, device, site and severity: those that are audited, and those that nobody named."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from phonate.cohort import fields
from phonate.cohort.acoustic_names import acoustic
from phonate.cohort.columns import recognised, why_not_voice
from phonate.cohort.covariate import FURTHER, MEDICATION_TIMING, SMOKED, STANDARD, Covariate, Role
from phonate.cohort.dates import DAY_S, date_seconds, looks_like_date
from phonate.cohort.predictors import counts_rows
from phonate.cohort.table import Table, name_key, name_words
from phonate.core.errors import UsageError

_MOST_CODES = 10  # whole numbers with no more values than this are levels
_MATCHED_WITHIN_SD = 0.25
_GROUPING = re.compile(
    r"site|cent(re|er)|hospital|clinic|ward|room|batch|operator|examiner|device|phone|microphone|id|code"
)
# The names under which a cohort's rows and a study's results hold phonate's own figures.
_OWN_NAMES = re.compile(
    "|".join(one.name for one in STANDARD)
    + "|person|people|label|file|path|room_path|recordings?|duration|sample rate|codec|bandwidth|level"
    "|noise floor|room noise|echo|(id|file name) (layout|prefix)"
)
# mPower's import writes each of its outcomes in several forms.
_MPOWER_OUTCOMES = ("parkinsons", "depressed", "mood_frequency", "severity_no_mood", "severity_part2")


def audited_unasked(table: Table) -> list[str]:
    """Every column of devices or sites, and what mPower records of smoking and medication."""
    from_mpower = table.named([name_key(SMOKED), name_key(MEDICATION_TIMING)])
    return [*recognised(table, "device"), *recognised(table, "site"), *from_mpower]


def read_levels(table: Table, header: str, lines: pd.Index) -> np.ndarray:
    """Each level in its commonest spelling, and "" where unknown."""
    keys, texts = table.values(header)[lines], table.text(header)[lines]
    answers = keys.map(fields.yes_or_no)
    if answers.isin(["1", "0", ""]).all():
        keys = answers
    counts = texts.groupby([keys, texts]).size().sort_values(kind="stable")
    spellings = {key: " ".join(text.split()) for key, text in counts.index} | {"": ""}
    return keys.map(spellings).to_numpy(object)


def read_column(table: Table, header: str, lines: pd.Index) -> Covariate:
    """As numbers or days where most cells are, unless the header says that they are codes; otherwise as levels."""
    numbers, unread = table.parse_numbers(header, lines, units=True)
    words = name_words(header)
    is_code = bool(
        words and _GROUPING.fullmatch(words[-1] if words[-1] not in ("no", "number") else words[0])
    )
    values: np.ndarray | None = None
    if np.isfinite(numbers).sum() <= unread.sum():
        values = _days(table, header, lines)
    elif not (is_code and (numbers[np.isfinite(numbers)] % 1 == 0).all()):
        values = numbers
    if values is None:
        values = read_levels(table, header, lines)
    return Covariate(header, Role.UNNAMED, values, column=header)


def as_further(column: Covariate, *, chosen: bool) -> Covariate:
    """A column as a covariate that is audited like age or sex."""
    known = column.values[column.present]
    if column.is_numeric and (known % 1 == 0).all() and len(np.unique(known)) <= _MOST_CODES:
        column = column.as_levels()
    return replace(
        FURTHER,
        name=column.column + " (column)" * bool(_OWN_NAMES.fullmatch(column.column)),
        values=column.values,
        column=column.column,
        order=column.order,
        chosen=chosen,
        matched_within=_MATCHED_WITHIN_SD * float(known.std()) if column.is_numeric else 0,
    )


def unnamed_columns(
    table: Table, lines: pd.Index, taken: Collection[str], person: str | None
) -> Iterator[Covariate]:
    """Those outside `taken`, less other measures of the voice and whatever only numbers the rows or the people."""
    headers = [header for header in table.columns if header not in taken]
    if not headers:
        return
    passed_over = set(acoustic(headers, lambda header: table.parse_numbers(header, units=True)[0]))
    if table.named([name_key(MEDICATION_TIMING)]):
        passed_over.update(_MPOWER_OUTCOMES)
    people = table.values(person)[lines].nunique() if person else len(lines)
    for header in sorted(set(headers) - passed_over):
        if counts_rows(table.parse_numbers(header)[0]):
            continue
        column = read_column(table, header, lines)
        is_id = why_not_voice(header) == "an id" and len(pd.unique(column.values)) > 0.9 * people
        if column.present.any() and not is_id:
            yield column


def _days(table: Table, header: str, lines: pd.Index) -> np.ndarray | None:
    """Days from the first date. None if the cells are no dates, or could be read in two ways."""
    texts = table.text(header)[lines]
    if looks_like_date(texts).sum() <= (texts != "").sum() / 2:
        return None
    try:
        seconds = date_seconds(table, header, texts, remedy="")
    except UsageError:
        return None
    return ((seconds - seconds.min()) / DAY_S).to_numpy(np.float64)
