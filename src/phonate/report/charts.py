"""Kinds of chart that several figures share. Call them inside `figure_style`."""

import itertools
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from phonate.evaluation.bootstrap import Estimate
from phonate.report.drawing import BLUE, INK, MUTED, Drawing, finished, panel
from phonate.report.numbers import number

_ROW_PT, _LINE_PT = 27, 10
_MOST_LINES = 3
_LINE_LETTERS = 58  # how many fit across a figure at the size of a row's label
_LEGEND_ROW_PT = 12


@dataclass(frozen=True)
class Row:
    """One line of a forest plot. `figure` is written at its right; by default, the estimate."""

    label: str
    estimate: Estimate | None
    colour: str = BLUE
    figure: str | None = None


def shortened(text: str, letters: int) -> str:
    """Without its middle, since long feature names differ at both ends.

    >>> shortened("F0semitoneFrom27.5Hz_sma3nz_amean", 16)
    'F0semito…z_amean'
    """
    text = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    return text if len(text) <= letters else f"{text[: letters // 2]}…{text[-((letters - 1) // 2) :]}"


def told_apart(names: Sequence[str], letters: int) -> list[str]:
    """Shortened, but never to the same text: what they all share goes first, and a number is the last resort.

    >>> told_apart(["University Hospital North, Neurology", "University Hospital South, Neurology"], 13)
    ['…North,…', '…South,…']
    """
    texts = [shortened(name, letters) for name in names]
    if len(set(texts)) < len(set(names)):
        words = [name.split() for name in names]
        start = _shared_words(words)
        end = _shared_words([some[start:][::-1] for some in words])
        rests = [" ".join(some[start : len(some) - end]) for some in words]
        texts = [shortened("…" * bool(start) + rest + "…" * bool(end), letters) for rest in rests]
    if len(set(texts)) < len(set(names)):
        texts = [shortened(f"{place} {name}", letters) for place, name in enumerate(names, 1)]
    return texts


def _shared_words(texts: Sequence[Sequence[str]]) -> int:
    """How many words all these start with."""
    return len(list(itertools.takewhile(lambda words: len(set(words)) == 1, zip(*texts, strict=False))))


def forest(
    rows: Sequence[Row],
    axis: str,
    *,
    ticks: Sequence[float] = (0, 0.25, 0.5, 0.75, 1),
    reference: float = 0.5,
) -> Drawing | None:
    """Estimates and intervals, each under its label so that the plot fits a phone. None if there are none."""
    shown = [(row, row.estimate) for row in rows if row.estimate and row.estimate.measured]
    if not shown:
        return None
    figures = [row.figure or "{} ({} to {})".format(*map(number, one.as_array())) for row, one in shown]
    letters = _LINE_LETTERS - max(map(len, figures)) - 2
    names = [
        textwrap.fill(name, letters, break_on_hyphens=False)
        for name in told_apart([row.label for row, _ in shown], _MOST_LINES * letters)
    ]
    heights = np.array([1 + name.count("\n") * _LINE_PT / _ROW_PT for name in names])  # in plain rows
    axes = panel(_ROW_PT * heights.sum() + 3, left_pt=8, right_pt=8, top_pt=2)
    axes.set(xlim=(ticks[0], ticks[-1]), ylim=(heights.sum() - 0.35, -0.5), xlabel=axis)
    axes.set_xticks(ticks, [number(tick, "g") for tick in ticks])
    axes.yaxis.set_visible(False)
    axes.spines["left"].set_visible(False)
    places = heights.cumsum() - 0.75
    values, lows, highs = np.array([estimate.as_array() for _, estimate in shown]).T
    colours = [row.colour for row, _ in shown]
    axes.hlines(places, ticks[0], ticks[-1], color="#eef1f5", linewidth=8)
    axes.vlines([reference] * len(shown), places - 0.2, places + 0.2, color=INK, linewidth=0.7)
    axes.hlines(places, lows, highs, colors=colours, linewidth=1.6)
    axes.scatter(values, places, s=26, c=colours, linewidths=0, clip_on=False, zorder=3)
    spoken = []
    for place, (row, _), name, figure in zip(places - 0.28, shown, names, figures, strict=True):
        axes.text(ticks[0], place, name, size=8.5, linespacing=1.1)
        axes.text(ticks[-1], place, figure, size=8, color=MUTED, ha="right")
        spoken.append(f"{row.label}: {figure}")
    return finished(axes, f"{axis}. {'; '.join(spoken)}.")


def keyed_panel(height_pt: float, series: int, *, bottom_pt: float = 34) -> Axes:
    """Axes with room above them for `key`, where no data can run into it."""
    return panel(height_pt, top_pt=10 + _LEGEND_ROW_PT * -(-series // 2), bottom_pt=bottom_pt)


def key(axes: Axes) -> None:
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(-0.04, 1),
        ncols=2,
        fontsize=8,
        borderaxespad=0.3,
        labelspacing=0.4,
        columnspacing=1.2,
        handletextpad=0.5,
    )


def percent_axes(axes: Axes, across: str, up: str) -> None:
    """From 0 to 100% both ways, with the diagonal."""
    ticks = np.linspace(0, 1, 5)
    names = [f"{tick:.0%}" for tick in ticks]
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel=across, ylabel=up)
    axes.set_xticks(ticks, names)
    axes.set_yticks(ticks, names)
    axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.5, zorder=1)
