"""Numbers such as 999 and −99, which many tables use for a missing value."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from phonate.cohort.table import Table, as_numbers, name_key
from phonate.core.arguments import argument
from phonate.core.calls import IncompleteCall
from phonate.core.wording import listed

USUAL_CODES = (
    999,
    9999,
    99999,
    999999,
    999.9,
    999.99,
    -99,
    -999,
    -9999,
    -99999,
    -99.9,
    -99.99,
    -999.9,
    -999.99,
)
# These are often real too, so they must lie far from the other values to be doubted.
_OCCASIONAL_CODES = (99, 99.9, 99.99, 777, 888, 997, 998, 7777, 8888, -1, -7, -8, -9, -77, -88, -98, -888)
_CODES = np.array([*USUAL_CODES, *_OCCASIONAL_CODES])
_NEIGHBOURS = 10
_NAMED_COLUMNS = 3


def declarations(table: Table, entries: Sequence[str], option: str) -> dict[str | None, set[str]]:
    """The values in entries such as "999" and "shimmer=999", by column. None stands for every column."""
    declared: dict[str | None, set[str]] = {None: set()}
    for entry in entries:
        name, _, value = entry.rpartition("=")
        if name_key(name):
            declared.setdefault(table.column(name.strip(), argument(option)), set()).add(value)
        else:
            declared[None].add(entry)
    return declared


class MissingCodes:
    """What the user declared to be missing or real, and the codes found that are neither."""

    def __init__(
        self, table: Table, missing: Sequence[str], real: Sequence[str], ids: Collection[str | None]
    ) -> None:
        """A value declared for every column spares the `ids`, since person 999 is somebody."""
        self._table = table
        self._real = declarations(table, real, "real")
        self._places: dict[float, dict[str, pd.Index]] = {}
        self._doubted: set[float] = set()
        absent = declarations(table, missing, "missing")
        for header in table.columns if missing else ():
            everywhere = set() if header in ids else absent[None] - self._real.get(header, set())
            table.declare_missing(header, everywhere | absent.get(header, set()))

    def check(self, column: str, lines: pd.Index, values: np.ndarray, *, also: Sequence[float] = ()) -> None:
        """Note the codes among a column's `values`. Those in `also` are doubted wherever they occur."""
        doubted = {*suspected_codes(values), *also}
        # Where 999 is plainly a code in one column, it is in doubt in the others too.
        found = np.unique(values[np.isin(values, [*USUAL_CODES, *doubted])]).tolist()
        for code in found:
            if code not in as_numbers(self._real[None] | self._real.get(column, set())):
                self._places.setdefault(code, {})[column] = lines[values == code]
                self._doubted |= {code} & doubted

    def require_settled(self) -> None:
        messages, options = [], []
        for code in sorted(self._doubted):
            places = self._places[code]
            (column, lines), *others = places.items()
            entries = (
                [f"{name}={code:g}" for name in places] if len(others) < _NAMED_COLUMNS else [f"{code:g}"]
            )
            options += [("missing", entry) for entry in entries]
            messages.append(
                f"{self._table.place(lines.min(), column)}{_elsewhere(places)}, which looks like a code for a "
                f"missing value. Pass {argument('missing', entries[0])} if it is, or "
                f"{argument('real', entries[0])} if it was measured."
            )
        if messages:
            raise IncompleteCall(*messages, add=options)


def suspected_codes(values: np.ndarray) -> list[float]:
    """The codes that lie apart from the other values, or are much commoner than their neighbours."""
    is_code = np.isin(values, _CODES)
    if not is_code.any():
        return []
    others, counts = np.unique(values[~is_code & np.isfinite(values)], return_counts=True)
    if not len(others):
        return []
    low, high = others[0], others[-1]
    suspected = []
    for code, count in zip(*np.unique(values[is_code], return_counts=True), strict=True):
        gap = max(low - code, code - high)
        if code in USUAL_CODES:
            nearest = np.abs(others - code).argsort()[:_NEIGHBOURS]
            stands_out = gap > (high - low) / 10 or count > 2 * counts[nearest].max() + 1
        else:
            stands_out = len(others) > 2 and (gap > (high - low) / 2 or code < 0 <= low)
        if stands_out:
            suspected.append(float(code))
    return suspected


def _elsewhere(places: Mapping[str, pd.Index]) -> str:
    cells = sum(map(len, places.values()))
    names = [repr(name) for name in places]
    columns = listed(names) if len(names) <= _NAMED_COLUMNS else f"{len(names):,} columns"
    return f" (one of {cells:,} such cells{f' in {columns}' * (len(names) > 1)})" * (cells > 1)
