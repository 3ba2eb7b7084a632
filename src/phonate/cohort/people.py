"""Who is who. One person under two ids could cross a split, and two people under one id would be mixed up."""

import re
import unicodedata

import numpy as np
import pandas as pd

from phonate.cohort.columns import Columns
from phonate.cohort.table import Table, name_key
from phonate.core.arguments import argument
from phonate.core.calls import SOME_COLUMN, IncompleteCall
from phonate.core.errors import UsageError

SIMILAR_IDS = ("same", "different")
CONFLICTING_IDS = ("same", "exclude")

_LIKELY_SITE = re.compile(r"site|centre|center|clinic|hospital|cohort|study|country|source")
_SUMMARIES = ("mean", "average", "avg", "median", "total", "totals", "grandtotal", "overall", "meansd")
# These may also be someone's name or initials, so they count only beside one of those.
_SUMMARIES_OR_NAMES = (
    "sum",
    "count",
    "n",
    "min",
    "max",
    "minimum",
    "maximum",
    "sd",
    "std",
    "stdev",
    "standarddeviation",
)
# The years between two visits beyond which they are more likely two people's.
_LONGEST_GAP, _LONGEST_GAP_WITH_NEW_LABEL = 10, 5


def read_people(table: Table, column: str, lines: pd.Index, pattern: str | None) -> pd.Series:
    """Each row's person, "" where there is none. Ids that differ only in letter case are one person."""
    ids = table.text(column)[lines].where(table.values(column)[lines] != "", "")
    if pattern is not None:
        try:
            compiled = re.compile(pattern)
        except re.error as error:
            raise UsageError(f"{argument('person_pattern')} is not a regular expression: {error}.") from error
        for line, text in ids[ids != ""].items():
            match = compiled.search(text)
            ids[line] = (match[min(compiled.groups, 1)] or "") if match else ""
            if not ids[line]:
                raise UsageError(
                    f"{argument('person_pattern')} finds no person in {text!r} (line {line} of {table.name})."
                )
    return _one_spelling(ids, ids.map(lambda text: " ".join(text.casefold().split())))


def is_summary(ids: pd.Series) -> pd.Series:
    """A mask of the rows that a spreadsheet adds below the people, such as "Mean" or "Total"."""
    keys = ids.map({text: name_key(text) for text in ids.unique()})
    plain = keys.isin(_SUMMARIES)
    return plain | (keys.isin(_SUMMARIES_OR_NAMES) & plain.any())


def within(ids: pd.Series, groups: pd.Series) -> pd.Series:
    """Ids that hold only within a site or group, made to hold everywhere. Without a group there is no person."""
    return (ids + " (" + groups + ")").where((ids != "") & (groups != ""), "")


def settle_similar_ids(table: Table, column: str, ids: pd.Series, answer: str | None) -> pd.Series:
    """Ids such as 007 and 7, or P-01 and P1, are one person or two as the user `answer`s."""
    if answer == "different":
        return ids
    keys = ids.map({text: loose_key(text) for text in ids.unique()})
    if answer == "same":
        return _one_spelling(ids, keys)
    spellings = ids.drop_duplicates()
    similar = spellings[keys[spellings.index].duplicated(keep=False)]
    if similar.empty:
        return ids
    (line, first), (other_line, second) = [*similar[keys == keys[similar.index[0]]].items()][:2]
    count = keys[similar.index].nunique()
    raise IncompleteCall(
        f"The column {column!r} of {table.name} has both {first!r} (line {line}) and {second!r} (line "
        f"{other_line}){f', one of {count:,} such pairs' * (count > 1)}. If they are one person, as when a "
        f"spreadsheet drops zeros, pass {argument('similar_ids', 'same')}; if they are two, pass "
        f"{argument('similar_ids', 'different')}.",
        add=[("similar_ids", "same")],
    )


def conflicts(rows: pd.DataFrame) -> pd.Series:
    """For each id whose sex or age shows two people, the lines of two rows that disagree."""
    found = []
    if "sex" in rows:
        stated = rows[rows["sex"].str.fullmatch(r"male|female|[012]")].drop_duplicates(["person", "sex"])
        found.append(_line_pairs(stated, stated.duplicated("person")))
    if "age" in rows:
        aged = rows.dropna(subset="age").sort_values("age", kind="stable")
        steps = aged.groupby("person")[["age", "label"]].diff()
        longest = np.where(steps["label"] == 0, _LONGEST_GAP, _LONGEST_GAP_WITH_NEW_LABEL)
        found.append(_line_pairs(aged, steps["age"] > longest))
    pairs = pd.concat(found) if found else pd.Series(dtype=object)
    return pairs[~pairs.index.duplicated()]


def require_no_conflict(table: Table, rows: pd.DataFrame, columns: Columns) -> None:
    found = conflicts(rows)
    if found.empty:
        return
    sites = [header for header in table.columns if _LIKELY_SITE.search(name_key(header))]
    qualifiers = filter(None, [*sites, columns.site, columns.device, columns.target])
    qualified = ((name, within(rows["person"], table.values(name)[rows.index])) for name in qualifiers)
    guess = next((name for name, ids in qualified if conflicts(rows.assign(person=ids)).empty), SOME_COLUMN)
    first, second = (_described(rows.loc[line], line) for line in sorted(found.iloc[0]))
    raise IncompleteCall(
        f"The id {found.index[0]!r} in {table.name} seems to be two people: {first} and {second}"
        f"{f'. There are {len(found):,} such ids' * (len(found) > 1)}. If each site or group has its own "
        f"numbering, name its column with {argument('person_within', guess)}. Otherwise correct the table, or "
        f"pass {argument('conflicting_ids', 'same')} if each is one person, or "
        f"{argument('conflicting_ids', 'exclude')} to leave them out.",
        add=[("person_within", guess)],
    )


def _line_pairs(rows: pd.DataFrame, differs: pd.Series) -> pd.Series:
    """By person, the line of each row that `differs` from their previous row, with that row's line."""
    previous = rows.index.to_series().groupby(rows["person"]).shift()[differs]
    pairs = list(zip(previous.astype(int), previous.index, strict=True))
    return pd.Series(pairs, rows["person"][differs], dtype=object)


def _described(row: pd.Series, line: int) -> str:
    age, sex = row.get("age", np.nan), row.get("sex", "")
    facts = [f"age {age:g}" * (not np.isnan(age)), f"sex {sex}" * bool(sex)]
    return f"{', '.join(filter(None, facts))} (line {line})"


def _one_spelling(ids: pd.Series, keys: pd.Series) -> pd.Series:
    """The first in the alphabet, so that the order of the rows does not choose it."""
    spellings = pd.DataFrame({"id": ids, "key": keys}).drop_duplicates().sort_values("id")
    return keys.map(spellings.drop_duplicates("key").set_index("key")["id"])


def loose_key(text: str) -> str:
    """An id less its leading zeros, a closing ".0", accents and separators.

    >>> [loose_key(text) for text in ("P-007", "p7.0", "1-11", "11-1")]
    ['p 7', 'p 7', '1 11', '11 1']
    """
    plain = re.sub(
        r"[\u0300-\u036f]|(?<=\d)[.,]0+(?= \(|$)", "", unicodedata.normalize("NFKD", text.casefold())
    )
    parts = re.findall(r"\d+|[^\d\s_.'#/–-]+", plain)
    return " ".join(part.lstrip("0") or "0" for part in parts)
