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
    """The methods that a `Cohort`, a `Study` and a `Measurement` share.

    Each also shows a summary when it ends a notebook's cell.

    Examples
    --------
    >>> study.to_frame().columns.tolist()
    ['method', 'is_baseline', 'metric', 'value', 'low', 'high']
    """

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """Give every table.

        Returns
        -------
        dict
            Data frames by name, the main one first.

        Examples
        --------
        >>> list(cohort.tables())
        ['rows', 'summary', 'excluded']
        """

    @abstractmethod
    def figures(self) -> dict[str, Figure]:
        """Draw every figure anew.

        Returns
        -------
        dict
            Matplotlib figures by name, the main one first. They are not pyplot's, so they need no display or closing.

        Examples
        --------
        >>> list(phonate.measure("aaah.wav").figures())
        ['voice']
        """

    def to_frame(self) -> pd.DataFrame:
        """Give the main table.

        Returns
        -------
        pandas.DataFrame
            The first of `tables`.

        Examples
        --------
        >>> len(cohort.to_frame())
        24
        """
        return next(iter(self.tables().values()))

    def plot(self, name: str | None = None) -> Figure:
        """Draw one figure.

        Parameters
        ----------
        name : str
            Its name among `figures`; by default, the main one.

        Returns
        -------
        matplotlib.figure.Figure
            Change it through its `axes`, and write it with `savefig`.

        Examples
        --------
        >>> study.plot("roc").savefig("roc.pdf")
        """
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
