"""The order of visits that have names, such as baseline, V2 and month 6."""

import re
from collections.abc import Collection

import pandas as pd

from phonate.cohort.table import name_key

DAYS_IN = {"day": 1.0, "week": 7.0, "month": 365.25 / 12, "year": 365.25}

_UNITS = {
    "day": r"d|days?",
    "week": r"w|wks?|weeks?",
    "month": r"m|mos?|mths?|months?",
    "year": r"y|yrs?|years?",
}
_EVENTS = ("", "op(erative)?", "test", "treatment", "therapy", "intervention")
# Names that need no number, by their place around the numbered visits, which have the place 0.
# Each pattern holds the spellings of one name.
_PLACES = {
    -2: ("screening|sc",),
    -1: (
        "baseline|base|bl",
        *(f"pre{event}" for event in _EVENTS),
        "before",
        "initial",
        "start",
        "enroll?ment",
        "test",
    ),
    1: ("mid(point|treatment)?", "during"),
    2: (*(f"post{event}" for event in _EVENTS), "after", "retest"),
    3: ("followup|fu",),
    4: ("final", "end|endofstudy|eos", "exit", "last"),
}
_SERIES = (
    ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"),
    ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"),
    tuple("abcdefghijkl"),
)
_NUMBERED = re.compile(r"(\D*?)((?:(?<= )-|^-)?\d+(?:\.\d+)?)(?:st|nd|rd|th)?(\D*)")
_MONTH_OF_YEAR = re.compile(r"(?:19|20)\d\d[/.-]\d\d?|(?:[a-z]{3,}\.? |[a-z]{3}-|\d\d?[/.-])(?:19|20)\d\d")


def unit_of(words: Collection[str]) -> str | None:
    """The one unit of time among these words, as a key of `DAYS_IN`."""
    found = [unit for unit, form in _UNITS.items() if any(re.fullmatch(form, word) for word in words)]
    return found[0] if len(found) == 1 else None


def in_order(labels: Collection[str]) -> dict[str, int] | None:
    """Each lower-case label's rank, or None if the labels do not show their order.

    Two spellings of one visit share a rank.

    >>> in_order(["month 3", "week 4", "baseline", "wk4"])
    {'month 3': 2, 'week 4': 1, 'baseline': 0, 'wk4': 1}
    >>> in_order(["spring", "autumn"]) is None
    True
    """
    if len(labels) == 1:
        return dict.fromkeys(labels, 0)
    named = {label: _named(label) for label in labels}
    places = {label: place for label, (place, _) in named.items()}
    if len(set(named.values())) > len(set(places.values())):  # "baseline" and "pre" may be one visit or two
        return None
    numbers = _numbers([label for label in labels if places[label] == 0])
    if numbers is None:
        return None
    if len(numbers) < len(labels) and any(number < 0 for number in numbers.values()):  # day -7 and baseline
        return None
    # Where the numbered visits are follow-ups, they come after "post". Other numbers could lie on either side.
    follow_ups = all(re.search(r"follow|fu", label) for label in numbers)
    if not follow_ups and any(place in (1, 2) for place in places.values()):
        return None
    keys = {label: (place or 3, numbers.get(label, -1.0)) for label, place in places.items()}
    if numbers and 3 in places.values():
        return None
    ranks = {key: rank for rank, key in enumerate(sorted(set(keys.values())))}
    return {label: ranks[key] for label, key in keys.items()}


def _named(label: str) -> tuple[int, str]:
    """The label's place, and the pattern of its name. A label without such a name has 0 and none."""
    name = name_key(label).removesuffix("visit")
    found = ((place, form) for place, forms in _PLACES.items() for form in forms if re.fullmatch(form, name))
    return next(found, (0, ""))


def _numbers(labels: list[str]) -> dict[str, float] | None:
    """Numbers that put these labels in order, if they all count in the same way."""
    bare = [name_key(re.sub(r"visit|session", "", label)) for label in labels]
    for series in _SERIES:
        if set(bare) <= set(series):
            return dict(zip(labels, map(series.index, bare), strict=True))
    if all(map(_MONTH_OF_YEAR.fullmatch, labels)):
        months = pd.to_datetime(labels, format="mixed", errors="coerce")
        if not months.hasnans:
            return dict(zip(labels, 12.0 * months.year + months.month, strict=True))
    numbers, kinds = {}, set()
    for label in labels:
        match = _NUMBERED.fullmatch(label)
        if not match:
            return None
        words = re.findall(r"[^\W\d_]+", f"{match[1]} {match[3]}")
        unit = unit_of(words)
        if unit and {"pre", "before", "prior"}.intersection(words):
            return None
        kinds.add("time" if unit else " ".join(words).replace("visit", "v") or "v")
        numbers[label] = float(match[2]) * DAYS_IN[unit or "day"]
    return numbers if len(kinds) == 1 else None
