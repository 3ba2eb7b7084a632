"""The command that repeats a run, as its results and its report give it."""

import shlex
from collections.abc import Mapping, Sequence

from phonate.cohort.cohort import Cohort


def command(verb: str, cohort: Cohort, settings: Mapping[str, object], methods: Sequence[str] = ()) -> str:
    """With placeholders for its paths."""
    options = [
        *[("--audio", "AUDIO")] * cohort.has_audio,
        *cohort.options,
        *(("--method", name) for name in methods),
    ]
    options += [
        (f"--{name.replace('_', '-')}", str(value)) for name, value in settings.items() if value is not None
    ]
    return f"phonate {verb} {shlex.join(word for option in options for word in option)} -o DIR"
