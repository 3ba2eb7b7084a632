"""Counting what becomes of a table's rows."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass
class Tally:
    """Of the `rows` in the `sources`, each is either kept or dropped for one reason."""

    sources: tuple[str, ...]
    rows: int
    dropped: dict[str, int] = field(default_factory=dict)

    @property
    def kept(self) -> int:
        return self.rows - sum(self.dropped.values())

    def drop(self, rows: pd.DataFrame, mask: pd.Series, reason: str) -> pd.DataFrame:
        if not mask.any():
            return rows
        self.dropped[reason] = self.dropped.get(reason, 0) + int(mask.sum())
        return rows[~mask]
