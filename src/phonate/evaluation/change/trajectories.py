"""Each measure's reliability, and each person's visits against their first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from phonate.evaluation.change.icc import icc
from phonate.evaluation.change.noise import Z95, Noise, estimate_noise
from phonate.evaluation.change.results import Reliability, Spacing
from phonate.evaluation.measures import Measure

LEAST_PEOPLE = 5
ALPHA = 0.05
BASELINE, NEW_SETUP, NO_DAY_NOISE = (
    "baseline",
    "new baseline: another phone or room",
    "not judged: another day",
)

_COLUMNS = ["person", "visit", "measure", "value", "change", "beyond_noise"]
_FURTHER_COLUMNS = ["stands_out", "baseline", "low", "high", "takes", "order", "days", "task", "note"]


@dataclass(frozen=True, eq=False)
class Trajectories:
    reliability: dict[str, Reliability]
    untracked: dict[str, str]
    changes: pd.DataFrame
    """One row for each person, measure and visit."""


def trajectories(rows: pd.DataFrame, measures: Sequence[Measure]) -> Trajectories:
    """`rows` has each recording's `person`, `visit`, `order`, `time`, `task` and `setup`.

    Values are compared only within a series: one person's recordings of one task, on one setup. Where there
    are several tasks, each measure's name gets its task in front.
    """
    rows = rows.assign(series=rows.groupby(["person", "task", "setup"]).ngroup()).reset_index(drop=True)
    reliability, untracked, changes = {}, {}, []
    tasks = rows["task"].to_numpy()
    if len(set(tasks)) > 1:
        measures = [one.of_task(task, tasks) for task in sorted(set(tasks)) for one in measures]
    for measure in measures:
        visits = _visit_means(rows, measure.scale.apply(measure.values))
        repeated, spacing = _retests(visits)
        if why := _why_not(repeated):
            untracked[measure.name] = why
            continue
        noise = estimate_noise(repeated)
        compared = _compared(visits, noise, measure, spacing).assign(measure=measure.name)
        reliability[measure.name] = _reliability(measure, repeated, noise, compared, spacing)
        changes.append(compared)
    if not changes:
        return Trajectories({}, untracked, pd.DataFrame(columns=_COLUMNS + _FURTHER_COLUMNS))
    every = _with_standing_out(pd.concat(changes, ignore_index=True))
    every = every.sort_values("person", kind="stable", ignore_index=True)
    return Trajectories(reliability, untracked, every[_COLUMNS + _FURTHER_COLUMNS])


def _visit_means(rows: pd.DataFrame, values: np.ndarray) -> pd.DataFrame:
    by_visit = rows.assign(value=values)[np.isfinite(values)].groupby(["series", "order"])
    means = by_visit["value"].agg(mean="mean", takes="size", take_variance="var")
    return by_visit[["person", "visit", "time", "task"]].first().join(means).reset_index()


def _retests(visits: pd.DataFrame) -> tuple[pd.DataFrame, Spacing]:
    """The visits that show the noise. Two sittings on one day agree too well to stand for two days."""
    dated = visits["time"].notna()
    same_day = dated & visits.assign(day=np.floor(visits["time"])).duplicated(["series", "day"])
    apart = _repeated(visits[~same_day])
    if apart["person"].nunique() < LEAST_PEOPLE and same_day.any():
        return _repeated(visits), "same-day"
    return apart, "days" if dated.mean() > 0.5 else "undated"


def _repeated(visits: pd.DataFrame) -> pd.DataFrame:
    return visits[visits.duplicated("series", keep=False)]


def _why_not(repeated: pd.DataFrame) -> str | None:
    if repeated["person"].nunique() < LEAST_PEOPLE:
        return f"measured twice in fewer than {LEAST_PEOPLE} people"
    steps = repeated.groupby("series")["mean"].diff().dropna()
    # With so few values, a limit drawn from the normal distribution would raise far too many alarms.
    is_same = steps.abs() <= 1e-9 * repeated["mean"].abs().max()
    return "mostly the same from visit to visit" if is_same.mean() > 0.5 else None


def _compared(visits: pd.DataFrame, noise: Noise, measure: Measure, spacing: Spacing) -> pd.DataFrame:
    first = visits.groupby("series")[["mean", "takes", "order", "time", "visit"]].transform("first")
    is_first = visits["order"] == first["order"]
    earliest = visits["order"] == visits.groupby("person")["order"].transform("min")
    unknown = (np.floor(visits["time"]) > np.floor(first["time"])) & (spacing == "same-day")
    sd = pd.Series(noise.difference_sd(visits["takes"], first["takes"])).mask(is_first | unknown)
    z, undo = (visits["mean"] - first["mean"]) / sd, measure.scale.undo
    return visits.assign(
        value=undo(visits["mean"]),
        change=np.where(is_first, np.nan, undo(visits["mean"]) - undo(first["mean"])),
        beyond_noise=z.abs() > Z95,
        p=noise.p_values(z),
        baseline=first["visit"],
        low=undo(first["mean"] - Z95 * sd),
        high=undo(first["mean"] + Z95 * sd),
        days=visits["time"] - visits.groupby("person")["time"].transform("min"),
        note=np.select([earliest, is_first, unknown], [BASELINE, NEW_SETUP, NO_DAY_NOISE], ""),
    ).sort_values(["person", "order"], kind="stable")


def _with_standing_out(changes: pd.DataFrame) -> pd.DataFrame:
    """Bonferroni's rule over all of a person's measures and visits."""
    comparisons = changes.groupby("person")["p"].transform("count")
    return changes.assign(stands_out=changes["p"] * comparisons < ALPHA)


def _reliability(
    measure: Measure, repeated: pd.DataFrame, noise: Noise, compared: pd.DataFrame, spacing: Spacing
) -> Reliability:
    sample = _agreement_sample(repeated)
    agreement = icc(*(sample[name].to_numpy() for name in ("mean", "person", "occasion")))
    low, high = noise.mdc95_interval
    return Reliability(
        label=measure.label,
        unit=measure.unit,
        task=repeated["task"].iloc[0],
        scale=measure.scale.name,
        spacing=spacing,
        people=repeated["person"].nunique(),
        icc=agreement.value,
        icc_low=agreement.low,
        icc_high=agreement.high,
        sem=math.sqrt(noise.variance),
        mdc95=noise.mdc95,
        mdc95_low=low,
        mdc95_high=high,
        takes=noise.takes,
        take_sd=math.sqrt(noise.take_variance),
        day_sd=math.sqrt(noise.day_variance),
        changing_people=noise.changing_people,
        comparisons=int(compared["p"].count()),
        beyond_noise=int(compared["beyond_noise"].sum()),
        from_pairs=noise.from_pairs,
    )


def _agreement_sample(repeated: pd.DataFrame) -> pd.DataFrame:
    """Each person's longest series, cut to the usual length so that frequent visitors count no more."""
    lengths = repeated.groupby(["person", "series"]).size()
    longest = repeated[repeated["series"].isin([series for _, series in lengths.groupby("person").idxmax()])]
    by_person = longest.groupby("person")
    place, sizes = by_person.cumcount(), by_person.size()
    follows_a_schedule = longest["visit"].nunique() <= sizes.max()
    return longest.assign(occasion=longest["visit"] if follows_a_schedule else place)[place < sizes.median()]
