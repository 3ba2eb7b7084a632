"""The help pages are for people who do not know Python."""

import re
import shlex

import pytest

from phonate.cli.help import sections_of
from tools.reference.commands import every_command

COMMANDS = every_command()


@pytest.mark.parametrize("name", COMMANDS)
def test_help_names_every_option_and_no_type(name, cli):
    status, out, _ = cli(*name.split()[1:], "--help")
    shown = [one for one in COMMANDS[name].params if not one.hidden]
    assert (status, out.split()[: 1 + len(name.split())]) == (0, ["Usage:", *name.split()])
    assert not re.findall(r"[<{}>]|\b(?:bool|int|float|str|None|INTEGER|FLOAT|BOOLEAN|PATH)\b", out)
    assert all(flag in out for one in shown for flag in one.opts if flag.startswith("-"))
    assert all(item.text.endswith(".") for items in sections_of(COMMANDS[name]).values() for item in items)


@pytest.mark.parametrize("name", [name for name, one in COMMANDS.items() if not hasattr(one, "commands")])
def test_the_example_is_a_complete_call(name):
    example = COMMANDS[name].epilog
    assert example.startswith(name)
    assert not COMMANDS[name].make_context(name, shlex.split(example.removeprefix(name))).args


def test_a_mistaken_call_shows_the_same_plain_usage(cli):
    status, _, err = cli("features", "--set", "mfcc")
    assert (status, err.splitlines()[0]) == (
        2,
        "Usage: phonate features SOURCE... --set NAME -o OUT [OPTIONS]",
    )
