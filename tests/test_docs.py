"""The examples in the guides and the docstrings run, and the links lead somewhere."""

import doctest
import importlib
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import phonate
from phonate.audio.encode import encode
from tests.cohorts import feature_table
from tools.reference.contents import TOPICS, entries_of

ROOT = Path(__file__).parents[1]
GUIDES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES = [ROOT / "CHANGELOG.md", *GUIDES, *sorted((ROOT / "docs").glob("*/*.md"))]
EXAMPLE = re.compile(r"(<!-- not run[^\n]*\n)?```(sh|python)\n(.*?)```", re.DOTALL)
# The examples' own sizes would take an hour; the last value of an option wins.
SMALLER = {
    "study": ["--folds", "2", "--repeats", "1", "--jobs", "1"],
    "simulate": ["--people", "60", "--recordings", "1", "--seconds", "2.5", "--rate", "16000", "--jobs", "1"],
}


def examples(page):
    return [
        (language, code)
        for skipped, language, code in EXAMPLE.findall(page.read_text("utf-8"))
        if not skipped
    ]


@pytest.fixture(scope="module")
def users_folder(tmp_path_factory):
    """The files that the examples speak of."""
    folder = tmp_path_factory.mktemp("user")
    small = {"seconds": 2.5, "rate": 16_000, "jobs": 1}
    phonate.simulate(folder / "other", people=24, effect=2, seed=1, **small)
    table = phonate.simulate(folder / "own", people=24, effect=2, **small)
    rows = pd.read_csv(table)
    shutil.copytree(folder / "own/audio", folder / "recordings")
    rows.assign(diagnosis=rows["parkinsons"].map({1: "PD", 0: "HC"})).to_excel(
        folder / "cohort.xlsx", index=False
    )
    features = feature_table(20, recordings=2, effect=1)
    features.assign(name=features.pop("person") + "_1", status=features.pop("label")).to_csv(
        folder / "measures.csv"
    )
    voice = phonate.load_audio(folder / "own" / rows["file"][0])
    (folder / "aaah.m4a").write_bytes(encode(voice, container="ipod", codec="alac"))
    (folder / "aaah.wav").write_bytes(encode(voice, container="wav", codec="pcm_s16le"))
    phonate.simulate(folder / "export", layout="mpower", people=60, case_share=0.7, **small)
    shutil.copytree(folder / "export", folder / ".synapseCache")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in GUIDES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, users_folder, cli, tmp_path, monkeypatch):
    folder = shutil.copytree(users_folder, tmp_path / "user")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOME", str(folder))
    for name, value in {"folds": 2, "repeats": 1, "jobs": 1}.items():
        monkeypatch.setitem(phonate.run_study.__kwdefaults__, name, value)
    names = {"phonate": phonate}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            program, *words = shlex.split(line, comments=True)
            status, _, messages = cli(*words, *SMALLER.get(words[0], ()))
            assert (program, status) == ("phonate", 0), messages


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_docstring_examples_hold():
    sources = [
        path
        for path in (ROOT / "src").rglob("*.py")
        if ">>>" in path.read_text("utf-8") and path.stem != "networks"
    ]
    modules = [".".join(path.relative_to(ROOT / "src").with_suffix("").parts) for path in sources]
    # The reference's examples need files, and test_reference.py runs them.
    listed = {inspect.getdoc(entry.thing) for topic in TOPICS for entry in entries_of(topic)}
    found = [
        example
        for name in modules
        for example in doctest.DocTestFinder().find(importlib.import_module(name))
        if example.examples and inspect.cleandoc(example.docstring) not in listed
    ]
    assert found and not any(doctest.DocTestRunner().run(example).failed for example in found)


def test_every_page_is_in_the_navigation():
    listed = re.findall(r'"([^"]+\.md)"', (ROOT / "zensical.toml").read_text("utf-8"))
    pages = [page.relative_to(ROOT / "docs").as_posix() for page in (ROOT / "docs").rglob("*.md")]
    assert sorted(name for name in listed if not name.startswith("project/")) == sorted(pages)
