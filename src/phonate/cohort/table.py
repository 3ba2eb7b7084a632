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

_PLAIN_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$"
# With one mark before exactly three digits, 1,234 may be a thousand or one and a bit.
_AMBIGUOUS = r"^[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"
_DECIMAL = r"^[+-]?(\d*|\d{{1,3}}([{other}]\d{{3}})+)[{mark}]\d+(e[+-]?\d+)?$"
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}([{other} ']\d{{3}})+([{mark}]\d+)?$"
_OTHER_MARK = {".": ",", ",": "."}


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
        self.lines = columns[0].index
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

    def column(self, name: str, option: str) -> str:
        """The header that the user means by `name`, which they gave for `option`."""
        matches = [name] if name in self._columns else self.named([name_key(name)])
        if len(matches) == 1 and matches[0] not in self._repeated:
            return matches[0]
        if matches:
            raise UsageError(f"{self.name} has more than one column named {name!r} ({option}). Rename one.")
        close = difflib.get_close_matches(name, self.columns, n=1)
        shown = ", ".join(header[:40] for header in self.columns[:12]) + (
            ", …" if len(self._columns) > 12 else ""
        )
        hint = f"Did you mean {close[0]!r}?" if close else f"Its columns are: {shown}."
        raise UsageError(f"{self.name} has no column {name!r} ({option}). {hint}")

    def named(self, keys: Collection[str]) -> list[str]:
        """The headers whose `name_key` is one of `keys`."""
        return [header for header, key in self._keys.items() if key in keys]

    def text(self, column: str, *, normalise: bool = True) -> pd.Series:
        """The cells as typed, less outer spaces; "" where empty. A path must keep its very characters."""
        cells = self._columns[column]
        if pd.api.types.is_numeric_dtype(cells):
            return cells.astype(str).str.removesuffix(".0").where(cells.notna(), "").astype(object)
        cleaned = pc.utf8_trim_whitespace(
            pc.utf8_normalize(pa.array(cells), "NFKC") if normalise else pa.array(cells)
        )
        unguarded = pc.replace_substring_regex(cleaned, f"^'([{re.escape(FORMULA_STARTS)}])", r"\1")
        return pd.Series(unguarded.to_pylist(), self.lines, dtype=object)

    def values(self, column: str) -> pd.Series:
        """The cells in a form to compare: see `value_key`."""
        text = self.text(column)
        return text.map({cell: value_key(cell) for cell in text.unique()})

    def numbers(self, column: str, lines: pd.Index | None = None) -> np.ndarray:
        """Float64 values on `lines`, NaN where missing. A cell that is not a number is an error."""
        values, unread = self.parse_numbers(column, lines)
        if unread.any():
            line = (self.lines if lines is None else lines)[unread.argmax()]
            raise UsageError(
                f"Line {line} of {self.name} has {self.text(column)[line][:40]!r} in the column {column!r}, "
                f"which should hold numbers. Correct or empty the cell, or pass --ignore {column!r}."
            )
        return values

    def parse_numbers(self, column: str, lines: pd.Index | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The values, and a mask of the cells that hold text other than a number."""
        cells = self._columns[column]
        values, unread = self._parse(column, cells)
        values = np.where(np.isfinite(values), values, np.nan)
        rows = slice(None) if lines is None else self.lines.get_indexer(lines)
        return values[rows], unread[rows]

    def _parse(self, column: str, cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        all_read = np.zeros(len(cells), bool)
        if pd.api.types.is_numeric_dtype(cells):
            return cells.to_numpy(np.float64, na_value=np.nan), all_read
        if self._decimal_hint is None:
            with contextlib.suppress(pa.ArrowInvalid):  # clean numbers, by far the commonest case
                return np.asarray(pc.cast(pa.array(cells), pa.float64())), all_read
        text = _number_text(cells)
        mark = self._decimal_mark(column, text)
        grouped = pc.match_substring_regex(text, _GROUPED.format(mark=mark, other=_OTHER_MARK[mark]))
        text = pc.if_else(grouped, pc.replace_substring_regex(text, f"[{_OTHER_MARK[mark]} ']", ""), text)
        text = pc.replace_substring(text, ",", ".")
        plain = pc.match_substring_regex(text, _PLAIN_NUMBER)
        missing = pc.is_in(text, pa.array(_NOT_NUMBERS))
        values = pc.cast(pc.if_else(plain, text, "nan"), pa.float64())
        return np.asarray(values), ~np.asarray(pc.or_(plain, missing))

    def _decimal_mark(self, column: str, text: pa.Array) -> str:
        """The mark that this column shows to be decimal, or failing that the one that the table does."""
        shown = _shown_mark(text)
        if shown:
            return shown
        doubtful = {mark: pc.match_substring_regex(text, _AMBIGUOUS.format(mark=mark)) for mark in ".,"}
        if not any(pc.any(cells).as_py() for cells in doubtful.values()):
            return "."
        mark = self._table_mark
        doubt = np.asarray(doubtful[_OTHER_MARK[self._decimal_hint or "."]])
        if mark is None and doubt.any():
            raise UsageError(
                f"Line {self.lines[doubt.argmax()]} of {self.name} has {text[int(doubt.argmax())]} in the column "
                f"{column!r}, which could be thousands or decimals. Save the table as xlsx, or with plain "
                "decimal points."
            )
        return mark or self._decimal_hint or "."

    @cached_property
    def _table_mark(self) -> str | None:
        texts = (cells for cells in self._columns.values() if not pd.api.types.is_numeric_dtype(cells))
        return next(filter(None, (_shown_mark(_number_text(cells)) for cells in texts)), None)

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {header: name_key(header) for header in self._columns}


def value_key(cell: str) -> str:
    """One spelling for a category: lower case, single spaces, 1 for 1.0, and "" for any word for missing."""
    key = re.sub(
        r"^([+-]?\d+)[.,]0+$", r"\1", " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    )
    return "" if key in MISSING_WORDS else key


def _number_text(cells: pd.Series) -> pa.Array:
    text = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(pa.array(cells), "NFKC")))
    return pc.replace_substring(pc.replace_substring(pc.utf8_ltrim(text, "'"), "−", "-"), "’", "'")


def _shown_mark(text: pa.Array) -> str | None:
    for mark, other in _OTHER_MARK.items():
        decimal = pc.match_substring_regex(text, _DECIMAL.format(mark=mark, other=other))
        if pc.any(pc.and_not(decimal, pc.match_substring_regex(text, _AMBIGUOUS.format(mark=mark)))).as_py():
            return mark
    return None
