"""The library's messages and suggestions, in the command line's terms."""

import os
import re
import shlex
from collections.abc import Sequence

from phonate.core.calls import IncompleteCall
from phonate.report.command import flag


def as_option(name: str, value: str | None) -> str:
    return flag(name) if value is None else as_typed(flag(name), value)


def corrected(words: Sequence[str], error: IncompleteCall) -> list[str]:
    """A command's words, less the options that `error` drops and with those that it adds."""
    dropped = {(flag(name), value) for name, value in error.drop}
    kept: list[str] = []
    for word in words:
        if kept and (kept[-1], word) in dropped:
            kept.pop()
        elif word.partition("=")[::2] not in dropped:
            kept.append(word)
    return [*kept, *(word for name, value in error.add for word in (flag(name), value))]


def as_typed(*words: str) -> str:
    """The words of a command, quoted for this system's shell.

    >>> as_typed("--target", "Label")
    '--target Label'
    """
    return " ".join(map(_windows_quoted if os.name == "nt" else shlex.quote, words))


def _windows_quoted(word: str) -> str:
    """`subprocess.list2cmdline` would leave & and ( bare, since it quotes for a program and not for a shell."""
    if re.fullmatch(r"[\w./\\:=-]+", word):
        return word
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'
