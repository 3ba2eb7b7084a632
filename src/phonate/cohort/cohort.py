"""A cohort: people, their visits and the visits' recordings, with the reason why any was left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from phonate.cohort.columns import Columns
from phonate.cohort.covariate import SEVERITY, Covariate
from phonate.cohort.outcome import Binary, Outcome
from phonate.core.arguments import argument
from phonate.core.calls import Option
from phonate.core.errors import UsageError
from phonate.core.showing import Shown
from phonate.core.statistics import turns

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLE_NAME = "cohort.csv"
"""Of a cohort that phonate writes into a folder."""

Texts = str | Sequence[str | None]


@dataclass(frozen=True)
class Exclusion:
    file: str
    reason: str
    message: str
    person: str
    label: int | float | str | None


@dataclass(frozen=True, repr=False, eq=False)
class Cohort(Shown):
    """The people, recordings and labels that `read_cohort` found in a table.

    Its tables are `rows`, `summary` and `excluded`. Its figures show each covariate by class, and the recordings
    per person.

    Attributes
    ----------
    rows : pandas.DataFrame
        A copy with one row for each recording: `file`, `person`, `label`, the covariates, and any `visit` and `path`.
    labels : numpy.ndarray
        Each row's outcome. For cases and controls it is 1 or 0.
    people : numpy.ndarray
        A number for each row's person, to use as `groups` in scikit-learn.
    people_count : int
        How many people there are.
    excluded : tuple
        The rows that were left out, each with its `file`, `person`, `reason` and `message`.
    predictors : tuple of str
        For a table of ready features, the columns that measure the voice.
    simulated : bool
        Whether the table marks its voices as simulated.

    Examples
    --------
    >>> cohort.rows["file"].iloc[0]
    'audio/sim001_1.flac'
    >>> cohort.people_count, int(cohort.labels.sum())
    (24, 12)
    """

    visits: pd.DataFrame
    """`person`; and `linked`, equal for ids that may be one person, once such ids have been found.

    With a visit column: `visit`, its label; `order`, its place among the person's visits from 0; and `time`, in
    days, or NaN where the table does not give them.
    """
    recordings: pd.DataFrame
    """`visit`, `file` (as the table gives it), any `task`; with audio, `path`, any `room_path`, the gate's figures."""
    outcome: Outcome
    columns: Columns
    covariates: Mapping[str, Covariate] = field(default_factory=dict)
    unnamed: tuple[Covariate, ...] = ()
    """The columns that have no part in the study, which it tests in case one could explain its result."""
    extra: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Further columns that the user asked for. A study never looks at them."""
    excluded: tuple[Exclusion, ...] = ()
    features: np.ndarray | None = None
    """For a table of ready features, shape (visits, predictors)."""
    predictors: tuple[str, ...] = ()
    on_trust: tuple[str, ...] = ()
    """The predictors that the user named, and that are not recognisably acoustic."""
    unused: dict[str, str] = field(default_factory=dict)
    """For each column of a table of features that is no predictor, what it is instead."""
    options: tuple[Option, ...] = ()
    """The arguments that read this cohort, less any path or id."""
    simulated: bool = False

    @property
    def has_audio(self) -> bool:
        return "path" in self.recordings

    @property
    def binary(self) -> Binary:
        """The outcome, for work that only cases and controls allow."""
        if not isinstance(self.outcome, Binary):
            raise UsageError(
                f"This needs cases and controls, but {self.outcome.column!r} was read as "
                f"{argument('outcome', self.outcome.kind)}. Say which marks a case with {argument('positive')}, and "
                f"which a control with {argument('negative')}."
            )
        return self.outcome

    @property
    def labels(self) -> np.ndarray:
        return self.outcome.values

    @property
    def people(self) -> np.ndarray:
        """A number for each visit's person. Ids that may be one person get the same number."""
        return pd.factorize(self.visits.get("linked", self.visits["person"]), sort=True)[0]

    @property
    def occasions(self) -> np.ndarray:
        """A number that the rows of one person's one visit share. A row that names no visit has its own."""
        visits = self.visits.get("visit", pd.Series("", self.visits.index))
        alone = np.where(visits == "", np.arange(len(visits)), -1)
        return self.visits.groupby([self.visits["person"], visits, alone]).ngroup().to_numpy()

    @property
    def recording_counts(self) -> np.ndarray:
        """For each row. It is 1 until a study gathers the tasks of each visit into one row."""
        return np.asarray(self.recordings.get("count", np.ones(len(self.recordings), int)))

    @property
    def people_count(self) -> int:
        return int(self.visits["person"].nunique())

    @property
    def severity(self) -> np.ndarray | None:
        found = self.covariates.get(SEVERITY.name)
        return None if found is None else found.values

    @property
    def rows(self) -> pd.DataFrame:
        """A copy with one row per recording: `file`, `person`, `label`, covariates, `extra`, any `visit` and `path`.

        An extra column whose name is taken gets "table." in front.
        """
        rows = self.recordings.drop(columns="visit").assign(
            **{name: covariate.values for name, covariate in self.covariates.items()}
        )
        rows.insert(1, "person", self.visits["person"])
        rows.insert(2, "label", self.outcome.values)
        if "visit" in self.visits:
            rows.insert(2, "visit", self.visits["visit"])
        for name, values in self.extra.items():
            while name in rows:
                name = f"table.{name}"
            rows[name] = values
        return rows

    def take(self, visits: np.ndarray) -> "Cohort":
        """The visits in a mask, or at these places. Use `without` to drop any, so that the reason is kept."""
        return replace(
            self,
            visits=self.visits.iloc[visits],
            recordings=self.recordings.iloc[visits],
            outcome=self.outcome.take(visits),
            covariates={name: covariate.take(visits) for name, covariate in self.covariates.items()},
            unnamed=tuple(column.take(visits) for column in self.unnamed),
            extra={name: values[visits] for name, values in self.extra.items()},
            features=None if self.features is None else self.features[visits],
        )

    def without(self, dropped: ArrayLike, reason: Texts, message: Texts) -> "Cohort":
        """The cohort less the visits in a mask. `reason` and `message` are one for all, or one per visit."""
        mask = np.asarray(dropped, bool)
        if not mask.any():
            return self
        gone = self.recordings[["file"]].assign(reason=reason, message=message, person=self.visits["person"])
        exclusions = [
            Exclusion(row.file, row.reason, row.message, row.person, label)
            for row, label in zip(gone[mask].itertuples(), self.outcome.take(mask).as_list(), strict=True)
        ]
        return replace(self.take(~mask), excluded=(*self.excluded, *exclusions))

    def with_visits(self, **columns: ArrayLike) -> "Cohort":
        return replace(self, visits=self.visits.assign(**columns))

    def with_recordings(self, **columns: ArrayLike | Sequence[object]) -> "Cohort":
        return replace(self, recordings=self.recordings.assign(**columns))

    def at_most_per_person(self, count: int, seed: int) -> "Cohort":
        message = f"Not among the {count} drawn at random for this person."
        return self.without(turns(self.people, seed) >= count, "not-sampled", message)

    def at_most(self, count: int, seed: int) -> "Cohort":
        """A random sample of recordings in which nobody gets a second before everybody has a first."""
        order = turns(self.people, seed).argsort().argsort()
        return self.without(
            order >= count, "not-sampled", f"Not among the {count:,} recordings drawn at random."
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """`rows`, a `summary` by class, and the rows `excluded` with their reasons."""
        from phonate.cohort import overview

        return overview.tables(self)

    def figures(self) -> dict[str, "Figure"]:
        """Each covariate by class, and the number of recordings per person."""
        from phonate.cohort import overview

        return dict(overview.figures(self))

    def _repr_html_(self) -> str:
        from phonate.cohort import overview

        return overview.html(self)

    def __repr__(self) -> str:
        return f"Cohort({self.people_count} people, {len(self.recordings)} recordings, {len(self.excluded)} excluded)"
