"""A MkDocs hook that brings into the site each file outside docs/ that a page links to, such as the README.

The pages can then keep the relative links that work on a code host.
"""

import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
_LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#]+")
_sources: dict[str, Path] = {}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    _sources.clear()
    waiting = [DOCS / file.src_uri for file in files.documentation_pages()]
    for page in waiting:
        for link in _LINK.findall(page.read_text("utf-8")):
            target = (page.parent / link).resolve()
            if target.is_file() and not target.is_relative_to(DOCS) and _place(target) not in _sources:
                _sources[_place(target)] = target
                files.append(File.generated(config, _place(target), content=_as_page(target)))
                waiting += [target] * (target.suffix == ".md")
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    own = page.file.src_uri
    folder = _sources.get(own, DOCS / own).parent

    def within_site(link: re.Match[str]) -> str:
        return Path(os.path.relpath(_place((folder / link[0]).resolve()), Path(own).parent)).as_posix()

    return _LINK.sub(within_site, markdown)


def _place(file: Path) -> str:
    if file.is_relative_to(DOCS):
        return file.relative_to(DOCS).as_posix()
    return f"project/{file.relative_to(ROOT).as_posix().removesuffix('.md')}.md"


def _as_page(file: Path) -> str:
    text = file.read_text("utf-8")
    if file.suffix == ".md":
        return text
    return f"# {file.relative_to(ROOT).as_posix()}\n\n````{file.suffix[1:] or 'text'}\n{text}````\n"
