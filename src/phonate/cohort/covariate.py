"""What is known of a recording besides its voice and its outcome."""

from dataclasses import dataclass, field, replace
from enum import Flag, auto

import numpy as np
import pandas as pd

LEAST_LEVEL_PEOPLE = 5
_MOST_LEVELS = 20


class Role(Flag):
    """What a study does with a covariate."""

    RIVAL = auto()
    """The voice has to add to it."""
    CONFOUNDER = auto()
    """It is tested against the outcome, adjusted for, and shown by subgroup."""
    ESSENTIAL = auto()
    """Without it, a study cannot claim that the voice adds anything. Permutation tests shuffle within it."""
    CONDITION = auto()
    """It says how a recording was made. These are tested together, and any that differs becomes a rival."""
    NAME_FORM = auto()
    """It says how an id is formed. It is tested with the conditions but never shown, as it may be part of an id."""
    UNNAMED = auto()
    """It is a column that was given no part. It is only tested against the outcome, and its values are never shown."""


@dataclass(frozen=True, eq=False)
class Covariate:
    """One value per row: floats with NaN for unknown, or names of levels with "" for unknown."""

    name: str
    roles: Role
    values: np.ndarray = field(default_factory=lambda: np.empty(0))
    baseline: str | None = None
    """Covariates that name the same baseline are fitted together, as a model that uses no voice."""
    matched_within: float = 0
    """How far a number may differ within a matched pair."""
    matched_with: tuple[str, ...] = ()
    """Other covariates in which such a pair must agree."""
    chosen: bool = False
    """Whether the user named its column, as opposed to its header being recognised."""
    column: str = ""
    """Its header in the table."""
    untested: tuple[str, ...] = ()
    """Levels that follow from the outcome itself. They are shown, but say nothing of confounding."""
    order: tuple[str, ...] = ()
    """Levels that come first, in this order, such as the bands of a number."""

    def with_values(self, values: np.ndarray) -> "Covariate":
        return replace(self, values=values)

    def take(self, rows: np.ndarray) -> "Covariate":
        return self.with_values(self.values[rows])

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind in "fiub"

    @property
    def present(self) -> np.ndarray:
        """A mask of the rows that have a value."""
        return np.isfinite(self.values) if self.is_numeric else self.values != ""

    @property
    def levels(self) -> list[str]:
        found = set(self.values) - {""}
        return [level for level in self.order if level in found] + sorted(found.difference(self.order))

    @property
    def varies(self) -> bool:
        return len(pd.unique(self.values[self.present])) > 1

    def as_levels(self) -> "Covariate":
        """With each number as a level of its own."""
        if not self.is_numeric:
            return self
        numbers, codes = np.unique(self.values, return_inverse=True)
        names = [f"{number:.12g}" if np.isfinite(number) else "" for number in numbers]
        return replace(self, values=np.array(names, object)[codes], order=tuple(filter(None, names)))

    def pooled(self, people: np.ndarray) -> "Covariate":
        """For display only, with rare levels as "other", since they might identify someone."""
        if self.is_numeric:
            return self
        sizes = pd.Series(people).groupby(self.values).nunique().sort_values(ascending=False, kind="stable")
        common = sizes.index[sizes >= LEAST_LEVEL_PEOPLE][:_MOST_LEVELS]
        kept = pd.Series(self.values).isin([*common, ""])
        return self.with_values(np.where(kept, self.values, "other").astype(object))


_AUDITED = Role.RIVAL | Role.CONFOUNDER
AGE = Covariate("age", _AUDITED | Role.ESSENTIAL, baseline="age-sex", matched_within=5, matched_with=("sex",))
SEX = Covariate("sex", _AUDITED | Role.ESSENTIAL, baseline="age-sex")
DEVICE = Covariate("device", _AUDITED, baseline="device")
SITE = Covariate("site", _AUDITED, baseline="site")
SEVERITY = Covariate("severity", Role.RIVAL, baseline="severity")
STANDARD = (AGE, SEX, DEVICE, SITE, SEVERITY)
FURTHER = Covariate("", _AUDITED, baseline="covariates")
"""The part of any other column that is audited."""
# mPower's import writes these. In a study of Parkinson's, taking no medication comes close to the label itself.
SMOKED, MEDICATION_TIMING, UNMEDICATED = "smoked", "medication_timing", "none"
