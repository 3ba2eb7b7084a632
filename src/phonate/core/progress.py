"""Progress bars and messages. They go to standard error, and bars show only on a terminal."""

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("phonate")


def track(items: Iterable[T], description: str, total: int) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track as with_bar

    return with_bar(items, description, total=total, console=Console(stderr=True), transient=True)
