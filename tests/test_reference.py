"""The reference is complete and current, and its examples run. `python -m tools.reference` writes it anew."""

import doctest
import inspect
import re
import shlex

import pytest

import phonate
from phonate.app.collection.protocol_file import ProtocolFile
from phonate.app.collection.store import Store
from phonate.audio.encode import encode
from tests.app.collection.studies import protocol_file
from tools.reference.contents import TOPICS, entries_of
from tools.reference.pages import FOLDER, pages
from tools.reference.python import parameters_of, sections_of

ENTRIES = [entry for topic in TOPICS for entry in entries_of(topic)]
# Users make these themselves. The other classes come from a call.
MADE_BY_USERS = {"Audio", "OwnMethod", "FeatureExtractor", "MRMR", "SeverityRule"}


def test_the_pages_are_current():
    stored = {file: file.read_text("utf-8") for file in FOLDER.glob("*.md")}
    assert stored == pages(), "Run: python -m tools.reference"


def test_every_public_name_is_listed():
    constants = {"__version__", "OZKANCA_COLUMNS"}
    assert {entry.name for entry in ENTRIES if entry.is_exported} == set(phonate.__all__) - constants


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_each_parameter_and_result_is_documented(entry):
    sections = sections_of(entry.thing)
    documented = sections.get("parameters", [])
    assert [one.name for one in documented if one.description] == list(parameters_of(entry))
    assert sections["examples"]
    if inspect.isclass(entry.thing):
        assert bool(documented) == (entry.name in MADE_BY_USERS)
    else:
        assert ("returns" in sections) == (
            inspect.signature(entry.thing).return_annotation not in (None, "None")
        )


@pytest.mark.parametrize(
    "entry", [one for one in ENTRIES if inspect.isclass(one.thing)], ids=lambda one: one.name
)
def test_each_documented_attribute_exists(entry):
    assigned = re.findall(r"self\.(\w+)[^\n(]* = ", inspect.getsource(entry.thing))
    known = {*dir(entry.thing), *inspect.get_annotations(entry.thing), *assigned}
    assert {one.name for one in sections_of(entry.thing).get("attributes", [])} <= known


@pytest.fixture
def assumed_files(cli, tmp_path, monkeypatch):
    """Those that the reference's first page speaks of."""
    monkeypatch.chdir(tmp_path)
    (command,) = re.findall(r"```sh\nphonate (.*)\n", (FOLDER / "python.md").read_text("utf-8"))
    assert cli(*shlex.split(command), "--jobs", 1)[0] == 0
    phonate.simulate("vowels", people=1, tasks=list("aiu"), seconds=2.5, rate=16_000, seed=2, jobs=1)
    for vowel, name in zip("aiu", ("aaah", "eee", "ooo"), strict=True):
        voice = phonate.load_audio(f"vowels/audio/sim001_1_{vowel}.flac")
        (tmp_path / f"{name}.wav").write_bytes(encode(voice, container="wav", codec="pcm_s16le"))
    Store.following(ProtocolFile.read(protocol_file(tmp_path)), tmp_path / "voices")


@pytest.mark.slow
@pytest.mark.usefixtures("assumed_files")
def test_the_examples_run_in_order(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # starting workers would cost more than the examples do
    names, runner, report = {"phonate": phonate}, doctest.DocTestRunner(), []
    for entry in ENTRIES:
        example = doctest.DocTestParser().get_doctest(
            inspect.getdoc(entry.thing), names, entry.name, None, None
        )
        runner.run(example, out=report.append, clear_globs=False)
        names = example.globs
    assert not report, "".join(report)
