"""The command that repeats a run, as its results and its report give it. Only here do arguments become flags."""

import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from phonate.cohort.cohort import Cohort

_IRREGULAR = {"output": "-o", "methods": "--method", "window_days": "--window"}


def flag(argument: str) -> str:
    """
    >>> flag("per_person"), flag("output")
    ('--per-person', '-o')
    """
    return _IRREGULAR.get(argument, f"--{argument.replace('_', '-')}")


def command(verb: str, cohort: "Cohort", settings: Mapping[str, object], methods: Sequence[str] = ()) -> str:
    """With placeholders for its paths."""
    options = [
        *[("audio", "AUDIO")] * cohort.has_audio,
        *cohort.options,
        *(("methods", name) for name in methods),
        *(
            (name, str(value))
            for name, given in settings.items()
            for value in (given if isinstance(given, list) else [given])
            if value is not None
        ),
        ("output", "DIR"),
    ]
    return f"phonate {verb} {shlex.join(word for name, value in options for word in (flag(name), value))}"
