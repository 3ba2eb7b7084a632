"""The style of every figure, and its way into a page as SVG."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, cast

import matplotlib as mpl
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG

from phonate.core.figure import Figure

INK, MUTED, RULE = "#1b2430", "#55606e", "#d5dae1"
# Okabe and Ito's colours stay apart for colour-blind readers; series also differ by dash or marker.
BLUE, VERMILION, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
WIDTH_PT = 260  # one column of a journal, and legible on a phone

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "phonate",
    "text.parse_math": False,  # users' text may hold dollar signs
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.5,
    "lines.markersize": 5,
    "legend.frameon": False,
}
_FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"


@dataclass(frozen=True)
class Drawing:
    """A finished figure. `description` is what a screen reader says in its place."""

    svg: str
    description: str
    figure: Figure = field(compare=False, repr=False)

    def stamped(self, text: str) -> "Drawing":
        """With a few words in its lower left corner, which stay with it when it is used elsewhere."""
        stamp = Markup('<text x="1" y="99%" style="font: italic 7px {}; fill: {}">{}</text>')
        svg = self.svg.replace("</svg>", f"{stamp.format(_FONTS, MUTED, text)}\n</svg>")
        return Drawing(svg, f"{self.description} ({text})", self.figure)

    def inline(self, name: str) -> Markup:
        """The <svg> element for a page, its ids prefixed with `name` so that figures do not share any."""

        def prefixed(tag: re.Match[str]) -> str:
            return re.sub(r'( id="|href="#|url\(#)', rf"\1{name}-", tag[0])

        body = re.sub(r"<[^>]+>", prefixed, self.svg[self.svg.index("<svg ") + len("<svg ") :])
        return Markup('<svg role="img" aria-label="{}" ').format(self.description) + Markup(body)


@contextmanager
def figure_style() -> Iterator[None]:
    """Draw inside this, so that a user's own Matplotlib settings neither reach a report nor change."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcParams.update({key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"})
        mpl.rcParams.update(_STYLE)
        # The reader's browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def panel(
    height_pt: float,
    *,
    width_pt: float = WIDTH_PT,
    left_pt: float = 48,
    right_pt: float = 14,
    top_pt: float = 8,
    bottom_pt: float = 34,
) -> Axes:
    """Axes `height_pt` tall on a figure of their own. Margins are fixed, since fitting them is slow."""
    total_pt = height_pt + top_pt + bottom_pt
    figure = Figure(figsize=(width_pt / 72, total_pt / 72), dpi=72)
    inner_pt = width_pt - left_pt - right_pt
    return figure.add_axes(
        (left_pt / width_pt, bottom_pt / total_pt, inner_pt / width_pt, height_pt / total_pt)
    )


def finished(axes: Axes, description: str) -> Drawing:
    """The figure that holds `axes`, as SVG that is the same for the same data."""
    buffer, figure = io.StringIO(), cast(Figure, axes.figure)
    FigureCanvasSVG(figure).print_svg(buffer, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = re.sub(r"'DejaVu Sans'[^;\"]*", _FONTS, buffer.getvalue())
    return Drawing(svg, description, figure)
