"""Single numbers as a report writes them. What could not be measured is a dash."""

import math

from phonate.core.wording import with_interval
from phonate.evaluation.bootstrap import Estimate

_MISSING = "–"


def interval(estimate: Estimate | None, form: str = ".2f") -> str:
    """An estimate with its interval, for a sentence."""
    return with_interval(estimate.to_json() if estimate else None, form)


def number(value: float | None, form: str = ".2f") -> str:
    """
    >>> number(-0.031), number(-0.001), number(-0.001, "+.2f"), number(None)
    ('−0.03', '0.00', '−0.00', '–')
    """
    if value is None or math.isnan(value):
        return _MISSING
    text = format(value, form)
    # A signed form keeps the sign of a rounded zero: it says whether an interval reaches zero.
    return (text if "+" in form or text.strip("-0.") else text.lstrip("-")).replace("-", "−")


def significant(value: float | None, digits: int = 3) -> str:
    """For a measure of any size.

    >>> [significant(value) for value in (1234.5, 21.64, -0.5, 0.0000338, 0)]
    ['1,234', '21.6', '−0.500', '3.38e−05', '0']
    """
    if value is None or not math.isfinite(value):
        return _MISSING
    power = math.floor(math.log10(abs(value))) if value else digits
    return number(value, f",.{max(0, digits - 1 - power)}f" if -5 < power < 7 else f".{digits - 1}e")


def percent(share: float | None) -> str:
    """A percentage with the digits that keep a rare event from reading as 0% or a common one as 100%.

    >>> [percent(share) for share in (0, 0.00004, 0.003, 0.0123, 0.05, 0.756, 0.9987, 0.99999, 1)]
    ['0%', '<0.01%', '0.3%', '1.2%', '5%', '76%', '99.9%', '>99.9%', '100%']
    """
    if share is None or math.isnan(share):
        return _MISSING
    if 0 < share < 0.0001:
        return "<0.01%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    # Rounding comes before scaling, or 0.805 would be 80% here and 0.81 in the terminal.
    rounded = float(f"{share:.{3 if share > 0.99 else 2}g}")
    return f"{100 * rounded:g}%"


def p_value(p: float | None) -> str:
    """
    >>> p_value(0.0004), p_value(0.0486), p_value(0.31)
    ('p < 0.001', 'p = 0.049', 'p = 0.31')
    """
    if p is None or math.isnan(p):
        return _MISSING
    return "p < 0.001" if p < 0.001 else f"p = {p:.{3 if p < 0.1 else 2}f}"


def counted(count: int, one: str, many: str | None = None) -> str:
    """
    >>> counted(1, "person", "people"), counted(1200, "recording")
    ('1 person', '1,200 recordings')
    """
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def in_unit(label: str, unit: str) -> str:
    """
    >>> in_unit("Pitch", "Hz"), in_unit("Shimmer (dB)", "dB")
    ('Pitch, Hz', 'Shimmer (dB)')
    """
    return f"{label}, {unit}" if unit and f"({unit})" not in label else label
