"""The audit in pictures, for the first method. Each is None where the cohort cannot give it."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from phonate.evaluation.binary.audit import AddedValue, Adjustment, CovariateTest
from phonate.evaluation.binary.bins import Bin
from phonate.evaluation.binary.hold_out import HoldOut
from phonate.evaluation.binary.permutations import PermutationTest
from phonate.evaluation.bootstrap import Estimate
from phonate.evaluation.results import Results
from phonate.report import labels
from phonate.report.charts import Row, forest, key, keyed_panel, told_apart
from phonate.report.drawing import BLUE, INK, MUTED, VERMILION, Drawing, finished
from phonate.report.numbers import counted, number

_HEIGHT_PT = 115
_MOST_PLOTTED_LEVELS = 24
_LEVEL_LETTERS = 44  # how many fit side by side under a chart


def pictured(results: Results) -> dict[str, CovariateTest]:
    """The covariates that get a picture, by name: age, and whatever tells cases from controls."""
    tested = {**results.audit.covariates, **results.audit.conditions}
    return {name: one for name, one in tested.items() if one.people and (one.confounds or name == "age")}


def audit_figures(results: Results, method: str) -> dict[str, Drawing | None]:
    details, audit = results.details[method], results.audit
    figures = {
        "adjusted-auc": _adjusted(results.methods[method]["auc"], details.adjusted),
        "added-value": _added_value(details.added_value),
    }
    if audit.hold_out:
        figures["hold-out"] = _hold_out(audit.hold_out, results.methods[method]["auc"])
    shown = pictured(results)
    for (name, tested), slug in zip(shown.items(), labels.covariate_slugs(shown).values(), strict=True):
        figures[f"people-by-{slug}"] = _people(name, tested.people or [])
        if name in details.adjusted:
            figures[f"score-by-{slug}"] = _scores(name, details.adjusted[name].scores)
    if identity := audit.identity:
        rows = [
            Row("Split by person", identity.auc_by_person),
            Row("Split by recording", identity.auc_by_recording, VERMILION),
        ]
        figures["identity"] = forest(rows, "AUC (0.5 is chance)")
    for name, test in audit.permutations or ():
        figures[f"permuted-{name}"] = test and _permuted(test)
    return figures


def _hold_out(held: HoldOut, pooled: Estimate) -> Drawing | None:
    rows = [Row(one.level, one.auc) for one in held.levels if one.auc]
    if not (rows or held.auc.measured):
        return None
    # The table beside the plot has every level.
    rows = rows if len(rows) <= _MOST_PLOTTED_LEVELS else []
    rows += [Row(f"Mean of {held.compared} held out", held.auc, VERMILION), Row("All mixed", pooled, MUTED)]
    return forest(rows, "AUC (0.5 is chance)")


def _adjusted(auc: Estimate, adjusted: Mapping[str, Adjustment]) -> Drawing | None:
    rows = [Row("Unadjusted", auc, MUTED)]
    for name, one in adjusted.items():
        rows += [
            Row(f"Adjusted for {labels.covariate(name)}", one.adjusted_auc),
            Row(f"Matched on {name}, {counted(one.matched_pairs, 'pair')}", one.matched_auc),
        ]
    return forest(rows, "AUC (0.5 is chance)") if adjusted else None


def _added_value(added: AddedValue | None) -> Drawing | None:
    if not (added and added.given):
        return None
    rows = [
        Row("Covariates alone", added.auc_without_voice, VERMILION),
        Row("Covariates and the score", added.auc_with_voice),
    ]
    return forest(rows, "AUC (0.5 is chance)")


def _binned_panel(name: str, bins: list[Bin], up: str) -> Axes:
    """Bin i is centred on i. Ranges are marked at their edges, and levels at their middles."""
    names = [one.bin for one in bins]
    crowded = isinstance(names[0], str) and len(names) > 4
    axes = keyed_panel(_HEIGHT_PT, 2, bottom_pt=88 if crowded else 34)
    if isinstance(names[0], str):
        texts = told_apart(list(map(str, names)), 13 if crowded else _LEVEL_LETTERS // len(names) - 2)
        axes.set_xticks(range(len(names)), texts, rotation=90 if crowded else 0)
    else:
        edges = [number(edge, "g") for edge in np.unique(names)]
        step = 1 if sum(map(len, edges)) < 32 else 2
        axes.set_xticks(np.arange(len(edges))[::step] - 0.5, edges[::step])
    axes.set(xlim=(-0.5, len(names) - 0.5), xlabel=labels.with_unit(name), ylabel=up)
    return axes


def _people(name: str, bins: list[Bin]) -> Drawing:
    axes = _binned_panel(name, bins, "People")
    places = np.arange(len(bins))
    axes.bar(places - 0.2, [one.cases for one in bins], 0.37, color=VERMILION, label="Cases")
    controls = [one.controls for one in bins]
    axes.bar(places + 0.2, controls, 0.35, color="#d9eaf4", edgecolor=BLUE, linewidth=0.9, label="Controls")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    key(axes)
    spoken = [f"{labels.bin_name(one.bin)}: {one.cases:.0f} and {one.controls:.0f}" for one in bins]
    return finished(axes, f"Cases and controls by {labels.covariate(name)}. {'; '.join(spoken)}.")


def _scores(name: str, bins: list[Bin]) -> Drawing | None:
    cases, controls = np.array([(one.cases, one.controls) for one in bins]).T
    if np.isnan(cases).all() and np.isnan(controls).all():
        return None
    axes = _binned_panel(name, bins, "Mean score")
    line = "" if isinstance(bins[0].bin, str) else "-"  # levels have no order to join them in
    axes.plot(cases, f"o{line}", color=VERMILION, label="Cases", clip_on=False)
    axes.plot(controls, f"s{line}", color=BLUE, markerfacecolor="white", label="Controls", clip_on=False)
    axes.set(ylim=(0, 1), yticks=(0, 0.5, 1))
    key(axes)
    spoken = [f"{labels.bin_name(one.bin)}: {number(one.cases)} and {number(one.controls)}" for one in bins]
    return finished(
        axes, f"Mean score of cases and controls by {labels.covariate(name)}. {'; '.join(spoken)}."
    )


def _permuted(test: PermutationTest) -> Drawing:
    axes = keyed_panel(_HEIGHT_PT, 2)
    counts, edges = np.histogram([auc for auc in test.null_aucs if not np.isnan(auc)], 25, (0, 1))
    axes.stairs(counts, edges, fill=True, color="#aab3bf", label="Shuffled labels")
    axes.axvline(test.observed_auc, color=BLUE, linewidth=2, label="True labels", clip_on=False)
    axes.axvline(0.5, color=INK, linewidth=0.7, linestyle=":")
    axes.set(xlim=(0, 1), xticks=np.linspace(0, 1, 5), xlabel="AUC (0.5 is chance)", ylabel="Shuffles")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    key(axes)
    return finished(
        axes,
        f"AUC with true labels: {number(test.observed_auc)}; median with shuffled ones: "
        f"{number(test.null_median)}.",
    )
