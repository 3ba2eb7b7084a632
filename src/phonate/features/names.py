"""Telling phonate's own features from other columns, by name."""

import functools
import re

from phonate.features.sets import FEATURE_SETS

FILE, PROBLEM = "file", "problem"
"""The two columns that every table of features has."""

_WINDOWED_NAME = re.compile(r"mfcc\d+_frame\d+|sample\d+|pixel_y\d+_x\d+")
_ENCODER_NAME = re.compile(r"(encoder:.+\.)?encoder_layer\d+_unit\d+_(mean|log_sd)")


def is_feature_name(header: str) -> bool:
    """Whether some set has a value of this name, with or without the set's name in front."""
    name = header.casefold()
    prefix, _, rest = name.partition(".")
    if prefix in FEATURE_SETS:
        name = rest
    return (
        bool(_WINDOWED_NAME.fullmatch(name) or _ENCODER_NAME.fullmatch(name))
        or _as_r_spells(name) in _fixed_names()
    )


@functools.cache
def _fixed_names() -> frozenset[str]:
    sets = [entry for entry in FEATURE_SETS.values() if not entry.windowed]
    return frozenset(_as_r_spells(name.casefold()) for entry in sets for name in entry.names)


def _as_r_spells(name: str) -> str:
    return re.sub(r"\W", ".", name)
