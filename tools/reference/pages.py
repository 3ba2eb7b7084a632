"""All the pages of the reference."""

from pathlib import Path

from tools.reference import commands, python

FOLDER = Path(__file__).parents[2] / "docs/reference"
_NOTICE = "<!-- Written by `python -m tools.reference`. Edit the source, and run that again. -->"


def pages() -> dict[Path, str]:
    """Each page's file and text."""
    texts = {"commands.md": commands.page(), **python.pages()}
    return {FOLDER / name: f"{_NOTICE}\n\n{text}\n" for name, text in texts.items()}
