"""Run the demo, the checks or the site's build in a virtual environment made on first use: python tasks.py demo

This needs nothing but Python, on any system. The environment is .venv, or the folder that PHONATE_VENV names.
"""

import argparse
import hashlib
import os
import re
import subprocess
import sys
import venv
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / os.environ.get("PHONATE_VENV", ".venv")
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTEST = ("pytest", "-n", "auto", "--maxprocesses", "4", "-m")


class Task(NamedTuple):
    requirements: list[str]
    commands: list[tuple[str, ...]]


TASKS = {
    "demo": Task(["-e", "."], [("phonate", "demo")]),
    "test": Task(["-e", ".[test]"], [(*PYTEST, "not slow")]),
    # One release of torch, so that the networks' tests see the same numbers everywhere.
    "test-slow": Task(
        ["torch==2.13.0", "-e", ".[test,deep,encoders,cluster,browser,peers]"], [(*PYTEST, "slow")]
    ),
    "docs": Task(["-e", ".[docs]"], [("python", "-m", "tools.site")]),
    "lint": Task(
        ["-e", ".[lint]"],
        [
            ("ruff", "check", "."),
            ("ruff", "format", "--check", "."),
            ("mypy",),
            ("lint-imports", "--no-logo"),
        ],
    ),
}


def run(program: str, *arguments: str) -> None:
    if status := subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT):
        sys.exit(status)


def require_supported_python() -> None:
    # An older Python has no tomllib, and must get this message too.
    supported = re.findall(r"Python :: (3\.\d+)", (ROOT / "pyproject.toml").read_text("utf-8"))
    if (own := "{}.{}".format(*sys.version_info)) not in supported:
        sys.exit(f"phonate needs Python {supported[0]} to {supported[-1]}, and this is {own}.")


def install(name: str) -> None:
    """Give the environment what a task needs, unless it got that since pyproject.toml last changed."""
    stamp = ENVIRONMENT / f".{name}"
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    if not any(PROGRAMS.glob("pip*")):
        require_supported_python()
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    print(f"Installing into {ENVIRONMENT}. This can take a few minutes.", file=sys.stderr)
    run("python", "-m", "pip", "install", "--quiet", "--prefer-binary", *TASKS[name].requirements)
    stamp.write_text(digest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("options", nargs=argparse.REMAINDER, help="passed on to the task's last command")
    arguments = parser.parse_args()
    install(arguments.task)
    *first, last = TASKS[arguments.task].commands
    for command in (*first, (*last, *arguments.options)):
        run(*command)


if __name__ == "__main__":
    main()
