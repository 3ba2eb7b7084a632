"""Progress bars and messages. They go to standard error, and bars show only on a terminal."""

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

from phonate.core.arguments import in_python, worded

T = TypeVar("T")

log = logging.getLogger("phonate")


def _word_arguments(record: logging.LogRecord) -> bool:
    """Like an error, a record reads as Python would have it, and keeps its `template` for other interfaces."""
    template = record.__dict__["template"] = record.getMessage()
    record.msg, record.args = worded(template, in_python), ()
    return True


log.addFilter(_word_arguments)


def track(items: Iterable[T], description: str, total: int) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track as with_bar

    return with_bar(items, description, total=total, console=Console(stderr=True), transient=True)
