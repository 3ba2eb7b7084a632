"""The private pages of `track`: one for each person, and their index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from phonate.cohort.cohort import Exclusion
from phonate.evaluation.change.results import Reliability, TrackResults
from phonate.evaluation.change.trajectories import BASELINE
from phonate.report.page import rendered
from phonate.report.tracking import by_reliability, tracking_context
from phonate.report.trajectory_chart import trajectory_chart

_CHARTS_PER_PAGE = 60


@dataclass(frozen=True)
class PersonSummary:
    name: str
    page: str
    visits: int
    comparisons: int
    beyond_noise: int
    latest_comparisons: int
    latest_beyond_noise: int
    standing_out: list[str]
    """The measures that do so at any visit."""
    latest_stands_out: bool


def write_private_pages(
    results: TrackResults, changes: pd.DataFrame, excluded: Sequence[Exclusion], directory: Path
) -> None:
    """Write index.html and one page for each person. The files are numbered, since an id may be no safe name."""
    directory.mkdir()
    context, ranked, people = tracking_context(results), by_reliability(results), []
    for place, (name, own) in enumerate(changes.groupby("person"), 1):
        person = _summary(str(name), f"person-{place}.html", own)
        page = rendered("track/person.html", context | _person_context(person, own, ranked))
        (directory / person.page).write_bytes(page)
        people.append(person)
    people.sort(key=lambda one: (not one.standing_out, -one.latest_beyond_noise))
    index = context | {"people": people, "excluded": [one for one in excluded if one.reason != "filtered"]}
    (directory / "index.html").write_bytes(rendered("track/people.html", index))


def _summary(name: str, page: str, changes: pd.DataFrame) -> PersonSummary:
    latest = changes[changes["order"] == changes["order"].max()]
    return PersonSummary(
        name,
        page,
        visits=changes["order"].nunique(),
        comparisons=int(changes["low"].count()),
        beyond_noise=int(changes["beyond_noise"].sum()),
        latest_comparisons=int(latest["low"].count()),
        latest_beyond_noise=int(latest["beyond_noise"].sum()),
        standing_out=changes["measure"][changes["stands_out"]].unique().tolist(),
        latest_stands_out=bool(latest["stands_out"].any()),
    )


def _person_context(
    person: PersonSummary, changes: pd.DataFrame, ranked: Mapping[str, Reliability]
) -> dict[str, Any]:
    by_measure: dict[str, list[Any]] = {name: [] for name in (*person.standing_out, *ranked)}
    for visit in changes.itertuples():
        by_measure[visit.measure].append(visit)
    measured = [name for name, visits in by_measure.items() if visits]
    charts = {
        name: trajectory_chart(by_measure[name], is_log=ranked[name].scale == "log")
        for name in measured[:_CHARTS_PER_PAGE]
    }
    notes = changes[~changes["note"].isin(["", BASELINE])].drop_duplicates(["order", "note"])
    return {
        "person": person,
        "charts": charts,
        "unshown": len(measured) - len(charts),
        "notes": list(zip(notes["visit"], notes["note"], strict=True)),
    }
