"""The tables, figures and summary of a rerun of Ozkanca et al."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from phonate.papers.ozkanca.records import Histogram, OzkancaResults, SeverityDescription, Spread, TopFeature
from phonate.papers.records import PublishedRow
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
from phonate.report.charts import key, keyed_panel, shortened
from phonate.report.drawing import BLUE, INK, VERMILION, Drawing, finished, panel
from phonate.report.feature_names import feature_in_words
from phonate.report.numbers import number

_SETS = {"avec2013-mrmr-": "AVEC 2013 with mRMR", "gemaps-": "GeMAPS"}
_SCORES = {
    "severity": "Severity",
    "severity_no_mood": "Severity less depressed mood",
    "severity_part2": "Part II of severity",
}
_F_SCORES = {"f_score_cases": "cases", "f_score_controls": "controls"}
_NAME_LETTERS = 30


def tables(results: OzkancaResults) -> dict[str, TextTable]:
    rows = {row.method: row for row in results.tables.methods}
    alone = {f"{name} alone": rows[score] for score, name in _SCORES.items() if score in rows}
    found = {}
    for prefix, title in _SETS.items():
        if own := {name.removeprefix(prefix): row for name, row in rows.items() if name.startswith(prefix)}:
            found[prefix.split("-")[0]] = accuracy_table(results, title, "Model", own | alone, baseline=True)
    if not found:
        found["alone"] = accuracy_table(results, "Severity alone", "Model", alone, baseline=True)
    if results.gains:
        found["gains"] = _gain_table(results)
    found |= {
        "f-scores": _f_score_table(results, rows),
        "thresholds": _threshold_table(results, rows),
        "distribution": _distribution_table(results),
        "correlation": _correlation_table(results.severity),
    }
    if results.top_features:
        found["features"] = _feature_table(results.top_features, results.protocols.leak_free.splits)
    return found | {
        "costs": cost_table(results, [name for name in rows if name not in _SCORES] or ["severity"])
    }


def summary(results: OzkancaResults) -> list[str]:
    alone = results.methods["severity"]
    paragraphs = [
        f"The paper’s best accuracy on mPower is 0.77, with voice and severity; severity alone gives 0.76. On this "
        f"cohort severity alone gives {value(alone.paper.figures['accuracy'])} by the paper’s protocol and "
        f"{ranged(alone.leak_free.figures['accuracy'])} leak-free, where always answering with the larger class gives "
        f"{number(results.protocols.leak_free.majority_rate)}."
    ]
    if moodless := results.methods.get("severity_no_mood"):
        paragraphs.append(
            "Severity counts a question on depressed mood, and so partly restates the label. Without that question "
            f"its leak-free AUC is {ranged(moodless.leak_free.figures['auc'])}, "
            f"against {value(alone.leak_free.figures['auc'])}."
        )
    if gains := [gain.leak_free["accuracy"] for gain in results.gains.values()]:
        least, most = (number(extreme(gain.value for gain in gains), "+.2f") for extreme in (min, max))
        shown = sum(gain.low > 0 for gain in gains)
        paragraphs.append(
            f"Adding the voice changes the leak-free accuracy by {least} to {most} over {len(gains)} models. The "
            f"interval lies above zero for {shown or 'none'} of them"
            + (
                ", with no allowance for trying several."
                if shown
                else ", so this cohort cannot show that the voice adds to it."
            )
        )
    return paragraphs


def drawings(results: OzkancaResults) -> dict[str, Drawing]:
    severity = results.severity
    axis = (
        "Severity"
        if severity.column.lower() == "severity"
        else f"Severity ({shortened(severity.column, _NAME_LETTERS)})"
    )
    return {
        "severity-by-class": _histogram(severity.histogram, axis),
        "severity-by-mood": _spread(severity.spread, axis),
    }


def _gain_table(results: OzkancaResults) -> TextTable:
    lines = [
        [
            name,
            ranged(gain.paper["accuracy"], "+.2f"),
            *(ranged(gain.leak_free[metric], "+.2f") for metric in METRICS),
        ]
        for name, gain in results.gains.items()
    ]
    return TextTable(
        "What the voice adds to severity alone",
        "Method",
        {PAPERS_PROTOCOL: ["accuracy"], LEAK_FREE_PROTOCOL: list(METRICS.values())},
        lines,
        "Paired differences on the same people. The paper’s best is 0.77 − 0.76 = +0.01, for the forest on AVEC 2013. "
        "An interval of no width means that the voice changed no answer.",
    )


def _f_score_table(results: OzkancaResults, rows: Mapping[str, PublishedRow]) -> TextTable:
    lines = [
        [
            _SCORES.get(name, name),
            *(number(row.published.get(score)) for score in _F_SCORES),
            *(value(results.methods[name].paper.figures[score]) for score in _F_SCORES),
            *(ranged(results.methods[name].leak_free.figures[score]) for score in _F_SCORES),
        ]
        for name, row in rows.items()
    ]
    columns = dict.fromkeys((PUBLISHED, PAPERS_PROTOCOL, LEAK_FREE_PROTOCOL), tuple(_F_SCORES.values()))
    return TextTable(
        "F-scores",
        "Method",
        columns,
        lines,
        "The paper’s text gives only the best of each kind, and they come from different models.",
    )


def _threshold_table(results: OzkancaResults, rows: Mapping[str, PublishedRow]) -> TextTable:
    lines = []
    for name, row in rows.items():
        paper, leak_free = (scored.fits for _, scored in results.methods[name])
        if "severity_threshold" in paper[0]:
            published = row.published.get("severity_threshold")
            lines.append(
                [
                    _SCORES.get(name, name),
                    f"above {published}" if published else number(None),
                    _rules(paper),
                    _rules(leak_free),
                ]
            )
    return TextTable(
        "Fitted severity thresholds",
        "Method",
        {"": [PUBLISHED, PAPERS_PROTOCOL, f"{LEAK_FREE_PROTOCOL}, fold by fold"]},
        lines,
        "A score alone flags people above its threshold. With +severity, the voice decides strictly between two values "
        "and that threshold elsewhere; “none” means that the voice was nowhere clearly better.",
    )


def _rules(fits: Sequence[Mapping[str, Any]]) -> str:
    if "severity_low" not in fits[0]:
        return "above " + "; ".join(number(fit["severity_threshold"], "g") for fit in fits)
    return "; ".join(_band(fit["severity_low"], fit["severity_high"]) for fit in fits)


def _band(low: float | None, high: float | None) -> str:
    """An open end is None."""
    if low is None:
        return "all" if high is None else f"under {number(high, 'g')}"
    if high is None:
        return f"over {number(low, 'g')}"
    return "none" if low == high else f"{number(low, 'g')} to {number(high, 'g')}"


def _distribution_table(results: OzkancaResults) -> TextTable:
    lines = [
        [
            row.group.capitalize(),
            *(
                number(count, ",")
                for count in (row.published, row.training, row.test, row.training + row.test)
            ),
        ]
        for row in results.distribution
    ]
    columns = {PUBLISHED: ["all"], "This cohort, in the paper’s split": ["training", "test", "all"]}
    return TextTable("The distribution of people", "Group", columns, lines)


def _correlation_table(severity: SeverityDescription) -> TextTable:
    published = severity.published
    lines = [
        [
            PUBLISHED,
            number(published["cases"]),
            number(published["controls"]),
            number(published["correlation"], "g"),
            number(None),
        ]
    ]
    lines += [
        [
            _SCORES[name],
            number(one.cases),
            number(one.controls),
            ranged(one.correlation),
            ranged(one.frequency_correlation),
        ]
        for name, one in severity.scores.items()
    ]
    columns = {"Mean": ["cases", "controls"], "Pearson’s r with": ["the label", "mood frequency"]}
    return TextTable(
        "Means and correlations",
        "Score",
        columns,
        lines,
        "The paper does not say which of the two correlations it gives.",
    )


def _feature_table(features: Sequence[TopFeature], folds: int) -> TextTable:
    return TextTable(
        "The first ten AVEC 2013 features that mRMR picks",
        "On the paper’s training set",
        {"": ["leak-free folds with it in their ten"]},
        [[feature_in_words(row.feature), f"{row.folds} of {folds}"] for row in features],
        "Published: mostly MFCC 1, 5 and 11, by their 99th percentile, linear prediction gain, root "
        "quadratic mean and “absolute mean”.",
    )


def _histogram(histogram: Histogram, axis: str) -> Drawing:
    axes = keyed_panel(130, 2)
    axes.stairs(histogram.controls, histogram.edges, color=BLUE, fill=True, alpha=0.45, label="Controls")
    axes.stairs(histogram.cases, histogram.edges, color=VERMILION, linewidth=1.5, label="Cases")
    axes.set(xlabel=axis, ylabel="People")
    axes.locator_params(axis="y", integer=True)
    key(axes)
    return finished(axes, "The numbers of cases and of controls at each severity.")


def _spread(groups: Sequence[Spread], axis: str) -> Drawing:
    axes = panel(144, left_pt=84)
    tenth, lower, median, upper, ninetieth = np.transpose([group.percentiles for group in groups])
    places = np.arange(len(groups))
    axes.hlines(places, tenth, ninetieth, color=BLUE, linewidth=1)
    axes.hlines(places, lower, upper, color=BLUE, linewidth=8)
    axes.scatter(median, places, s=20, c="white", edgecolors=INK, linewidths=0.8, zorder=3)
    axes.set_yticks(places, [f"{group.group} ({group.people:,})" for group in groups])
    axes.set(xlabel=axis, ylim=(len(groups) - 0.5, -0.5))
    spoken = "; ".join(f"{group.group} {middle:g}" for group, middle in zip(groups, median, strict=True))
    return finished(axes, f"Median severity: {spoken}.")
