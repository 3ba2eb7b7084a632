"""Finding the column names among a table's first rows."""

import re
from collections import Counter
from collections.abc import Sequence

from phonate.cohort.columns import is_usual_name, why_not_voice
from phonate.cohort.table import name_key

HEAD_ROWS = 50

_NUMBER = re.compile(r"[\d\s.,%+-]*\d[\d\s.,%+eE-]*")


def names_any(cells: Sequence[str], keys: set[str]) -> bool:
    return any(name_key(cell) in keys for cell in cells)


def find_header(rows: list[list[str]], keys: set[str]) -> tuple[list[str], range]:
    """The column names, and the rows that hold them. `keys` are names that the header is expected to have."""
    first = last = _fullest_named_row(rows, keys)
    names = rows[first]
    if first and _is_above(rows[first - 1], names, keys):
        first -= 1
        names = joined(rows[first], names, keys)
    while last + 1 < len(rows) and _is_below(rows[last + 1], names, keys):
        last += 1
        names = joined(names, rows[last], keys)
    return names, range(first, last + 1)


def joined(upper: Sequence[str], lower: Sequence[str], keys: set[str]) -> list[str]:
    """The lower names of a two-row header. One that would mislead by itself keeps its group's name in front."""
    pairs = _side_by_side(upper, lower)
    counts = Counter(name_key(name) for _, name in pairs if name)
    names, group = [], ""
    for above, name in pairs:
        group = above or group
        if not name or name == above:
            names.append(above)
            group = ""
            continue
        known = name_key(name) in keys or is_usual_name(name)
        needs_group = _NUMBER.fullmatch(name) or why_not_voice(group) in ("age", "severity")
        qualified = counts[name_key(name)] > 1 or (needs_group and not known)
        names.append(f"{group} {name}".strip() if qualified else name)
    return names


def _fullest_named_row(rows: list[list[str]], keys: set[str]) -> int:
    """The fullest row that names an expected column, or else a usual one, or else the first fuller than a title."""
    fill = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    named = [position for position, cells in enumerate(rows) if names_any(cells, keys)]
    if named:
        return max(named, key=fill.__getitem__)
    full = [position for position, count in enumerate(fill) if count > max(fill) / 2]
    return next((position for position in full[:2] if sum(map(is_usual_name, rows[position])) > 1), full[0])


def _is_above(row: list[str], names: list[str], keys: set[str]) -> bool:
    """Whether `row` names groups of columns, which a title or a line such as "Exported, 2024" does not."""
    pairs = [(above, name) for above, name in _side_by_side(row, names) if above]
    is_title = len(pairs) < 2 and bool(row[0].strip())
    return not is_title and all(
        not _NUMBER.fullmatch(above) and (name or is_usual_name(above) or why_not_voice(above) == "an id")
        for above, name in pairs
    )


def _is_below(row: list[str], names: list[str], keys: set[str]) -> bool:
    """Whether `row` holds the names within the groups of `names`, and not a person's values or the units."""
    pairs = _side_by_side(names, row)
    counts = Counter(above for above, _ in pairs)
    in_group = False
    for position, (above, name) in enumerate(pairs):
        if not name or name == above:
            continue
        continued = any(below and not beside for beside, below in pairs[position + 1 : position + 2])
        spans = (not above and position > 0) or counts[above] > 1 or continued
        if name_key(above) in keys and not is_usual_name(name):
            return False
        if _NUMBER.fullmatch(name) and not (spans and name.isdigit()):
            return False
        if why_not_voice(above) == "an id" and not is_usual_name(name):
            return False
        in_group |= bool(above) and (spans or is_usual_name(name))
    return in_group and any(above and name in ("", above) for above, name in pairs)


def _side_by_side(upper: Sequence[str], lower: Sequence[str]) -> list[tuple[str, str]]:
    width = max(len(upper), len(lower))
    upper, lower = ([cell.strip() for cell in row] + [""] * (width - len(row)) for row in (upper, lower))
    return list(zip(upper, lower, strict=True))
