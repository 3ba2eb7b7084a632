import re

import pytest

import phonate
from phonate.app.collection.protocol_file import ProtocolFile
from tests.app.collection.studies import protocol_file, voice


@pytest.mark.parametrize(
    ("old", "new", "on_line_with", "cause"),
    [
        ("takes = 2", "take = 2", "take = 2", "Did you mean `takes`?"),
        ("takes = 2", 'takes = "2"', 'takes = "2"', "whole number, without quotes"),
        ("seconds = 10", "seconds = 600", "seconds = 600", "at most 60"),
        ('name = "vowel"', 'name = "song"', '"song"', "There is no task 'song'"),
        ('kind = "number"', 'kind = "integer"', '"integer"', '"choice", "number" or "scale"'),
        ('[[questions]]\nname = "sex"', "[[questions]] # here", "# here", "`name` is missing"),
        ('name = "sex"', 'name = "Age"', '"Age"', "another question"),
        ('name = "sex"', 'name = "voice_trouble_2"', 'name = "voice_trouble"', "a scale's item"),
        ('name = "sex"', 'name = "patient"', '"patient"', "phonate's own columns"),
        ('name = "sex"', 'name = "date"', '"date"', "phonate's own columns"),
        ('name = "sex"', 'name = "=1+1"', '"=1+1"', "will head a column"),
        ("max = 110", "max = 10", "max = 10", "above `min`"),
        ("max = 110", "max = nan", "max = nan", "must be a number"),
        ('{ yes = "Yes", no = "No" }', '["yes", "Yes"]', '["yes", "Yes"]', "letter case"),
        ('{ yes = "Yes", no = "No" }', '[\n"yes",\n]', "choices = [\n", "at least 2"),
        ("scores = [0, 1, 2, 3]", "scores = [\n 0,\n 1,\n]", "scores = [", "4 choices, but 2 scores"),
        ("scores = [0, 1, 2, 3]", "reversed = [3]", "reversed", "from 1 to 2"),
        ("day = 90", "day = 5", "day = 5", "order of their days"),
        ("day = 0", "day = 1", "day = 1\n", "day 0"),
        ('"month 3"', '"Week-1"', "Week-1", "Another visit"),
        ('groups = "parkinsons"', 'groups = "age"', 'groups = "age"', "choice question"),
        ("window = 14", 'window = 14\nlanguage = "es"', 'language = "es"', "top of the file"),
        ('language = "en"', 'language = "klingon"', "klingon", "must be en or es"),
        ("window = 14", 'window = 14\n[words.button]\nbak = "x"', "bak =", "Did you mean button.back?"),
        (
            "window = 14",
            'window = 14\n[words]\n"collect.take" = "x"',
            '"collect.take"',
            "{count} and {number}",
        ),
        ("day = 90", "day = ninety", "ninety", "not valid TOML"),
    ],
)
def test_a_fault_is_refused_with_its_line_and_cause(tmp_path, old, new, on_line_with, cause):
    path = protocol_file(tmp_path, (old, new))
    text = path.read_text("utf-8")
    line = text[: text.index(on_line_with)].count("\n") + 1
    with pytest.raises(phonate.UsageError, match=rf"line {line}\b") as refused:
        phonate.collect(path, tmp_path / "study")
    assert cause in str(refused.value)
    assert not (tmp_path / "study").exists()


def test_a_protocol_saved_by_notepad_reads_the_same(tmp_path):
    clean = ProtocolFile.read(protocol_file(tmp_path)).protocol()
    (tmp_path / "notepad.toml").write_text(phonate.example_protocol(), "utf-8-sig", newline="\r\n")
    assert ProtocolFile.read(tmp_path / "notepad.toml").protocol() == clean


def test_the_example_is_written_but_never_over_a_users_protocol(cli, tmp_path):
    path = tmp_path / "mine.toml"
    assert cli("collect", "--example")[1] == phonate.example_protocol()
    assert cli("collect", "--example", path)[0] == 0
    assert ProtocolFile.read(path).protocol().title == "Voice study"
    path.write_text("title = 'Mine'")
    assert cli("collect", "--example", path)[0] == 2
    assert path.read_text() == "title = 'Mine'"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("This is an example.", "This is new."), "new version"),
        (("scores = [0, 1, 2, 3]", "scores = [1, 2, 3, 4]"), "two meanings"),
        (('unit = "years"', 'unit = "months"'), "two meanings"),
        (('"baseline"', '"first"'), "begun 'baseline'"),
    ],
)
def test_a_change_is_free_before_anyone_begins_and_refused_once_it_would_alter_their_data(
    study, change, cause
):
    study.start(change)
    study.start()
    study.phone().begin()
    with pytest.raises(phonate.UsageError, match=re.escape(cause)):
        study.start(change)


def test_an_amendment_asks_for_consent_again_and_applies_to_later_visits(study):
    phone = study.phone().begin()
    phone.send(voice())
    added = '[[questions]]\nname = "dose"\nkind = "number"\ntext = "Dose?"\nmin = 0\nmax = 9\n[[tasks]]'
    study.start(('version = "1"', "version = 2"), ("[[tasks]]", added), ("takes = 2", "takes = 1"))
    assert (phone.state["consented"], phone.state["visit"]) == (False, None)
    phone.consent()
    assert phone.state["visit"]["take"]["take"] == 2
    phone.send(voice(1))
    study.wait(days=7)
    phone.visit([voice(2)], dose=1.5)
    assert study.table()["dose"].tolist() == ["", "", "1.5"]
    assert study.table("consents")["version"].tolist() == ["1", "2"]
    assert not list(study.folder.glob("*edited*"))


def test_a_protocol_names_a_language_and_replaces_words_and_the_caller_overrides_the_language(tmp_path):
    words = ("window = 14", 'window = 14\n[words]\ncollect.visit.done = "Mil gracias"')
    path = protocol_file(tmp_path, ('language = "en"', 'language = "es"'), words)
    said = [
        [
            ProtocolFile.read(path, language).catalogue().say(key)
            for key in ("page.name", "collect.visit.done")
        ]
        for language in (None, "en")
    ]
    assert said == [["Estudio de voz", "Mil gracias"], ["Voice study", "Mil gracias"]]
    (tmp_path / "fr.toml").write_text('language.tag = "fr"\ncollect.name = "Étude"', "utf-8")
    path = protocol_file(tmp_path, ('language = "en"', 'language = "fr.toml"'))
    assert ProtocolFile.read(path).catalogue().say("page.name") == "Étude"
