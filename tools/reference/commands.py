"""The reference for the command line, from the same parts as its help pages."""

from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from phonate.cli.help import Item, sections_of, usage_of
from phonate.cli.main import app
from phonate.core.wording import listed

_SHARED_OPTIONS = 10
_INTRODUCTION = """\
# Commands

This page lists every command and its options, as `phonate COMMAND --help` does. A word in capitals stands for something
that you supply: `COL` is a column's header, `DIR` a folder and `N` a number. Square brackets mark what may be left out,
and `a|b` a choice. Give a *repeatable* option once for each value.

Results go to standard output, and messages to standard error. The exit status is 0 if all went well, 1 if a recording
was refused or inconclusive, and 2 if the input could not be used. `phonate --version` prints the version."""


def every_command() -> dict[str, Any]:
    """By the words that call each, groups of commands included."""
    return dict(_walk("phonate", get_command(app)))


def page() -> str:
    commands = every_command()
    parts, details = [_INTRODUCTION], []
    told: dict[tuple[Item, ...], str] = {}
    for heading, items in sections_of(commands["phonate"]).items():
        names = [
            name
            for item in items
            for name, command in commands.items()
            if name.split()[1:2] == [item.term] and not hasattr(command, "commands")
        ]
        if names:
            rows = [f"| [`{name}`](#{_anchor(name)}) | {commands[name].help} |" for name in names]
            parts.append("\n".join([f"| {heading} | |", "| --- | --- |", *rows]))
            details += [part for name in names for part in _described(name, commands[name], told)]
    return "\n\n".join(parts + details)


def _walk(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    yield name, command
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _walk(f"{name} {word}", subcommand)


def _described(name: str, command: Any, told: dict[tuple[Item, ...], str]) -> Iterator[str]:
    """A long list of options that an earlier command has is not repeated. `told` holds those lists."""
    yield f"## `{name}`"
    yield command.help
    yield f"```text\n{' '.join([name, *usage_of(command)])}\n```"
    yield f"For example: `{command.epilog}`"
    for heading, items in sections_of(command).items():
        earlier = next((one for one in told if len(set(items) & set(one)) > _SHARED_OPTIONS), None)
        yield f"**{heading}**"
        if earlier:
            terms = {item.term for item in items}
            lacking = [f"`{item.term.split()[0]}`" for item in earlier if item.term not in terms]
            exceptions = f", except {listed(lacking)}" if lacking else ""
            items = [item for item in items if item not in earlier]
            link = f"[`{told[earlier]}`](#{_anchor(told[earlier])})"
            yield f"It takes the options of {link} under this heading{exceptions}." + " This differs:" * bool(
                items
            )
        else:
            told[tuple(items)] = name
        if items:
            yield "\n".join(f"- `{item.term}`: {item.text}" for item in items)


def _anchor(name: str) -> str:
    return name.replace(" ", "-")
