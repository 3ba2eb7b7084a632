"""What every result offers in a notebook: itself as HTML, its tables as data frames, its figures as Matplotlib's."""

from __future__ import annotations  # so that measuring and screening load neither library

from abc import ABC, abstractmethod
from html import escape
from typing import TYPE_CHECKING

from phonate.core.errors import UsageError
from phonate.core.wording import listed

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Shown(ABC):
    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by name, the main one first."""

    @abstractmethod
    def figures(self) -> dict[str, Figure]:
        """Every figure by name, the main one first. Each call draws them anew."""

    def to_frame(self) -> pd.DataFrame:
        """The main table."""
        return next(iter(self.tables().values()))

    def plot(self, name: str | None = None) -> Figure:
        """One of `figures`; by default, the main one."""
        figures = self.figures()
        chosen = name or next(iter(figures), None)
        if chosen not in figures:
            others = f" Choose from {listed(list(figures))}." if figures else ""
            raise UsageError(f"There is no figure{f' {name!r}' if name else ''} of this.{others}")
        return figures[chosen]


def as_html(title: str, *parts: str | pd.DataFrame) -> str:
    """Paragraphs and tables under a title, with all text escaped."""
    body = [
        f"<p>{escape(part)}</p>" if isinstance(part, str) else part.to_html(na_rep="–", float_format=_number)
        for part in parts
        if len(part)
    ]
    return f"<div><p><b>{escape(title)}</b></p>{''.join(body)}</div>"


def _number(value: float) -> str:
    return format(value, ",.0f" if abs(value) >= 1000 else ".4g")
