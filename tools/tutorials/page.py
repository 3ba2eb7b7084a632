"""A tutorial's Markdown, and the rules by which it quotes the product.

A `sh` or `python` block is run. Any other block shows what the step before it gave, and a line of `...` in it
stands for lines that are left out. A comment `<!-- do: ... -->` is a step that the reader takes by hand. In the
prose, each figure is in bold, spelled as in a block above it.
"""

import re
import textwrap
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

TUTORIALS = sorted((Path(__file__).parents[2] / "docs/tutorials").glob("*.md"))
PART = re.compile(
    r"^```(?P<language>\w+)\n(?P<code>.*?)^```"
    r"|<!-- do: (?P<action>.*?) -->"
    r"|\]\(images/(?P<picture>[\w-]+)\.png\)"
    r"|\*\*(?P<bold>[^*]+)\*\*",
    re.DOTALL | re.MULTILINE,
)
_NUMBER = r"[-+−]?\d+(?:\.\d+)?"
_GAP = "..."
_WIDTH = 100


def shortened(output: str, like: str) -> str:
    """The output as a terminal would wrap it, less the lines that the block `like` leaves out."""
    lines, wanted = list(_wrapped(output)), like.splitlines()
    if _GAP in wanted:
        lines = [line if line == _GAP else _nearest(line, lines) for line in wanted]
    return "".join(f"{line}\n" for line in lines)


def agree(shown: str, real: str) -> bool:
    """Whether both say the same. A last decimal may differ by one, as it can between processors."""
    ours, theirs = re.findall(_NUMBER, shown), re.findall(_NUMBER, real)
    return _words(shown) == _words(real) and all(map(_are_close, ours, theirs))


def is_quoted(figure: str, block: str) -> bool:
    return _flat(figure) in _of_its_form(figure, block)


def requoted(figure: str, old_block: str, new_block: str) -> str:
    """What stands in the new block where `figure` stood in the old. It is unchanged if that is not plain."""
    old, new = _of_its_form(figure, old_block), _of_its_form(figure, new_block)
    if len(old) != len(new):
        return figure
    numbers = iter(re.findall(_NUMBER, new[old.index(_flat(figure))]))
    return re.sub(_NUMBER, lambda _: next(numbers), figure)


def unchecked_figures(text: str) -> list[str]:
    """The decimals in a page's prose that are not in bold, and the bold figures that no block above holds."""
    blocks, found = [], []
    for part in PART.finditer(text):
        if part["code"]:
            blocks.append(part["code"])
        elif re.search(_NUMBER, part["bold"] or "") and not any(is_quoted(part["bold"], b) for b in blocks):
            found.append(part["bold"])
    prose = re.sub(r"`[^`]*`|doi:\S+|CC BY \S+", "", PART.sub("", text))
    return found + [number for number in re.findall(r"\d+\.\d+", prose) if number != "0.5"]  # chance


def _wrapped(output: str) -> Iterator[str]:
    for line in output.strip("\n").splitlines():
        text = line.strip()
        margin = line[: line.index(text)]
        is_table_row = "  " in text
        if is_table_row or len(line) <= _WIDTH:
            yield line.rstrip()
        else:
            yield from textwrap.wrap(line, _WIDTH, subsequent_indent=margin, break_on_hyphens=False)


def _nearest(line: str, lines: list[str]) -> str:
    def likeness(other: str) -> tuple[bool, float]:
        return _words(line) == _words(other), SequenceMatcher(None, line, other).ratio()

    return max(lines, key=likeness)


def _of_its_form(figure: str, block: str) -> list[str]:
    """Each phrase of the block that differs from `figure` in its numbers at most."""
    return re.findall(_NUMBER.join(map(re.escape, re.split(_NUMBER, _flat(figure)))), _flat(block))


def _are_close(shown: str, real: str) -> bool:
    decimals = len(shown.partition(".")[2])
    difference = abs(float(shown.replace("−", "-")) - float(real.replace("−", "-")))
    return difference <= (1.01 * 10**-decimals if decimals else 0)


def _words(text: str) -> str:
    return _flat(re.sub(_NUMBER, "#", text))


def _flat(text: str) -> str:
    return " ".join(text.split())
