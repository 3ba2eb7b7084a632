"""A cohort: labelled recordings of known people, with the reason why any row was dropped."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from phonate.cohort.columns import Columns
from phonate.core.statistics import turns

Texts = str | Sequence[str | None]


@dataclass(frozen=True)
class Exclusion:
    file: str
    reason: str
    message: str
    person: str
    label: int | None


@dataclass(frozen=True, repr=False, eq=False)
class Cohort:
    """One row of `rows` per recording, indexed by its line in the table.

    `rows` has `person`, `file` (as the table gives it) and `label`; `path` if there is audio; and `age`,
    `sex`, `device`, `severity` and `room_path` where the table has them. A table of ready features has
    no audio but `features`, of shape (recordings, predictors).
    """

    rows: pd.DataFrame
    columns: Columns
    positive: tuple[str, ...] = ()
    excluded: tuple[Exclusion, ...] = ()
    features: np.ndarray | None = None
    predictors: tuple[str, ...] = ()
    unused: dict[str, str] = field(default_factory=dict)
    """For each column of a table of features that is no predictor, what it is instead."""
    options: tuple[tuple[str, str], ...] = ()
    """The command-line options that read this cohort, less any path or id."""
    simulated: bool = False

    @property
    def has_audio(self) -> bool:
        return "path" in self.rows

    @property
    def labels(self) -> np.ndarray:
        return self.rows["label"].to_numpy(np.int64)

    @property
    def people(self) -> np.ndarray:
        """A number for each row's person. Ids that turned out to share a recording get the same one."""
        return pd.factorize(self.rows["group" if "group" in self.rows else "person"], sort=True)[0]

    def without(self, dropped: ArrayLike, reason: Texts, message: Texts) -> "Cohort":
        """The cohort less the rows in a mask. `reason` and `message` are one for all, or one per row."""
        mask = np.asarray(dropped, bool)
        if not mask.any():
            return self
        gone = self.rows[["file", "person", "label"]].assign(reason=reason, message=message)[mask]
        exclusions = [
            Exclusion(
                row.file, row.reason, row.message, row.person, int(row.label) if row.label >= 0 else None
            )
            for row in gone.itertuples()
        ]
        features = None if self.features is None else self.features[~mask]
        return replace(self, rows=self.rows[~mask], features=features, excluded=(*self.excluded, *exclusions))

    def with_columns(self, **columns: ArrayLike) -> "Cohort":
        return replace(self, rows=self.rows.assign(**columns))

    def at_most_per_person(self, count: int, seed: int) -> "Cohort":
        message = f"Not among the {count} drawn at random for this person."
        return self.without(turns(self.people, seed) >= count, "not-sampled", message)

    def at_most(self, count: int, seed: int) -> "Cohort":
        """A random sample of recordings in which nobody gets a second before everybody has a first."""
        order = turns(self.people, seed).argsort().argsort()
        return self.without(
            order >= count, "not-sampled", f"Not among the {count:,} recordings drawn at random."
        )

    def __repr__(self) -> str:
        people = self.rows["person"].nunique()
        return f"Cohort({people} people, {len(self.rows)} recordings, {len(self.excluded)} excluded)"
