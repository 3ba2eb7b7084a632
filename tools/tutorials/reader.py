"""A reader who types a tutorial's commands into an empty folder, with local stand-ins for the internet."""

import ast
import io
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import httpx
import pandas as pd
import pytest

from phonate.app import runtime
from phonate.cli.main import main
from phonate.cohort.datasets import DATASETS
from phonate.core.files import cache_directory
from phonate.core.progress import log
from tests.app.collection.studies import Phone
from tests.cohort.test_datasets import serving
from tools.tutorials.page import PART, is_quoted, requoted, shortened


class Reader:
    def __init__(self, data: Path, patch: pytest.MonkeyPatch, stack: ExitStack) -> None:
        self._data, self._patch, self._stack = data, patch, stack
        self.names: dict[str, Any] = {"__name__": "__main__"}
        """The notebook's variables."""
        self.result: Any = None
        """The value of the notebook's last cell."""
        self.links: dict[str, str] = {}
        """By the server's command, or by the person invited."""

    def follow(self, text: str, take_picture: Callable[["Reader", str], None] | None = None) -> str:
        """Take every step of a page, and return it with the real output in its blocks and figures."""
        output = ""
        blocks: list[tuple[str, str]] = []

        def step(part: Any) -> str:
            nonlocal output
            if part["language"] == "sh":
                output = "".join(map(self._command, part["code"].replace("\\\n", " ").splitlines()))
            elif part["language"] == "python":
                output = self._cell(part["code"])
            elif part["language"]:
                blocks.insert(0, (part["code"], shortened(output, like=part["code"])))
                return f"```{part['language']}\n{blocks[0][1]}```"
            elif part["action"]:
                output = self._by_hand(*part["action"].rsplit(" ", 1))
            elif part["picture"]:
                if take_picture:
                    take_picture(self, part["picture"])
            elif source := next((pair for pair in blocks if is_quoted(part["bold"], pair[0])), None):
                return f"**{requoted(part['bold'], *source)}**"
            return part[0]

        return PART.sub(step, text)

    def _command(self, line: str) -> str:
        program, *words = shlex.split(line, comments=True)
        assert program == "phonate", line
        if words[0] in ("collect", "serve") and "--example" not in words:
            return self._start_server(words)
        if words[0] == "dataset":
            self._host_uams()
        elif words[0] == "export":
            self._fetch_runtime()
        with redirect_stdout(io.StringIO()) as printed, pytest.raises(SystemExit) as stopped:
            main(words)
        log.handlers.clear()
        assert stopped.value.code == 0, line
        if words[0] == "invite":
            self.links.update(row.split("\t") for row in printed.getvalue().splitlines())
        return printed.getvalue()

    def _cell(self, code: str) -> str:
        """As in a notebook, a cell shows the value of its last expression."""
        cell = ast.parse(code)
        last = cell.body.pop() if isinstance(cell.body[-1], ast.Expr) else None
        with redirect_stdout(io.StringIO()) as printed, pd.option_context("display.expand_frame_repr", False):
            exec(compile(cell, "cell", "exec"), self.names)
            self.result = eval(ast.unparse(last), self.names) if last else None
            if self.result is not None:
                print(repr(self.result))
        return printed.getvalue()

    def _by_hand(self, action: str, subject: str) -> str:
        if action == "open":
            return Path(subject).read_text("utf-8-sig")
        assert action == "take part as", action
        link = self.links[subject]
        with httpx.Client(base_url=link.partition("#")[0], trust_env=False, timeout=120) as client:
            Phone(client, link).visit()
        return ""

    def _start_server(self, words: list[str]) -> str:
        command = [sys.executable, "-m", "phonate", *words, "--port", "0"]
        server = self._stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self._stack.callback(server.kill)
        assert server.stdout
        self.links[words[0]] = link = server.stdout.readline().strip()
        assert httpx.get(link, trust_env=False, timeout=120).is_success
        return f"{link}\n"

    def _host_uams(self) -> None:
        host = Path(".host").resolve()
        for group in ("PD_AH", "HC_AH"):
            shutil.make_archive(str(host / group), "zip", self._data / "uams", group)
        shutil.copy(self._data / "tables/uams_workbook.xlsx", host / DATASETS["uams"].table)
        self._stack.enter_context(serving(host, self._patch))

    def _fetch_runtime(self) -> None:
        """npm knows the way to any mirror, and `export` then finds the archive in its cache."""
        (folder := cache_directory() / "runtime").mkdir(parents=True, exist_ok=True)
        package = f"onnxruntime-web@{runtime.VERSION}"
        subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True, capture_output=True)


@contextmanager
def reading(folder: Path, data: Path) -> Iterator[Reader]:
    """A reader in `folder`, whose servers stop at the end. `data` is the folder of real recordings."""
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.chdir(folder)
        yield Reader(data, patch, stack)
