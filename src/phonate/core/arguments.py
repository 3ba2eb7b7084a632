"""Naming an argument in a message, so that each interface can word it its own way.

A message marks the place with `argument`. Python shows its name, the command line a flag, and the server a
field of the form. Errors and log records keep the marked text as their `template`.
"""

import re
from collections.abc import Callable

Style = Callable[[str, str | None], str]
"""Words an argument's name, with any value for it."""

# Unicode reserves these three for a program's internal use.
_START, _VALUE, _END = "\ufdd0", "\ufdd1", "\ufdd2"
_MARK = re.compile(f"{_START}(\\w+)(?:{_VALUE}([^{_END}]*))?{_END}")


def argument(name: str, value: str | None = None) -> str:
    """A mark for the Python argument `name`, to put in an error's or a log message.

    >>> worded(f"Check {argument('target')}, or pass {argument('ignore', 'dose')}.", in_python)
    "Check `target`, or pass `ignore='dose'`."
    """
    return f"{_START}{name}{'' if value is None else _VALUE + value}{_END}"


def worded(template: str, style: Style) -> str:
    return _MARK.sub(lambda mark: style(mark[1], mark[2]), template)


def in_python(name: str, value: str | None) -> str:
    return f"`{name}`" if value is None else f"`{name}={value!r}`"
