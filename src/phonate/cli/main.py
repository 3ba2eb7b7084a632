"""The `phonate` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import sys
from typing import Annotated

import typer

from phonate.cli import cohorts, collection, encoders, recordings, replicate, studies, tracking
from phonate.cli.app import export, serve
from phonate.cli.options import with_groups
from phonate.cli.reporting import reporting
from phonate.core.version import __version__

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
    collection.collect,
    collection.invite,
    collection.withdraw,
    cohorts.dataset,
    cohorts.simulate,
    studies.methods,
    encoders.encoder,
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


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit: 0 if done, 1 if a file was refused or inconclusive, 2 if the input is unusable."""
    with reporting(sys.argv[1:] if arguments is None else arguments):
        app(arguments, prog_name="phonate")
