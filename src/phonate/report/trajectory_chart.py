"""Where one measure's visits lie in a small chart. A template draws it, since a cohort needs thousands."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from phonate.report.charts import shortened
from phonate.report.numbers import significant

_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 248, 8, 88
_BAND_OVERHANG = 6
_LABEL_LETTERS = 18


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    kind: str
    """One of baseline, unjudged, within, beyond and stands-out."""
    text: str


@dataclass(frozen=True)
class TrajectoryChart:
    lines: list[list[Point]]
    """One for each phone or room, from its baseline on."""
    bands: list[str]
    """Each as the corners of a polygon."""
    ticks: list[tuple[float, str]]
    first_label: str
    last_label: str
    latest: Any


def trajectory_chart(visits: Sequence[Any], *, is_log: bool) -> TrajectoryChart:
    """From one person's rows of changes.csv for one measure, in order."""
    dated = all(math.isfinite(one.days) for one in visits) and len({one.days for one in visits}) == len(
        visits
    )
    places = [one.days if dated else one.order for one in visits]
    across = _axis(places, _LEFT + _BAND_OVERHANG, _RIGHT, float)
    values = [value for one in visits for value in (one.value, one.low, one.high) if math.isfinite(value)]
    up = _axis(values, _BOTTOM, _TOP, math.log if is_log else float)
    series: dict[str, list[tuple[float, Any]]] = {}
    for place, visit in zip(places, visits, strict=True):
        series.setdefault(visit.baseline, []).append((across(place), visit))
    return TrajectoryChart(
        lines=[
            [Point(x, up(one.value), _kind(one), _text(one)) for x, one in own] for own in series.values()
        ],
        bands=[band for own in series.values() if (band := _band(own, up))],
        ticks=[(up(value), significant(value)) for value in {min(values), max(values)}],
        first_label=shortened(visits[0].visit, _LABEL_LETTERS),
        last_label=shortened(visits[-1].visit, _LABEL_LETTERS) if visits[1:] else "",
        latest=visits[-1],
    )


def _axis(
    values: Sequence[float], start: float, stop: float, scale: Callable[[float], float]
) -> Callable[[float], float]:
    low, span = scale(min(values)), scale(max(values)) - scale(min(values))
    return lambda value: round(start + (stop - start) * ((scale(value) - low) / span if span else 0.5), 1)


def _band(series: Sequence[tuple[float, Any]], up: Callable[[float], float]) -> str:
    """It is wider at a visit with fewer takes."""
    judged = [(x, one) for x, one in series if math.isfinite(one.low)]
    if not judged:
        return ""
    ends = [
        (series[0][0] - _BAND_OVERHANG, judged[0][1]),
        *judged,
        (judged[-1][0] + _BAND_OVERHANG, judged[-1][1]),
    ]
    corners = itertools.chain(((x, one.high) for x, one in ends), ((x, one.low) for x, one in reversed(ends)))
    return " ".join(f"{x:.1f},{up(value)}" for x, value in corners)


def _kind(visit: Any) -> str:
    if math.isnan(visit.low):
        return "baseline" if math.isnan(visit.change) else "unjudged"
    return "stands-out" if visit.stands_out else "beyond" if visit.beyond_noise else "within"


def _text(visit: Any) -> str:
    return f"{visit.visit}: {significant(visit.value)}"
