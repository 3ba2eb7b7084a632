"""The `phonate` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from phonate.cli import cohorts, collection, encoders, recordings, replicate, studies, tracking
from phonate.cli.app import export, serve
from phonate.cli.help import Command, Group
from phonate.cli.options import with_groups
from phonate.cli.reporting import reporting
from phonate.core.version import __version__

_STUDYING, _MEASURING, _PHONES, _DATA, _OTHER = (
    "Study a cohort",
    "Measure and screen recordings",
    "Use phones",
    "Get a cohort",
    "Other commands",
)


def _group(summary: str, **settings: Any) -> typer.Typer:
    return typer.Typer(cls=Group, help=summary, no_args_is_help=True, rich_markup_mode=None, **settings)


def _add(group: typer.Typer, command: Callable[..., None], example: str, heading: str | None = None) -> None:
    group.command(cls=Command, epilog=f"phonate {example}", rich_help_panel=heading)(with_groups(command))


app = _group(
    "From recordings of voices to a screening model. A research tool, not a medical device.",
    epilog="phonate demo",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)
_add(app, studies.demo, "demo", _STUDYING)
_add(app, studies.study, "study cohort.xlsx --target diagnosis --positive PD -o out", _STUDYING)
_add(app, studies.validate, "validate out/model.phonate other.csv --target parkinsons -o tested", _STUDYING)
_add(app, tracking.track, "track visits.csv --visit date -o tracked", _STUDYING)
_add(app, recordings.measure, "measure aaah.m4a", _MEASURING)
_add(app, recordings.features, "features recordings --set egemaps -o egemaps.csv", _MEASURING)
_add(app, recordings.screen, "screen out/model.phonate aaah.m4a", _MEASURING)
_add(app, serve, "serve out/model.phonate", _PHONES)
_add(app, export, "export out/model.phonate -o phone-app", _PHONES)
_add(app, collection.collect, "collect protocol.toml -o voices", _PHONES)
_add(app, collection.invite, "invite voices P001 P002", _PHONES)
_add(app, collection.withdraw, "withdraw voices P001", _PHONES)
_add(app, cohorts.dataset, "dataset uams -o uams", _DATA)
_add(app, cohorts.simulate, "simulate -o sim --people 40", _DATA)
_add(app, studies.methods, "methods", _OTHER)
_add(app, encoders.encoder, "encoder openai/whisper-tiny", _OTHER)
_add(app, recordings.cache, "cache --clear", _OTHER)

_imports = _group("Turn a study's own export into a cohort table.")
_add(_imports, cohorts.mpower, "import mpower export --audio ~/.synapseCache -o mpower.csv")
app.add_typer(_imports, name="import", rich_help_panel=_DATA)

_papers = _group("Rerun a paper on a cohort, by its own protocol and by a leak-free one.")
_add(_papers, replicate.singh_xu, "replicate singh-xu mpower.csv -o singh-xu")
_add(_papers, replicate.ozkanca, "replicate ozkanca mpower.csv -o ozkanca")
app.add_typer(_papers, name="replicate", rich_help_panel=_STUDYING)


@app.callback(invoke_without_command=True)
def _version(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        print(f"phonate {__version__}")
        raise typer.Exit


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit: 0 if done, 1 if a file was refused or inconclusive, 2 if the input is unusable."""
    with reporting(sys.argv[1:] if arguments is None else arguments):
        app(arguments, prog_name="phonate")
