"""The `phonate` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import logging
import sys
from typing import Annotated

import typer

from phonate.cli import cohorts, recordings, replicate, studies, tracking
from phonate.cli.app import export, serve
from phonate.cli.options import with_groups
from phonate.cli.printing import printable
from phonate.cli.wording import as_option, as_typed, corrected
from phonate.core.arguments import worded
from phonate.core.calls import PLACEHOLDERS, IncompleteCall
from phonate.core.errors import PhonateError
from phonate.core.progress import log
from phonate.core.version import __version__
from phonate.core.wording import listed

UNUSABLE = 2

app = typer.Typer(
    help="From recordings of a held “aaah” to a screening model. A research tool, not a medical device.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for command in (
    studies.demo,
    recordings.measure,
    recordings.features,
    studies.study,
    studies.validate,
    tracking.track,
    recordings.screen,
    serve,
    export,
    cohorts.dataset,
    cohorts.simulate,
    studies.methods,
    recordings.cache,
):
    app.command()(with_groups(command))
_imports = typer.Typer(help="Turn a study's own export into a cohort table.", no_args_is_help=True)
_imports.command()(cohorts.mpower)
app.add_typer(_imports, name="import")
app.add_typer(replicate.app, name="replicate")


@app.callback(invoke_without_command=True)
def _version(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        print(f"phonate {__version__}")
        raise typer.Exit


class _Messages(logging.Handler):
    """Writes to whatever standard error is at the time, since a progress bar stands in for it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        print(printable(worded(getattr(record, "template", record.getMessage()), as_option)), file=sys.stderr)


def _suggest(error: IncompleteCall, arguments: list[str]) -> None:
    blanks = list(dict.fromkeys(value for _, value in error.add if value in PLACEHOLDERS))
    advice = f"Fill in {listed(blanks)}, check the rest," if blanks else "Check that this is what you mean,"
    log.error(f"\n{advice} and run:\n  {as_typed('phonate', *corrected(arguments, error))}")


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit: 0 if done, 1 if a file was refused or inconclusive, 2 if the input is unusable."""
    log.handlers[:] = [_Messages()]
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="phonate")
    except PhonateError as error:
        log.error(f"Error: {error.template}")
        if isinstance(error, IncompleteCall) and error.add:
            _suggest(error, sys.argv[1:] if arguments is None else arguments)
        sys.exit(UNUSABLE)
    except OSError as error:
        log.error(
            f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}. Check "
            "the path, its permissions and the free space."
        )
        sys.exit(UNUSABLE)
