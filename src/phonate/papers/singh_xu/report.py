"""The tables, figures and summary of a rerun of Singh & Xu."""

from collections.abc import Mapping
from statistics import mean

import numpy as np

from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.bootstrap import Estimate
from phonate.papers.records import Scored
from phonate.papers.singh_xu.records import Leak, SelectionRow, SinghXuResults, Surface, Sweep
from phonate.papers.tables import (
    LEAK_FREE_PROTOCOL,
    METRICS,
    PAPERS_PROTOCOL,
    PUBLISHED,
    TextTable,
    accuracy_table,
    cost_table,
    ranged,
    value,
)
from phonate.report.drawing import INK, Drawing, finished, panel
from phonate.report.numbers import number

_SELECTORS = {"mfcc-svm": "None", "mfcc-tree-svm": "Trees", "mfcc-l1-svm": "L1", "mfcc-l2-svm": "L2"}
_STATED_COST, _STATED_GAMMAS = 15, (0.005, 0.05)
_PALEST, _DARK_FROM = 0.4, 0.78  # accuracies on the colour scale


def tables(results: SinghXuResults) -> dict[str, TextTable]:
    rows = results.tables
    methods = {row.method: row for row in rows.methods}
    not_run = " ".join(results.not_run.values())
    found = {
        "methods": accuracy_table(
            results, "Each method, in the paper’s order", "Method", methods, not_run, baseline=True
        )
    }
    if rows.frames:
        frames = {f"{row.frame_s} s, {row.stride_s} s": row for row in rows.frames}
        found["frames"] = accuracy_table(
            results, "Frame length and stride, for mfcc-l1-svm", "Frame, stride", frames
        )
    if rows.selection:
        selection = {
            _SELECTORS[row.base] + (f", C = {row.C:g}" if row.C else ""): row for row in rows.selection
        }
        found["selection"] = accuracy_table(
            results, "Selection before the RBF SVM on MFCCs", "Selection", selection
        )
        found["kept"] = _kept_table(results, selection)
    if results.leak:
        found["leak"] = _leak_table(results.leak, results.protocols.paper.majority_rate)
    return found | {"costs": cost_table(results, list(methods))}


def summary(results: SinghXuResults) -> list[str]:
    row = next(row for row in results.tables.methods if row.method in results.methods)
    paper, leak_free = (scored.figures for _, scored in results.methods[row.method])
    split = results.protocols.paper
    paragraphs = [
        f"The paper gives {row.method} an accuracy of {number(row.published['accuracy'])} on mPower. On this "
        f"cohort its protocol gives {value(paper['accuracy'])} on {split.tested:,} test recordings, "
        "where always answering with the larger class gives "
        f"{number(split.majority_rate)}. Leak-free, the accuracy is "
        f"{ranged(leak_free['accuracy'])}, the balanced accuracy {ranged(leak_free['balanced_accuracy'])} and the "
        f"AUC {ranged(leak_free['auc'])}. {_against_chance(leak_free)}"
    ]
    if split.tested_on_known_people:
        paragraphs.append(
            f"The paper’s protocol is leaky here: {split.tested_on_known_people:,} of its test recordings come "
            "from people who are also in its training set."
        )
    if (found := results.baselines.get("age-sex")) and _beats_chance(found.leak_free["auc"]):
        paragraphs.append(
            f"With no voice at all, {' and '.join(found.covariates)} alone reach an AUC of "
            f"{ranged(found.leak_free['auc'])}. Neither protocol allows for that; the audit of a study does."
        )
    if results.leak:
        shuffled = results.leak.shuffled
        paragraphs.append(
            f"On shuffled labels, which hold no signal, selecting features before the split gives an AUC of "
            f"{value(shuffled.all_rows['auc'])}, against {value(shuffled.training_rows['auc'])} without that "
            "leak. This shows what such a leak can do, not that the authors made it."
        )
    return paragraphs


def _beats_chance(estimate: Estimate) -> bool:
    return estimate.low > 0.5


