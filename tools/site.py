"""Build the manual as a site in site/, and fail on any broken link: python -m tools.site

The pages link to files outside docs/, such as the README, as they must to work on a code host. So they are first
copied to a folder together with those files, and the links are changed to match.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
COPY = ROOT / "build/manual"  # docs_dir in zensical.toml
_LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#]+")


def copy_pages() -> None:
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(DOCS, COPY)
    waiting = sorted(DOCS.rglob("*.md"))
    for file in waiting:
        text, linked = _as_page(file)
        _place(file).parent.mkdir(parents=True, exist_ok=True)
        _place(file).write_text(text, "utf-8")
        waiting += {one for one in linked if one.is_file() and not one.is_relative_to(DOCS)} - set(waiting)


def _as_page(file: Path) -> tuple[str, list[Path]]:
    """A file's Markdown in the site, and the files that it links to."""
    text, linked = file.read_text("utf-8"), []
    if file.suffix != ".md":
        return f"# {file.relative_to(ROOT).as_posix()}\n\n````{file.suffix[1:] or 'text'}\n{text}````\n", []

    def moved(link: re.Match[str]) -> str:
        linked.append((file.parent / link[0]).resolve())
        return Path(os.path.relpath(_place(linked[-1]), _place(file).parent)).as_posix()

    return _LINK.sub(moved, text), linked


def _place(file: Path) -> Path:
    if file.is_relative_to(DOCS):
        return COPY / file.relative_to(DOCS)
    return COPY / "project" / f"{str(file.relative_to(ROOT)).removesuffix('.md')}.md"


if __name__ == "__main__":
    copy_pages()
    sys.exit(subprocess.call([sys.executable, "-m", "zensical", "build", "--clean", "--strict"], cwd=ROOT))
