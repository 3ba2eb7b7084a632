"""Following people over visits: how reliable each measure is, and who has changed by more than its noise."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phonate.cohort.cohort import Cohort, Exclusion
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.files import PathLike
from phonate.core.jsonable import write_json
from phonate.core.options import require_within
from phonate.core.outputs import Outputs
from phonate.core.parallel import Workers
from phonate.core.spreadsheet import write_csv
from phonate.core.wording import first_few
from phonate.evaluation.change.results import FollowedModel, TrackResults
from phonate.evaluation.change.setups import setups
from phonate.evaluation.change.trajectories import LEAST_PEOPLE, NEW_SETUP, trajectories
from phonate.evaluation.measures import LINEAR, LOG_ODDS, Measure
from phonate.evaluation.results import FORMAT
from phonate.features.batch import Batch
from phonate.model.calibrations import GroupCalibration, ScoreCalibration
from phonate.model.model import Model
from phonate.report.command import command
from phonate.workflows.answers import answers_and_margins, ready_for, with_admitted_severity
from phonate.workflows.checks import left_out, require_cohort
from phonate.workflows.clinical import measured_in_recordings, measured_in_table, usable_recordings
from phonate.workflows.cohort_inputs import without_repeated_rows
from phonate.workflows.results import library_versions
from phonate.workflows.tasks import with_kinds

TRACKING = Outputs(
    "track", ("report.html", "results.json", "changes.csv", "figures/reliability.svg", "private/*.html")
)
SCORE = "score"


@dataclass(frozen=True, eq=False, repr=False)
class Tracking:
    """What `track` found.

    Attributes
    ----------
    reliability : pandas.DataFrame
        One row for each measure. `icc` has no unit, and `mdc95` is the minimal detectable change on the measure's
        `scale`. Where that is "log", the limit is a ratio of exp(`mdc95`).
    changes : pandas.DataFrame
        One row for each person, measure and visit, as in changes.csv. It names people.
    excluded : tuple
        The rows that were left out, each with its `file`, `person`, `reason` and `message`.
    record : object
        The results as typed attributes. They name nobody.
    results : dict
        The content of results.json.

    Examples
    --------
    >>> tracking.reliability.loc["hnr_db", ["scale", "unit"]].tolist()
    ['linear', 'dB']
    >>> changed = tracking.changes.query("stands_out")["person"].unique()
    """

    record: TrackResults
    changes: pd.DataFrame
    """One row for each person, measure and visit, as in changes.csv."""
    excluded: tuple[Exclusion, ...]

    @cached_property
    def results(self) -> dict[str, Any]:
        """The content of results.json."""
        return self.record.to_json()

    @property
    def reliability(self) -> pd.DataFrame:
        """One row for each measure."""
        return pd.DataFrame.from_dict(
            {name: dict(one) for name, one in self.record.reliability.items()}, orient="index"
        )

    def save(self, directory: PathLike) -> Path:
        """Write the report, the results, the changes and a private page for each person.

        Parameters
        ----------
        directory : path
            The folder to write to.

        Returns
        -------
        pathlib.Path
            The report.

        Examples
        --------
        >>> tracking.save("tracked").name
        'report.html'
        """
        from phonate.report.person_pages import write_private_pages
        from phonate.report.tracking import write_report

        with TRACKING.writing(directory) as scratch:
            write_json(self.results, scratch / "results.json")
            write_csv(self.changes, scratch / "changes.csv")
            write_report(self.record, scratch)
            write_private_pages(self.record, self.changes, self.excluded, scratch / "private")
        return Path(directory) / "report.html"

    def __repr__(self) -> str:
        return f"Tracking({len(self.record.reliability)} measures; {self.record.people} people)"


def track(
    cohort: Cohort,
    model: Model | None = None,
    *,
    rate: int | None = None,
    channel: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Tracking:
    """Find how reliable each measure is between visits, and who has changed by more than its noise.

    The measures are the clinical ones of the cohort's recordings, or else the columns of its table.

    Parameters
    ----------
    cohort : Cohort
        From `read_cohort(table, visit=..., labelled=False)`. At least five people must have two visits or more.
    model : Model
        A model whose score is followed too.
    rate : int
        The sample rate to analyse at, in Hz. By default one is chosen that suits the recordings.
    channel : int
        The channel to use, counting from 1. By default it is the one that sounds most like a microphone.
    jobs : int
        The number of worker processes; by default one for each core.
    scheduler : str
        The address of a Dask cluster to run on.
    cache : bool
        Whether to read and write the feature cache.

    Returns
    -------
    Tracking
        Each measure's reliability, and each person's changes.

    Examples
    --------
    >>> table = phonate.simulate("visits", people=6, visits=2, drift=3, seconds=2.5, rate=16000)
    >>> tracking = phonate.track(phonate.read_cohort(table, visit="date", labelled=False))
    >>> tracking.record.visits
    12
    """
    require_within(rate=rate)
    require_cohort(cohort, labelled=False)
    typed = command(
        "track TABLE", cohort, {"model": "MODEL" if model else None, "rate": rate, "channel": channel}
    )
    if "order" not in cohort.visits:
        raise UsageError(
            f"The cohort has no visits. Name their column with {argument('visit')} when you read it."
        )
    cohort = cohort.without(cohort.visits["order"] < 0, "missing-visit", "The row names no visit.")
    _require_retests(cohort)
    batch = Batch(Workers(jobs, scheduler), cache, channel=channel)
    if cohort.has_audio:
        cohort, rate = usable_recordings(with_kinds(cohort, batch), batch, rate)
        cohort, measures = measured_in_recordings(cohort, rate, batch)
    else:
        cohort, rate = without_repeated_rows(cohort), None
        measures = measured_in_table(cohort)
    _require_retests(cohort)
    unscored: Counter[str] = Counter()
    if model:
        scores, unscored = _model_scores(model, cohort, batch)
        taken = {one.name for one in scores}
        measures = [
            *scores,
            *(replace(one, name=f"table.{one.name}") if one.name in taken else one for one in measures),
        ]

    rows = cohort.visits[["person", "visit", "order", "time"]]
    found = trajectories(rows.assign(task=cohort.recordings.get("task", ""), setup=setups(cohort)), measures)
    if not found.reliability:
        reasons = [f"{name!r} is {why}" for name, why in found.untracked.items()]
        raise UsageError(
            f"No measure can be tracked: {first_few(reasons, 3)}. Visits are compared only within one task and on "
            f"one phone; check {argument('visit')}, {argument('task')} and {argument('device')}."
        )
    changes = found.changes
    record = TrackResults(
        format=FORMAT,
        kind="track",
        simulated=cohort.simulated or bool(model and model.card.simulated),
        people=cohort.people_count,
        visits=len(set(cohort.occasions)),
        recordings=len(cohort.recordings),
        reliability=found.reliability,
        untracked=found.untracked | cohort.unused,
        excluded=Counter(one.reason for one in cohort.excluded),
        unscored=unscored,
        model=FollowedModel.model_validate(model.card, from_attributes=True) if model else None,
        new_setups=len(changes[changes["note"] == NEW_SETUP].drop_duplicates(["person", "order"])),
        people_compared=changes["person"][changes["low"].notna()].nunique(),
        people_standing_out=changes["person"][changes["stands_out"]].nunique(),
        rate=rate,
        command=typed,
        versions=library_versions(),
    )
    return Tracking(record, changes, cohort.excluded)


def _model_scores(model: Model, cohort: Cohort, batch: Batch) -> tuple[list[Measure], Counter[str]]:
    """The model's answers as further measures, and how many recordings got none, by reason."""
    scored = ready_for(model, with_admitted_severity(model, replace(cohort, excluded=())), batch)
    answers, margins = answers_and_margins(model, scored, batch)
    reasons = [one.reason for one in scored.excluded] + [one.reason for one in answers if one.reason]
    calibration, target = model.card.calibration, model.card.condition.name
    match calibration:
        case ScoreCalibration():
            kinds = [(SCORE, f"Model’s estimate of {target}", LINEAR)]
        case GroupCalibration(groups):
            kinds = [(f"{SCORE}.{name}", f"Model’s chance of “{name}”", LOG_ODDS) for name in groups]
        case _:
            kinds = [(SCORE, f"Model’s score for {target}", LOG_ODDS)]
    with np.errstate(invalid="ignore"):
        values = pd.DataFrame(calibration.scores(margins), scored.visits.index).reindex(cohort.visits.index)
    measures = [
        Measure(name, label, "", values[at].to_numpy(), scale)
        for at, (name, label, scale) in enumerate(kinds)
    ]
    return measures, Counter(reasons)


def _require_retests(cohort: Cohort) -> None:
    returning = int((cohort.visits.groupby("person")["order"].nunique() > 1).sum())
    if returning >= LEAST_PEOPLE:
        return
    lost = left_out(cohort)
    if not returning:
        raise UsageError(
            f"Everybody has a single visit in {cohort.columns.visit!r}{lost}, so there is no change to follow. "
            "Takes of one sitting cannot stand in for visits: they agree better than days do, and a limit from "
            f"them raises false alarms. Check {argument('visit')} and {argument('person')}, or add a second visit."
        )
    raise UsageError(
        f"Too few people: {returning} {'has' if returning == 1 else 'have'} two visits or more{lost}, and at least "
        f"{LEAST_PEOPLE} must, to show how much a voice varies from day to day. Add people recorded in the same way."
    )
