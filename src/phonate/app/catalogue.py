"""Every word that a participant sees, in one language."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from typing import Any

from phonate.app.advice_names import NAMED_NOTES, NAMED_REFUSALS
from phonate.core.errors import UsageError
from phonate.core.files import PathLike
from phonate.core.progress import log
from phonate.features.tasks import VOWEL

LANGUAGES = ("en", "es")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_LANGUAGE_TAG = re.compile(r"[a-zA-Z]{2,3}(-[a-zA-Z]{4})?(-([a-zA-Z]{2}|\d{3}))?")


@dataclass(frozen=True)
class Catalogue:
    """Texts by dotted key, such as `welcome.title`. A text may hold {placeholders} and **bold** parts."""

    words: Mapping[str, str]

    @property
    def language(self) -> str:
        return self.words["language.tag"]

    def say(self, key: str, **values: object) -> str:
        """As plain text.

        >>> load_catalogue("es").say("page.step", step=1, steps=3)
        'Paso 1 de 3'
        """
        return _PLACEHOLDER.sub(lambda found: str(values[found[1]]), self.words[key].replace("**", ""))

    def replaced(self, replacements: Mapping[str, Any], source: str) -> "Catalogue":
        """With other texts for some keys, flat or nested as TOML gives them. Errors name their `source`."""
        changes = dict(_flattened(replacements))
        for key, text in changes.items():
            if key not in self.words:
                alike = "".join(f" Did you mean {one}?" for one in get_close_matches(key, self.words, 1))
                raise UsageError(f"{source}: the app has no words called {key}.{alike}")
            if not isinstance(text, str) or (
                self.words[key] and not text.strip() and key != "language.caveat"
            ):
                raise UsageError(f"{source}: {key} must be a text in quotes, and not an empty one.")
            needed = sorted(set(_PLACEHOLDER.findall(self.words[key])))
            if sorted(set(_PLACEHOLDER.findall(text))) != needed:
                wanted = " and ".join(f"{{{name}}}" for name in needed) or "nothing"
                raise UsageError(f"{source}: {key} must have {wanted} in braces.")
        if not _LANGUAGE_TAG.fullmatch(changes.get("language.tag", "en")):
            raise UsageError(f"{source}: language.tag must be a language's code, such as fr or pt-BR.")
        if not changes.get("help.address", "tel:").startswith(("https://", "tel:")):
            raise UsageError(f"{source}: help.address must start with https:// or tel:.")
        return Catalogue({**self.words, **changes})


def load_catalogue(language: PathLike = "en") -> Catalogue:
    """One of `LANGUAGES`, or a TOML file. What a file lacks comes from the language of its tag, or from English."""
    if (name := str(language).lower()) in LANGUAGES:
        english = Catalogue(_english())
        return english if name == "en" else english.replaced(shipped_words(name), name)
    path = Path(language).expanduser()
    try:
        words = dict(_flattened(tomllib.loads(path.read_text("utf-8-sig"))))
    except OSError as error:
        raise UsageError(
            f"The language must be {' or '.join(LANGUAGES)}, or a TOML file of words. {path}: {error.strerror}."
        ) from error
    except ValueError as error:
        raise UsageError(f"{path} is not TOML in UTF-8: {error}.") from error
    name = str(words.get("language.tag", "en")).lower().partition("-")[0]
    base = load_catalogue(name if name in LANGUAGES else "en")
    catalogue = base.replaced(words, str(path))
    missing = [key for key, text in base.words.items() if text and key not in words]
    if missing and name not in LANGUAGES:
        log.warning(
            f"{path} lacks {len(missing)} texts, which will be in English. The first is {missing[0]}."
        )
    return catalogue


def shipped_words(language: str) -> dict[str, str]:
    text = (files(__package__) / "languages" / f"{language}.toml").read_text("utf-8")
    return dict(_flattened(tomllib.loads(text)))


def _english() -> dict[str, str]:
    words = shipped_words("en")
    for name, refusal in NAMED_REFUSALS.items():
        words |= {f"refusal.{name}.title": refusal.title, f"refusal.{name}.advice": refusal.advice}
    words |= {f"note.{name}": note.text.replace("{}", "{number}") for name, note in NAMED_NOTES.items()}
    return words | {f"measure.{name}": measure.label for name, measure in VOWEL.glossary.items()}


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
