"""The library names its arguments, and each interface words them its own way."""

import ast
import inspect
import logging
import pickle
import re
from pathlib import Path

import pytest
import typer

import phonate
from phonate.cli.main import app
from phonate.core.arguments import argument
from phonate.core.options import RANGES
from phonate.core.progress import log
from phonate.report.command import flag
from tests.cohorts import feature_table

SOURCE = Path(phonate.__file__).parent
# The interfaces; the command that a report quotes; and the signature by which phonate knows its own plots.
MAY_NAME_FLAGS = ("cli/", "app/", "report/command.py", "report/voice.py")
LIBRARY = {
    name: ast.parse(path.read_text("utf-8"))
    for path in SOURCE.rglob("*.py")
    if not (name := path.relative_to(SOURCE).as_posix()).startswith(MAY_NAME_FLAGS)
}


def flags_of(command):
    own = {name for parameter in command.params for name in parameter.opts}
    return own.union(*map(flags_of, getattr(command, "commands", {}).values()))


FLAGS = {name for name in flags_of(typer.main.get_command(app)) if name.startswith("-")}


def test_no_text_in_the_library_names_a_flag():
    named = re.compile(rf"(?<![\w-])({'|'.join(FLAGS)})(?![\w-])")
    found = [
        f"{name}:{node.lineno}"
        for name, tree in LIBRARY.items()
        for node in ast.walk(tree)
        if (isinstance(node, ast.Constant) and named.search(str(node.value)))
        or (isinstance(node, ast.JoinedStr) and "--{" in ast.unparse(node))
    ]
    templates = [
        path for path in SOURCE.rglob("templates/**/*.html") if "app" not in path.relative_to(SOURCE).parts
    ]
    assert len(templates) > 40
    assert found + [path.name for path in templates if named.search(path.read_text("utf-8"))] == []


def test_every_argument_that_a_message_names_exists_in_python_and_on_the_command_line():
    named = {
        node.args[0].value
        for tree in LIBRARY.values()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "argument"
        if isinstance(node.args[0], ast.Constant)
    }
    named |= set(RANGES)
    calls = filter(inspect.isfunction, (getattr(phonate, name) for name in phonate.__all__))
    assert "severity" in named
    assert named <= {name for call in calls for name in inspect.signature(call).parameters}
    assert set(map(flag, named)) <= FLAGS


def test_an_error_reads_as_python_in_python_and_as_a_flag_in_the_terminal(cli, tmp_path):
    table = feature_table(20).assign(**{"jitter local": lambda rows: rows["label"] + 0.5})
    with pytest.raises(phonate.UsageError, match="Leave it out with `ignore='jitter local'`") as raised:
        phonate.run_study(phonate.read_cohort(table, target="label"))
    assert pickle.loads(pickle.dumps(raised.value)).template == raised.value.template  # as from a worker
    table.to_csv(tmp_path / "table.csv", index=False)
    _, _, said = cli(
        "study", tmp_path / "table.csv", "--target", "label", "--jobs", 1, "-o", tmp_path / "out"
    )
    assert "Leave it out with --ignore " in said


def test_a_log_message_reads_as_python_too(caplog):
    with caplog.at_level(logging.WARNING, "phonate"):
        log.warning(f"100% of rows lack {argument('person_within')}.")
    assert caplog.messages == ["100% of rows lack `person_within`."]
