"""Naming several columns at once: by name, by a glob, or as FIRST:LAST."""

import fnmatch
import itertools
from collections.abc import Collection

from phonate.cohort.table import Table, name_key


def exactly(table: Table, name: str) -> str | None:
    """The one header that `name` spells, if any. A wildcard or a colon counts only where a header has it too."""
    if name in table.columns:
        return name
    alike = [
        header
        for header in table.named([name_key(name)])
        if all(mark in header for mark in "*?:" if mark in name)
    ]
    return alike[0] if len(alike) == 1 else None


def matching(table: Table, pattern: str) -> list[str]:
    """The headers that a pattern stands for. Headers may hold colons and brackets themselves."""
    if header := exactly(table, pattern):
        return [header]
    headers = table.columns
    for colon in (place for place, letter in enumerate(pattern) if letter == ":"):
        first, last = exactly(table, pattern[:colon]), exactly(table, pattern[colon + 1 :])
        if first and last:
            start, stop = sorted((headers.index(first), headers.index(last)))
            return headers[start : stop + 1]
    glob = pattern.casefold().replace("[", "[[]")
    return [header for header in headers if fnmatch.fnmatchcase(header.casefold(), glob)]


def patterns_for(table: Table, wanted: Collection[str], avoided: Collection[str]) -> list[str]:
    """Names and ranges that take in all of `wanted` and none of `avoided`."""
    wanted, patterns = set(wanted), []
    relevant = wanted | set(avoided)
    for is_wanted, run in itertools.groupby(
        filter(relevant.__contains__, table.columns), wanted.__contains__
    ):
        first, *others = run
        if is_wanted:
            patterns.append(f"{first}:{others[-1]}" if others else first)
    return patterns
