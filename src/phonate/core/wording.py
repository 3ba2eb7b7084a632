"""Figures and lists as they are written in sentences."""

from collections.abc import Mapping, Sequence
from typing import Any


def with_interval(estimate: Mapping[str, Any] | None, form: str = ".2f") -> str:
    """
    >>> with_interval({"value": 0.02, "low": -0.031, "high": 0.06}, "+.2f")
    '+0.02 (−0.03 to +0.06)'
    """
    if estimate is None or estimate["value"] is None:
        return "not measurable"
    value, low, high = (format(estimate[part], form).replace("-", "−") for part in ("value", "low", "high"))
    return f"{value} ({low} to {high})"


def listed(names: Sequence[str]) -> str:
    """
    >>> listed(["age", "sex", "device"])
    'age, sex and device'
    """
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def first_few(names: Sequence[str], most: int) -> str:
    """
    >>> first_few(["jitter", "shimmer", "hnr", "cpp"], 2)
    'jitter, shimmer and 2 more'
    """
    return listed(names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most:,} more"])
