"""The report of `track`, which names nobody."""

import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from phonate.core.wording import listed
from phonate.evaluation.bootstrap import Estimate
from phonate.evaluation.change.results import Reliability, TrackResults
from phonate.evaluation.change.trajectories import ALPHA
from phonate.report import labels
from phonate.report.charts import Row, forest
from phonate.report.drawing import BLUE, MUTED, figure_style
from phonate.report.numbers import counted, interval, percent, significant
from phonate.report.page import write_page

GOOD_ICC = 0.75  # Koo & Li 2016
_FEW_PEOPLE = 30
_PLOTTED_MEASURES = 12


def size(results: TrackResults) -> str:
    counts = (
        counted(results.people, "person", "people"),
        counted(results.visits, "visit"),
        counted(results.recordings, "recording"),
    )
    return " · ".join(counts)


def icc(one: Reliability) -> str:
    return interval(_agreement(one))


def limit(one: Reliability, mdc: float | None = None) -> str:
    """The minimal detectable change, or another `mdc` on its scale, as a reader would apply it."""
    mdc = one.mdc95 if mdc is None else mdc
    if one.scale == "log" and mdc < math.log(sys.float_info.max):
        return f"×/÷ {math.exp(mdc):.{2 if mdc > 0.1 else 3}f}"
    return f"± {significant(mdc)} {one.unit if one.scale == 'linear' else one.scale}".strip()


def people_changed(results: TrackResults) -> str:
    return (
        f"{results.people_standing_out:,} of {counted(results.people_compared, 'person', 'people')} moved by more "
        f"than noise, allowing for all their measures and visits. Chance alone picks about 1 in {1 / ALPHA:.0f}."
    )


def cautions(results: TrackResults) -> Iterator[str]:
    measures = results.reliability.values()
    spacings = {one.spacing for one in measures}
    if "same-day" in spacings:
        yield (
            "The repeated visits were on the same day. Voices vary more between days, so these limits hold only "
            "within a day, and visits on other days were not judged."
        )
    if "undated" in spacings:
        yield (
            "The table does not date the visits. The limits hold between days only if the visits were on "
            "different days."
        )
    if (most := max(one.people for one in measures)) < _FEW_PEOPLE:
        yield f"The limits rest on only {most} people, so read their intervals."
    if any(one.from_pairs for one in measures):
        yield (
            "Most people have only two visits, which cannot show whether a change lasts. If many voices changed, "
            "but in both directions or by very different amounts, that is taken for noise: the limits are then "
            "too wide, and real changes are missed. More visits tell the two apart."
        )
    if any(one.changing_people > one.people / 2 for one in measures):
        yield (
            "In some measures most people have changed. Check that the way of recording stayed the same before you "
            "credit that to the voices."
        )
    if results.new_setups:
        yield (
            f"At {counted(results.new_setups, 'visit')} the phone or the room had changed. Each starts a new "
            "baseline, and is not counted as a change of voice."
        )
    if model := results.model:
        auc = model.validated.get("auc")
        found = listed([one.code for one in model.findings])
        yield (
            f"The model ({model.method}) was not validated for following change."
            + f" In its own study its AUC was {interval(auc)}." * bool(auc)
            + f" That study’s audit found: {found}." * bool(found)
        )
    if results.unscored:
        reasons = [f"{count:,} {reason}" for reason, count in results.unscored.items()]
        yield f"The model gave no score for some recordings ({listed(reasons)})."


def write_report(results: TrackResults, directory: Path) -> None:
    """Write report.html and its figure. `results` holds no id, so neither can they."""
    ranked = by_reliability(results)
    rows = [
        Row(one.label, _agreement(one), BLUE if one.icc >= GOOD_ICC else MUTED)
        for one in list(ranked.values())[:_PLOTTED_MEASURES]
    ]
    with figure_style():
        drawn = {"reliability": forest(rows, "ICC(2,1)", reference=GOOD_ICC)}
    measures = ranked.values()
    context = tracking_context(results) | {
        "ranked": ranked,
        "good": sum(one.icc >= GOOD_ICC for one in measures),
        "beyond": percent(
            sum(one.beyond_noise for one in measures) / sum(one.comparisons for one in measures)
        ),
        "has_takes": any(not math.isnan(one.take_sd) for one in measures),
    }
    write_page("track/report.html", context, drawn, directory)


def tracking_context(results: TrackResults) -> dict[str, Any]:
    return {
        "results": results,
        "simulated": results.simulated,
        "titles": {name: one.label for name, one in results.reliability.items()},
        "size": size(results),
        "people_changed": people_changed(results),
        "cautions": list(cautions(results)),
        "limit": limit,
        "labels": labels,
        "rules": {"alpha": ALPHA, "good_icc": GOOD_ICC},
    }


def by_reliability(results: TrackResults) -> dict[str, Reliability]:
    order = pd.Series({name: one.icc for name, one in results.reliability.items()})
    return {
        name: results.reliability[name] for name in order.sort_values(ascending=False, kind="stable").index
    }


def _agreement(one: Reliability) -> Estimate:
    return Estimate(value=one.icc, low=one.icc_low, high=one.icc_high)
