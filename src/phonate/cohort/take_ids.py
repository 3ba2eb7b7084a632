"""Ids such as S01_1 and S01_2, which name a person's recordings and would let that person cross a split."""

import re

import numpy as np
import pandas as pd

from phonate.cohort.outcome import Outcome, Score
from phonate.core.arguments import argument
from phonate.core.calls import IncompleteCall

# A stem, then an ending such as _2, -take2, " (2)", _pre or b, then any file extension.
_STEM = r"^(.+?)(?:[-_. ]\(?[A-Za-z]{0,9}\d{1,3}\)?|(?<=\d)[-_. ]?[A-Za-z]{1,12})(?:\.[A-Za-z]\w{1,3})?$"
_LEAST_STEMS = 8  # with fewer they may be sites or classes
_MOST_VARIANCE_WITHIN = 0.7  # as a share of the outcome's variance; the people of one site differ more


def require_not_takes(ids: pd.Series, outcome: Outcome) -> None:
    """Stop if many ids share a stem with another, and such ids are alike in their outcome."""
    first = ((ids != "") & ~ids.duplicated()).to_numpy()
    ids, outcome = ids[first], outcome.take(first)
    stems = ids.str.extract(_STEM)[0]
    stems = stems.mask(ids.isin(stems), ids).fillna(ids)  # the first take may have no ending
    shared = stems.duplicated(keep=False)
    if stems[shared].nunique() < _LEAST_STEMS or not _alike_within(stems.to_numpy(), outcome):
        return
    one, other = sorted(ids[stems == stems[shared].min()])[:2]
    option = ("person_pattern", _pattern(ids, stems, shared))
    raise IncompleteCall(
        f"{one!r} and {other!r} look like two recordings of one person. If so, pass {argument(*option)} "
        f"or name another {argument('person')} column; if they are different people, pass "
        f"{argument('person_pattern', '.*')}.",
        add=[option],
    )


def _alike_within(stems: np.ndarray, outcome: Outcome) -> bool:
    values = (
        pd.DataFrame(outcome.values)
        if isinstance(outcome, Score)
        else pd.get_dummies(outcome.values, dtype=float)
    )
    groups = values.groupby(stems)
    within = np.square(values - groups.transform("mean")).to_numpy().sum() / (len(values) - groups.ngroups)
    return bool(within <= _MOST_VARIANCE_WITHIN * values.var().sum())


def _pattern(ids: pd.Series, stems: pd.Series, shared: pd.Series) -> str:
    """One that finds the stems: all before the last separator if that does, or else all before the endings."""
    endings = sorted(
        {text[len(stem) :] for text, stem in zip(ids[shared], stems[shared], strict=True)} - {""}
    )
    short = f"(.*){re.escape(endings[0][0])}"
    if (ids.str.extract(short)[0] == stems).all():
        return short
    return f"^(.+?)(?:{'|'.join(map(re.escape, endings))})?$"
