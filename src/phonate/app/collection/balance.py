"""Whether the groups are alike in age, sex and device, so that a model could not tell them apart by those."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

LEAST_PEOPLE = 5
# Standardised differences above a quarter are commonly held too large to adjust away.
MAX_AGE_GAP_SD = 0.25
LEAST_AGE_GAP_YEARS = 2
MAX_SHARE_GAP = 0.15
LEAST_GAP_PEOPLE = 1.5  # in a small group, one person is a large share
LISTED_LEVELS = 6
OTHER = "all others"


@dataclass(frozen=True)
class Group:
    name: str
    people: int
    mean_age: float
    age_sd: float
    shares: dict[str, dict[str, float]]
    """For sex and for device, each level's share of the people for whom it is known."""


@dataclass(frozen=True)
class Balance:
    groups: list[Group]
    advice: list[str]
    is_judged: bool
    """Whether two groups are large enough to compare."""


def balance_of(people: pd.DataFrame) -> Balance:
    """From a row for each person, with `group`, `age`, `sex` and `device`, each missing where unknown."""
    people = people.dropna(subset="group").astype({"age": float})
    levels = {
        name: _pooled(people[name].dropna()) for name in ("sex", "device") if people[name].notna().any()
    }
    groups = [
        Group(
            str(name),
            len(rows),
            rows["age"].mean(),
            rows["age"].std(),
            {kind: _shares(values, rows.index) for kind, values in levels.items()},
        )
        for name, rows in people.groupby("group")
    ]
    large = [group for group in groups if group.people >= LEAST_PEOPLE]
    advice = [said for pair in itertools.combinations(large, 2) for said in _differences(*pair)]
    return Balance(groups, advice, len(large) > 1)


def _pooled(values: pd.Series) -> pd.Series:
    return values.where(values.isin(values.value_counts().index[:LISTED_LEVELS]), OTHER)


def _shares(values: pd.Series, members: pd.Index) -> dict[str, float]:
    own = values[values.index.isin(members)]
    return {level: float((own == level).mean()) for level in values.value_counts().index}


def _differences(first: Group, second: Group) -> Iterator[str]:
    gap = abs(first.mean_age - second.mean_age)
    spread = math.sqrt((first.age_sd**2 + second.age_sd**2) / 2)
    if gap >= LEAST_AGE_GAP_YEARS and gap > MAX_AGE_GAP_SD * spread:
        younger, older = sorted((first, second), key=lambda group: group.mean_age)
        yield (
            f"The group “{older.name}” is {gap:.0f} years older than “{younger.name}”. Invite older people to "
            f"“{younger.name}”, or younger people to “{older.name}”."
        )
    for kind, shares in first.shares.items():
        gaps = {level: abs(share - second.shares[kind][level]) for level, share in shares.items()}
        level = max(gaps, key=gaps.__getitem__)
        if gaps[level] > max(MAX_SHARE_GAP, LEAST_GAP_PEOPLE / min(first.people, second.people)):
            fewer, more = sorted((first, second), key=lambda group: group.shares[kind][level])
            yield (
                f"The {kind} is “{level}” for {more.shares[kind][level]:.0%} of the group “{more.name}” and "
                f"{fewer.shares[kind][level]:.0%} of “{fewer.name}”. Invite more such people to “{fewer.name}”."
            )
