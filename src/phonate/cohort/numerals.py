"""Numbers as people write them: with decimal commas, thousands marks and units."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

OTHER_MARK = {".": ",", ",": "."}

_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$"
# With one mark before exactly three digits, 1,234 may be a thousand or one and a bit.
_AMBIGUOUS = r"^[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"
_DECIMAL = r"^[+-]?(\d*|\d{{1,3}}([{other} ']\d{{3}})+)[{mark}]\d+(e[+-]?\d+)?$"
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}([{other} ']\d{{3}})+([{mark}]\d+)?$"

_SYMBOLS = r"%|‰|k?hz|db|[mμ]?s"
# These must follow a space, so that "1st" stays text. Any other word may be a dose's or a date's, and stays too.
_WORDS = (
    r"db ?\(?(?:a|c|fs|spl)\)?|m?secs?|(?:milli)?seconds|us|st|semitones?|cents?|oct|octaves?|barks?|mels?|sones?"
    r"|k?pa|cm ?h2o|ml|wpm|percent|points?|pts|\pL* ?/ ?(?:s|sec|min|oct|octave|k?hz)"
)
_WITH_UNIT = (
    rf"^(?P<number>[+-]?[.,]?\d(?:[\d.,' ]*\d)?(?:e[+-]?\d+)?)(?P<unit> *(?:{_SYMBOLS})| +(?:{_WORDS}))\.?$"
)


def tidied(cells: pd.Series) -> pa.Array:
    """Lower-case text with one kind of space, minus sign and apostrophe."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(pa.array(cells), "NFKC")))
    text = pc.replace_substring_regex(pc.utf8_ltrim(text, "'"), r"^[−–]([\d.,])", r"-\1")
    return pc.replace_substring(pc.replace_substring(text, "−", "-"), "’", "'")


def without_unit(text: pa.Array) -> tuple[pa.Array, str]:
    """The cells less the column's unit, and that unit. A cell in another unit keeps it, and so is no number."""
    parts = pc.extract_regex(text, _WITH_UNIT)
    if parts.null_count == len(parts):
        return text, ""
    units = pc.utf8_trim_whitespace(pc.struct_field(parts, "unit"))
    _, unit = max((one["counts"], one["values"]) for one in pc.value_counts(units.drop_null()).to_pylist())
    has_unit = pc.equal(units, unit).fill_null(False)
    return pc.if_else(has_unit, pc.struct_field(parts, "number"), text), unit


def shown_mark(text: pa.Array) -> str | None:
    """The decimal mark, if some cell can be read in one way only."""
    for mark, other in OTHER_MARK.items():
        decimal = pc.match_substring_regex(text, _DECIMAL.format(mark=mark, other=other))
        if (np.asarray(decimal) & ~ambiguous(text, mark)).any():
            return mark
    return None


def ambiguous(text: pa.Array, mark: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(text, _AMBIGUOUS.format(mark=mark)))


def parsed(text: pa.Array, mark: str) -> tuple[np.ndarray, np.ndarray]:
    """Float64 values with NaN for other text, and a mask of the cells that are numbers."""
    grouped = pc.match_substring_regex(text, _GROUPED.format(mark=mark, other=OTHER_MARK[mark]))
    text = pc.if_else(grouped, pc.replace_substring_regex(text, f"[{OTHER_MARK[mark]} ']", ""), text)
    text = pc.replace_substring(text, ",", ".")
    plain = pc.match_substring_regex(text, _PLAIN)
    return np.asarray(pc.cast(pc.if_else(plain, text, "nan"), pa.float64())), np.asarray(plain)
