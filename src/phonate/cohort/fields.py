"""Reading the label, age and sex from their columns."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from phonate.cohort.columns import Columns, why_not_voice
from phonate.cohort.missing_codes import USUAL_CODES
from phonate.cohort.table import Table, name_key, name_words, value_key
from phonate.core.arguments import argument
from phonate.core.calls import SOME_LABEL, IncompleteCall, Option
from phonate.core.errors import UsageError
from phonate.core.progress import log

YES = ("1", "true", "yes", "y", "t")
NO = ("0", "false", "no", "n", "f")
MISSING_LABEL, OTHER_LABEL = -1, -2
MAX_AGE = 120

_SEXES = dict.fromkeys(("m", "male", "man"), "male") | dict.fromkeys(("f", "female", "woman", "w"), "female")
_SEXES |= dict.fromkeys(map(str, USUAL_CODES), "")
_SPANISH_SEXES = {"h": "male", "m": "female"}  # hombre and mujer
_AGE_WITH_WORDS = (
    r"^(?:aged? )?[>≥]?=? ?(\d{1,3}(?:\.\d+)?) ?\+?"
    r"[ -]?(?:y\.? ?/?o|(?:y|yrs?|years?)\.?(?:[ -]old| of age)?)?\.?$"
)
_BIRTH_WORDS = {"birth", "birthdate", "birthday", "birthyear", "born", "dob", "yob"}
# Good enough to suggest, but not to use unasked.
_LIKELY_CASE = re.compile(r"(pw|i)?pd|parkinsons?(disease)?|patients?|cases?|positive|depressed")
LIKELY_CONTROL = re.compile(r"hc|ctrl|(healthy)?controls?|healthy|normal|negative")


def read_labels(
    table: Table, column: str, lines: pd.Index, positive: Sequence[str], negative: Sequence[str]
) -> pd.Series:
    """1 for a case, 0 for a control, and `MISSING_LABEL` or `OTHER_LABEL` for neither."""
    values = table.values(column)[lines].map(yes_or_no)
    present = set(values) - {""}
    if not present:
        raise UsageError(f"The column {column!r} holds no labels. Check {argument('target')}.")
    spelt = list({_label_key(label): label for label in table.labels(column, lines)}.values())
    shown = ", ".join(repr(cell[:30]) for cell in spelt[:8]) + (", …" if len(spelt) > 8 else "")
    cases, controls = (set(map(_label_key, side)) for side in (positive, negative))
    if not positive:
        if not (present <= {"1", "0"} or (negative and "1" in present)):
            add = _likely_labels(spelt, [], negative)
            also = f", and which a control with {argument('negative')}" * ("negative" in dict(add))
            raise IncompleteCall(
                f"The column {column!r} holds {shown}. Say which marks a case with {argument('positive')}{also}.",
                add=add,
            )
        cases = {"1"}
    elif not cases <= present and not (present <= controls or present == {"0"}):
        absent = [value for value in positive if _label_key(value) not in present]
        raise IncompleteCall(
            f"The column {column!r} never holds {absent[0]!r}, only {shown}. Check {argument('positive')}; "
            f"if the cohort has only controls, name their label with {argument('negative')}.",
            add=_likely_labels(spelt, [value for value in positive if value not in absent], negative),
            drop=[("positive", value) for value in absent],
        )
    if cases & controls:
        raise UsageError(f"{argument('positive')} and {argument('negative')} name the same label.")
    if not negative:
        controls = present - cases
        if len(controls) > 1:
            raise IncompleteCall(
                f"The column {column!r} holds {shown}, so it is unclear who is a control. "
                f"Name the controls' labels with {argument('negative')}; rows with any other label are left out.",
                add=_likely_labels(spelt, positive, negative),
            )
    codes = dict.fromkeys(controls, 0) | dict.fromkeys(cases, 1) | {"": MISSING_LABEL}
    return values.map(lambda value: codes.get(value, OTHER_LABEL))


def read_ages(table: Table, column: str, lines: pd.Index) -> np.ndarray:
    """Years, NaN where unknown. "90+" and "69 years" are read; what nobody's age can be is unknown."""
    ages, unread = _parse_ages(table, column, lines)
    impossible = (ages < 0) | (ages > MAX_AGE)
    if _is_birth(column) and (unread | impossible).any():
        raise UsageError(
            f"The column {column!r} holds dates of birth, not ages. Add a column of ages in years."
        )
    if unread.any():
        line = lines[unread].min()
        raise UsageError(
            f"{table.place(line, column)}, which is no age in years. Correct the cell, or pass "
            f"{argument('missing', table.text(column)[line][:40])} or {argument('ignore', column)}."
        )
    if impossible.any():
        log.warning(f"{impossible.sum()} values of {column!r} are no age in years and count as unknown.")
    return np.where(impossible, np.nan, ages)


def read_sexes(table: Table, column: str, lines: pd.Index) -> pd.Series:
    """The words "male" and "female" for their usual spellings. Codes such as 0 and 1 stay as they are."""
    values = table.values(column)
    if set(values) - {""} == _SPANISH_SEXES.keys():
        values = values.replace(_SPANISH_SEXES)
    return values[lines].map(sex_key)


def sex_key(text: str) -> str:
    return _SEXES.get(value_key(text), value_key(text))


def warn_of_unused_demographics(table: Table, columns: Columns, ignored: Collection[str]) -> None:
    """Point to a column that may be the age or sex that the study lacks."""
    roles = columns.roles()
    for header in table.columns:
        role = why_not_voice(header)
        if role not in ("age", "sex") or role in roles or header in (*ignored, *roles.values()):
            continue
        remedy = f"If {header!r} is, pass {argument(role, header)}."
        if role == "age":
            ages, unread = _parse_ages(table, header, table.lines)
            if unread.any() or (ages > MAX_AGE).mean() > 0.5:
                holds = "dates of birth" if _is_birth(header) else "other values"
                remedy = f"{header!r} holds {holds}, so add a column of ages in years."
        log.warning(f"No column is plainly the person's {role}. {remedy}")


def is_likely_control(label: str) -> bool:
    return bool(LIKELY_CONTROL.fullmatch(name_key(label)))


def yes_or_no(value: str) -> str:
    return "1" if value in YES else "0" if value in NO else value


def _label_key(label: str) -> str:
    return yes_or_no(value_key(label))


def _likely_labels(labels: Sequence[str], positive: Sequence[str], negative: Sequence[str]) -> list[Option]:
    """The options that would settle who is a case and who a control, with LABEL where no label is likely."""
    free = [label for label in labels if _label_key(label) not in map(_label_key, [*positive, *negative])]
    cases, controls = (
        [label for label in free if likely.fullmatch(name_key(label))]
        for likely in (_LIKELY_CASE, LIKELY_CONTROL)
    )
    others = [label for label in free if label not in controls]
    cases = [] if positive else cases or (others if len(labels) == 2 and len(others) == 1 else [SOME_LABEL])
    options = [("positive", label) for label in cases]
    if not negative and len(free) - len(cases) > 1:
        options += [("negative", label) for label in controls or [SOME_LABEL]]
    return options


def _parse_ages(table: Table, column: str, lines: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    ages, unread = table.parse_numbers(column, lines)
    if unread.any():
        worded = table.values(column)[lines].str.replace(",", ".").str.extract(_AGE_WITH_WORDS)[0]
        ages = np.where(unread, worded.to_numpy(np.float64, na_value=np.nan), ages)
    return ages, unread & np.isnan(ages)


def _is_birth(header: str) -> bool:
    words = set(name_words(header))
    return "age" not in words and not _BIRTH_WORDS.isdisjoint(words)