def _against_chance(leak_free: Metrics) -> str:
    if not _beats_chance(leak_free["auc"]):
        return "So with people kept apart, the method is not shown to do better than chance, which is an AUC of 0.5."
    if not _beats_chance(leak_free["balanced_accuracy"]):
        return "So its scores rank people better than chance, but its answers are not shown to beat chance."
    return "So with people kept apart, the method does better than chance."


def drawings(results: SinghXuResults) -> dict[str, Drawing]:
    if not results.sweep:
        return {}
    return {
        "c-gamma-paper": _surface(results.sweep, results.sweep.paper, PAPERS_PROTOCOL),
        "c-gamma-leak-free": _surface(results.sweep, results.sweep.leak_free, LEAK_FREE_PROTOCOL),
    }


def _kept_table(results: SinghXuResults, rows: Mapping[str, SelectionRow]) -> TextTable:
    def kept(row: SelectionRow, scored: Scored) -> str:
        return number(mean(fit.get("features_kept", row.features) for fit in scored.fits), ",.0f")

    lines = [
        [
            name,
            number(row.published["features_kept"], ","),
            *(kept(row, scored) for _, scored in results.methods[row.method]),
        ]
        for name, row in rows.items()
    ]
    offered = next(iter(rows.values())).features
    note = f"Of 13,000 in the paper and {offered:,} here. The leak-free figure is the mean of the folds."
    return TextTable(
        "Features kept", "Selection", {"": [PUBLISHED, PAPERS_PROTOCOL, LEAK_FREE_PROTOCOL]}, lines, note
    )


def _leak_table(leak: Leak, majority_rate: float) -> TextTable:
    lines = [
        [
            f"{labels.capitalize()} labels",
            *(value(side[metric]) for _, side in sides for metric in METRICS),
        ]
        for labels, sides in leak
    ]
    guess = [number(figure) for figure in (majority_rate, 0.5, 0.5)]
    headings = list(METRICS.values())
    return TextTable(
        "A deliberate leak: L1 selection before the split",
        "mfcc-l1-svm",
        {"Selected on training rows": headings, "Leaky: selected on all rows": headings},
        [*lines, ["Always the larger class", *guess, *guess]],
        "In the paper’s split. The paper does not say which rows its selection saw.",
    )


def _surface(sweep: Sweep, surface: Surface, title: str) -> Drawing:
    """Accuracy by C and γ, with the balanced accuracy under it. The paper's two stated settings are boxed."""
    accuracy, balanced = np.array(surface.accuracy), np.array(surface.balanced_accuracy)
    axes = panel(150, left_pt=36, right_pt=4, top_pt=18)
    rows, columns = accuracy.shape
    axes.pcolormesh(
        range(columns), range(rows), accuracy, cmap="Blues", vmin=_PALEST, vmax=1, edgecolors="white"
    )
    for (row, column), figure in np.ndenumerate(accuracy):
        colour = "white" if figure > _DARK_FROM else INK
        axes.text(column, row + 0.02, number(figure), ha="center", color=colour, size=9)
        axes.text(column, row - 0.32, number(float(balanced[row, column])), ha="center", color=colour, size=7)
        if sweep.C[row] == _STATED_COST and sweep.gamma[column] in _STATED_GAMMAS:
            axes.fill(
                column + 0.48 * np.array([-1, 1, 1, -1]),
                row + 0.48 * np.array([-1, -1, 1, 1]),
                fill=False,
                color=INK,
                zorder=3,
            )
    axes.set_xticks(range(columns), [number(gamma, "g") for gamma in sweep.gamma])
    axes.set_yticks(range(rows), [number(cost, "g") for cost in sweep.C])
    axes.set(xlabel="γ", ylabel="C")
    axes.set_title(title, size=9, loc="left", weight="bold")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return finished(
        axes, f"{title}: accuracy by C and γ, from {number(accuracy.min())} to {number(accuracy.max())}."
    )
