"""Figures of how well the first method does. Each is None where the cohort cannot give it."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, NullLocator

from phonate.evaluation.binary.curves import CalibrationPoint, NetBenefit
from phonate.evaluation.binary.metrics import Metrics, predictive_values
from phonate.evaluation.bootstrap import Estimate
from phonate.evaluation.features import LeadingFeature
from phonate.evaluation.results import Results
from phonate.report import labels
from phonate.report.charts import Row, forest, key, keyed_panel, percent_axes, shortened
from phonate.report.drawing import BLUE, GREEN, INK, MUTED, PURPLE, VERMILION, Drawing, finished, panel
from phonate.report.feature_names import feature_in_words
from phonate.report.numbers import number, percent

_BASELINE_STYLES = (
    (VERMILION, "--"),
    (MUTED, ":"),
    (GREEN, "-."),
    (PURPLE, (0, (6, 2))),
    (INK, "--"),
    (VERMILION, ":"),
)
_PREVALENCE_TICKS = (0.001, 0.01, 0.1, 0.5)
_SCREENED = 1000


def accuracy_figures(results: Results, method: str) -> dict[str, Drawing | None]:
    details = results.details[method]
    if not results.methods[method]["auc"].measured:
        return {}
    return {
        "auc": _aucs(results),
        "roc": _roc(results, method),
        "predictive-value": _predictive_value(results.methods[method], results.prevalence.value),
        "calibration": _calibration(details.calibration),
        "decision": _decision(details.decision, results.prevalence.value),
        "features": None if method == "severity" else feature_figure(details.leading_features),
    }


def _aucs(results: Results) -> Drawing | None:
    rows = [Row(name, figures["auc"]) for name, figures in results.methods.items()]
    if results.kind == "validation":
        rows.append(Row("The same, in its own study", results.model.validated["auc"], MUTED))
    rows += [
        Row(f"{labels.baseline(name, results)} alone", figures["auc"], VERMILION)
        for name, figures in results.baselines.items()
    ]
    return forest(rows, "AUC (0.5 is chance)")


def _roc(results: Results, method: str) -> Drawing:
    curves: list[tuple[Any, ...]] = [(shortened(method, 22), results.details[method].roc, BLUE, "-", 2.0)]
    for (name, baseline), style in zip(results.baseline_details.items(), cycle(_BASELINE_STYLES)):
        curves.append((labels.baseline(name, results), baseline.roc, *style, 1.2))
    axes = keyed_panel(175, len(curves))
    percent_axes(axes, "Controls flagged (1 − specificity)", "Cases flagged (sensitivity)")
    for label, curve, colour, dashes, width in curves:
        across, up = [0, *curve.false_positive_rate], [0, *curve.sensitivity]
        axes.plot(across, up, color=colour, linestyle=dashes, linewidth=width, label=label, clip_on=False)
    figures = results.methods[method]
    threshold = 1 - figures["specificity"].value, figures["sensitivity"].value
    axes.plot(*threshold, "o", color=INK, markeredgecolor="white", markersize=7, clip_on=False)
    key(axes)
    return finished(
        axes, f"ROC curves of {method} and the baselines. Its AUC is {number(figures['auc'].value)}."
    )


def _predictive_value(figures: Metrics, prevalence: float) -> Drawing | None:
    stated = predictive_values(figures, prevalence).positive
    if not stated.measured:
        return None
    grid = np.geomspace(min(prevalence, _PREVALENCE_TICKS[0]), max(prevalence, _PREVALENCE_TICKS[-1]), 40)
    points = [predictive_values(figures, share).positive for share in grid]
    value, low, high = np.array([point.as_array() for point in points]).T
    axes = keyed_panel(150, 2)
    axes.set_xscale("log")
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xticks(_PREVALENCE_TICKS, [percent(tick) for tick in _PREVALENCE_TICKS])
    axes.set_yticks(np.linspace(0, 1, 5), [percent(tick) for tick in np.linspace(0, 1, 5)])
    axes.set(xlim=(grid[0], grid[-1]), ylim=(0, 1), xlabel="Prevalence", ylabel="Flags that are right")
    axes.fill_between(grid, low, high, color=BLUE, alpha=0.15, linewidth=0)
    axes.plot(grid, value, color=BLUE, linewidth=2, label="Model", clip_on=False)
    axes.plot(grid, grid, color=VERMILION, linestyle="--", linewidth=1.2, label="Flag at random")
    axes.plot(prevalence, stated.value, "o", color=INK, markeredgecolor="white", markersize=7, clip_on=False)
    key(axes)
    return finished(
        axes, f"Positive predictive value by prevalence: {percent(stated.value)} at {percent(prevalence)}."
    )


def _calibration(bins: list[CalibrationPoint]) -> Drawing:
    points = [(one.score, *one.observed.as_array()) for one in bins if one.observed.measured]
    score, observed, low, high = np.array(points).reshape(-1, 4).T
    axes = panel(150)
    percent_axes(axes, "Mean score", "Share who are cases")
    axes.vlines(score, low, high, color=BLUE, linewidth=1)
    axes.plot(score, observed, "o-", color=BLUE, clip_on=False)
    spoken = "; ".join(
        f"{percent(y)} at a score of {percent(x)}" for x, y in zip(score, observed, strict=True)
    )
    return finished(axes, f"Calibration. Share who are cases: {spoken}.")


def _decision(points: list[NetBenefit], prevalence: float) -> Drawing:
    risk = np.array([100 * point.risk for point in points])
    value, low, high, everyone = (
        _SCREENED * np.array([(*point.model.as_array(), point.refer_all) for point in points], float).T
    )
    best = _SCREENED * prevalence
    axes = keyed_panel(150, 2)
    axes.set(xlim=(0, risk[-1]), ylim=(-0.25 * best, 1.05 * best))
    axes.set(xlabel="Risk worth a referral (%)", ylabel=f"Net benefit per {_SCREENED:,}")
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.fill_between(risk, low, high, color=BLUE, alpha=0.15, linewidth=0)
    axes.plot(risk, value, color=BLUE, linewidth=2, label="Refer by score")
    axes.plot(risk, everyone, color=VERMILION, linestyle="--", linewidth=1.2, label="Refer everyone")
    axes.plot([0, risk[-1]], [0, 0], color=INK, linestyle=":", linewidth=1)
    key(axes)
    better = int((low > np.maximum(everyone, 0)).sum())
    return finished(
        axes,
        f"Decision curve. The score’s interval lies above both referring everyone and referring nobody at {better} "
        f"of {len(risk)} risks.",
    )


def feature_figure(leaders: list[LeadingFeature]) -> Drawing | None:
    rows = [
        Row(
            feature_in_words(one.name),
            Estimate(value=one.correlation, low=one.lowest, high=one.highest),
            figure=number(one.correlation, "+.2f"),
        )
        for one in leaders
    ]
    return forest(rows, "Correlation with the score", ticks=(-1, -0.5, 0, 0.5, 1), reference=0)
