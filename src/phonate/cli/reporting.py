"""Messages and errors, as the command line shows them."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from phonate.cli.printing import printable
from phonate.cli.wording import as_option, as_typed, corrected
from phonate.core.arguments import worded
from phonate.core.calls import PLACEHOLDERS, IncompleteCall
from phonate.core.errors import PhonateError
from phonate.core.progress import log
from phonate.core.wording import listed

UNUSABLE = 2


@contextmanager
def reporting(arguments: list[str]) -> Iterator[None]:
    """Log to standard error, and end with a message and status 2 if the input is unusable."""
    log.handlers[:] = [_Messages()]
    log.setLevel(logging.INFO)
    try:
        yield
    except PhonateError as error:
        log.error(f"Error: {error.template}")
        if isinstance(error, IncompleteCall) and error.add:
            _suggest(error, arguments)
        sys.exit(UNUSABLE)
    except OSError as error:
        log.error(
            f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}. Check "
            "the path, its permissions and the free space."
        )
        sys.exit(UNUSABLE)


class _Messages(logging.Handler):
    """Writes to whatever standard error is at the time, since a progress bar stands in for it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        print(printable(worded(getattr(record, "template", record.getMessage()), as_option)), file=sys.stderr)


def _suggest(error: IncompleteCall, arguments: list[str]) -> None:
    blanks = list(dict.fromkeys(value for _, value in error.add if value in PLACEHOLDERS))
    advice = f"Fill in {listed(blanks)}, check the rest," if blanks else "Check that this is what you mean,"
    log.error(f"\n{advice} and run:\n  {as_typed('phonate', *corrected(arguments, error))}")
