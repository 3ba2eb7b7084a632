import re

import pytest

from phonate.app.catalogue import LANGUAGES, load_catalogue, shipped_words
from phonate.app.site import PAGE
from phonate.audio.advice import REFUSALS
from phonate.core.errors import UsageError


@pytest.mark.parametrize("language", [name for name in LANGUAGES if name != "en"])
def test_each_language_has_every_text(language):
    assert load_catalogue().words.keys() - shipped_words(language).keys() == set()
    assert load_catalogue(language).say("language.caveat")


def test_the_gates_advice_is_its_own():
    assert load_catalogue().say("refusal.echo.advice") == REFUSALS["echo"].advice


def test_the_pages_hold_no_words_of_their_own_and_name_none_that_are_missing():
    templates = [path.read_text("utf-8") for path in PAGE.rglob("*.html")]
    for template in templates:
        assert re.sub(r"(?s)\{[{%#].*?[}%#]\}|<[^>]*>", "", template).split() == []
    code = "".join([*templates, *(path.read_text("utf-8") for path in PAGE.rglob("*.js"))])
    named = set(re.findall(r"""(?:data-say=|say\(|sayRichly\()["']([\w.-]+)["']""", code))
    assert len(named) > 50
    assert named - load_catalogue().words.keys() == set()


def test_a_file_replaces_some_words_of_its_language(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('language.tag = "es-MX"\n[welcome]\nagree = "Sí, acepto"\n', "utf-8-sig")
    words = load_catalogue(path)
    assert (words.language, words.say("welcome.agree"), words.say("ready.start")) == (
        "es-MX",
        "Sí, acepto",
        "Empezar",
    )


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ('welcome.agre = "Oui"', "Did you mean welcome.agree"),
        ('page.step = "Étape {etape}"', "{step} and {steps}"),
        ("welcome.agree = 3", "text in quotes"),
        ('welcome.agree = " "', "empty"),
        ('language.tag = "French"', "such as fr"),
        ('help.address = "javascript:void(0)"', "https://"),
        ("welcome.agree = Oui", "line 1"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, content, named):
    (tmp_path / "mine.toml").write_text(content, "utf-8")
    with pytest.raises(UsageError, match=re.escape(named)):
        load_catalogue(tmp_path / "mine.toml")


def test_an_unknown_language_says_which_there_are():
    with pytest.raises(UsageError, match="en or es"):
        load_catalogue("fr")
