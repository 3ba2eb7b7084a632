"""A user's table: columns found by name however it is spelt, and read as text or as numbers on request."""

import contextlib
import difflib
import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from phonate.cohort import numerals
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.spreadsheet import FORMULA_STARTS

MISSING_WORDS = (
    "",
    "na",
    "n/a",
    "n.a.",
    "nan",
    "null",
    "<na>",
    "#n/a",
    "?",
    "-",
    "--",
    "–",
    "—",
    ".",
    "unknown",
    "missing",
)
_NOT_NUMBERS = (
    *MISSING_WORDS,
    "none",
    "inf",
    "-inf",
    "infinity",
    "-infinity",
    "--undefined--",
    "#div/0!",
    "#num!",
    "#value!",
)

_LISTED_COLUMNS = 12
_LISTED_LABELS = 6


def name_key(name: str) -> str:
    """A name less its letter case, spaces and punctuation: "Sample ID" and "sample_id" are one."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


class Table:
    """Columns under their headers. Each is indexed by line number, so that a message can point to a cell."""

    def __init__(
        self, name: str, headers: Sequence[str], columns: Sequence[pd.Series], decimal_hint: str | None = None
    ) -> None:
        if not columns or not len(columns[0]):
            raise UsageError(f"{name} has no rows. Give a table with one row per recording.")
        self.name = name
        self.sheet: str | None = None
        self.lines = columns[0].index
        self._missing: dict[str, set[str]] = {}
        self._decimal_hint = decimal_hint
        self._columns: dict[str, pd.Series] = {}
        self._repeated: set[str] = set()
        for position, (header, column) in enumerate(zip(headers, columns, strict=True), 1):
            label = " ".join(header.split()) or f"unnamed {position}"
            if label in self._columns:
                if self._columns[label].equals(column):
                    continue
                self._repeated.add(label)
                label = f"{label} (column {position})"
            self._columns[label] = column

    @property
    def columns(self) -> list[str]:
        return list(self._columns)

    def declare_missing(self, column: str, values: Collection[str]) -> None:
        """From now on, read these numbers or words in `column` as an empty cell."""
        self._missing[column] = set(map(value_key, values))

    def column(self, name: str, purpose: str) -> str:
        """The header that the user means by `name`, which they gave for `purpose`."""
        matches = [name] if name in self._columns else self.named([name_key(name)])
        if len(matches) == 1 and matches[0] not in self._repeated:
            return matches[0]
        if matches:
            raise UsageError(f"{self.name} has more than one column named {name!r} ({purpose}). Rename one.")
        raise UsageError(self.lacks(name, purpose) + ("" if self.closest(name) else f" {self.overview()}"))

    def lacks(self, name: str, purpose: str) -> str:
        close = self.closest(name)
        return f"{self.name} has no column {name!r} ({purpose})." + f" Did you mean {close!r}?" * bool(close)

    def closest(self, name: str) -> str | None:
        close = difflib.get_close_matches(name_key(name), self._keys.values(), n=1, cutoff=0.7)
        return self.named(close)[0] if close else None

    def overview(self, *also: str) -> str:
        """A sentence with the first columns and those in `also`, and the labels of any that has few."""
        shown = dict.fromkeys(
            [*self.columns[:_LISTED_COLUMNS], *(one for one in also if one in self._columns)]
        )
        parts = []
        for header in shown:
            labels = self.labels(header)
            few = 0 < len(labels) <= _LISTED_LABELS
            parts.append(repr(header[:40]) + f" ({', '.join(label[:30] for label in labels[:9])})" * few)
        more = len(self._columns) - len(shown)
        return f"The columns are {', '.join(parts)}{f' and {more:,} more' * bool(more)}."

    def labels(self, column: str, lines: pd.Index | None = None) -> list[str]:
        """A column's different values, as they are first spelt."""
        rows = self.lines if lines is None else lines
        values = self.values(column)[rows]
        return self.text(column)[rows][values != ""].groupby(values).first().tolist()

    def place(self, line: int, column: str) -> str:
        """How a message points to a cell."""
        return f"Line {line} of {self.name} has {self.text(column)[line][:40]!r} in the column {column!r}"

    def named(self, keys: Collection[str]) -> list[str]:
        """The headers whose `name_key` is one of `keys`."""
        return [header for header, key in self._keys.items() if key in keys]

    def text(self, column: str, *, normalise: bool = True) -> pd.Series:
        """The cells as typed, less outer spaces; "" where empty. A path must keep its very characters."""
        cells = self._columns[column]
        if pd.api.types.is_numeric_dtype(cells):
            return cells.astype(str).str.removesuffix(".0").where(cells.notna(), "").astype(object)
        text = pa.array(cells)
        if normalise:
            text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), r"\p{Cf}", "")
        cleaned = pc.utf8_trim_whitespace(text)
        unguarded = pc.replace_substring_regex(cleaned, f"^'([{re.escape(FORMULA_STARTS)}])", r"\1")
        return pd.Series(unguarded.to_pylist(), self.lines, dtype=object)

    def values(self, column: str) -> pd.Series:
        """The cells in a form to compare: see `value_key`."""
        text = self.text(column)
        missing = self._missing.get(column, ())
        keys = {cell: value_key(cell) for cell in text.unique()}
        return text.map({cell: "" if key in missing else key for cell, key in keys.items()})

    def numbers(self, column: str, lines: pd.Index | None = None, *, units: bool = False) -> np.ndarray:
        """Float64 values on `lines`, NaN where missing. A cell that is not a number is an error."""
        values, unread = self.parse_numbers(column, lines, units=units)
        if unread.any():
            line = (self.lines if lines is None else lines)[unread].min()
            unit = numerals.without_unit(numerals.tidied(self._columns[column]))[1] if units else ""
            raise UsageError(
                f"{self.place(line, column)}, which should hold numbers{f' in {unit!r}' * bool(unit)}. Correct "
                f"the cell, or pass {argument('missing', self.text(column)[line][:40])} or "
                f"{argument('ignore', column)}."
            )
        return values

    def parse_numbers(
        self, column: str, lines: pd.Index | None = None, *, units: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The values, and a mask of the cells that hold other text. With `units`, "24.6 dB" is a number."""
        values, unread = self._parse(column, units)
        missing = ~np.isfinite(values) | np.isin(values, as_numbers(self._missing.get(column, ())))
        values = np.where(missing, np.nan, values)
        rows = slice(None) if lines is None else self.lines.get_indexer(lines)
        return values[rows], unread[rows]

    def _parse(self, column: str, units: bool) -> tuple[np.ndarray, np.ndarray]:
        cells = self._columns[column]
        all_read = np.zeros(len(cells), bool)
        if pd.api.types.is_numeric_dtype(cells):
            return cells.to_numpy(np.float64, na_value=np.nan), all_read
        if self._decimal_hint is None:
            with contextlib.suppress(pa.ArrowInvalid):  # clean numbers, by far the commonest case
                return np.asarray(pc.cast(pa.array(cells), pa.float64())), all_read
        written = numerals.tidied(cells)
        written = pc.if_else(
            pc.is_in(written, pa.array([*_NOT_NUMBERS, *self._missing.get(column, ())])), "", written
        )
        text, unit = numerals.without_unit(written) if units else (written, "")
        values, read = numerals.parsed(text, self._decimal_mark(column, text))
        if unit == "%":  # beside 0.5%, a bare 0.5 may be half a percent or a half
            read = read & (np.asarray(pc.not_equal(text, written)) | (values == 0))
        return values, ~read & np.asarray(pc.not_equal(text, ""))

    def _decimal_mark(self, column: str, text: pa.Array) -> str:
        """The mark that this column shows to be decimal, or failing that the one that the table does."""
        shown = numerals.shown_mark(text)
        if shown:
            return shown
        doubtful = {mark: numerals.ambiguous(text, mark) for mark in ".,"}
        if not any(cells.any() for cells in doubtful.values()):
            return "."
        mark = self._table_mark
        doubt = doubtful[numerals.OTHER_MARK[self._decimal_hint or "."]]
        if mark is None and doubt.any():
            raise UsageError(
                f"{self.place(self.lines[doubt.argmax()], column)}, which could be thousands or decimals. "
                "Save the table as xlsx, or with plain decimal points."
            )
        return mark or self._decimal_hint or "."

    @cached_property
    def _table_mark(self) -> str | None:
        texts = (cells for cells in self._columns.values() if not pd.api.types.is_numeric_dtype(cells))
        bare = (numerals.without_unit(numerals.tidied(cells))[0] for cells in texts)
        return next(filter(None, map(numerals.shown_mark, bare)), None)

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {header: name_key(header) for header in self._columns}


def value_key(cell: str) -> str:
    """One spelling for a category: lower case, single spaces, 1 for 1.0, and "" for any word for missing."""
    key = re.sub(
        r"^([+-]?\d+)[.,]0+$", r"\1", " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    )
    return "" if key in MISSING_WORDS else key


def as_numbers(words: Collection[str]) -> np.ndarray:
    """Those of the user's words that are numbers."""
    if not words:
        return np.empty(0)
    values, read = numerals.parsed(numerals.tidied(pd.Series(list(words), dtype=object)), ".")
    return values[read]
