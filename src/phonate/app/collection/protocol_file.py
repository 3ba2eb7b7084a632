"""Reading a protocol from TOML, and saying on which line each fault lies."""

import bisect
import difflib
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from phonate.app.catalogue import LANGUAGES, Catalogue, load_catalogue
from phonate.app.collection.protocol import Consent, Protocol, TaskPlan, VisitPlan
from phonate.app.collection.protocol_checks import Fault, Place, faults_of
from phonate.app.collection.questions import Choice, Number, Part, Scale
from phonate.core.errors import UsageError
from phonate.core.files import PathLike, existing_path

_MAX_BYTES = 200_000
_NAMED_FAULTS = 10
_KINDS: dict[str, type[Part]] = {"choice": Choice, "number": Number, "scale": Scale}
_SECTIONS: dict[str, type[Part]] = {"consent": Consent, "tasks": TaskPlan, "visits": VisitPlan}
_EXPECTED = {
    "string_type": "must be text, in quotes",
    "string_too_short": "must not be empty",
    "int_type": "must be a whole number, without quotes",
    "float_type": "must be a number, without quotes",
    "finite_number": "must be a number",
    "bool_type": "must be true or false, without quotes",
    "list_type": "must be a list in [ ], or sections headed [[{key}]]",
    "dict_type": "must be a list in [ ] or a table in {{ }}",
    "model_type": "must be a section with its own keys",
    "too_short": "needs at least {min_length}",
    "greater_than_equal": "must be at least {ge}",
    "less_than_equal": "must be at most {le}",
}


def example_protocol() -> str:
    """Give a protocol to start from.

    Returns
    -------
    str
        The text of a TOML file.

    Examples
    --------
    >>> import tomllib
    >>> tomllib.loads(phonate.example_protocol())["title"]
    'Voice study'
    """
    return (files(__package__) / "example.toml").read_text("utf-8")


@dataclass(frozen=True)
class ProtocolFile:
    path: Path
    text: str
    language: str | None = None
    """In place of the file's own."""

    @classmethod
    def read(cls, path: PathLike, language: str | None = None) -> "ProtocolFile":
        found = existing_path(path)
        if found.stat().st_size > _MAX_BYTES:
            raise UsageError(f"{found} is over {_MAX_BYTES // 1000} kB, which is too large for a protocol.")
        try:
            return cls(found, found.read_text("utf-8-sig"), language)
        except UnicodeDecodeError as error:
            raise UsageError(
                f"{found} is not UTF-8 text. Save the protocol as plain text in UTF-8."
            ) from error

    def protocol(self) -> Protocol:
        """Raises `UsageError` with the line and cause of each fault."""
        try:
            chosen = {"language": self.language} if self.language else {}
            protocol = Protocol.model_validate(tomllib.loads(self.text) | chosen)
        except tomllib.TOMLDecodeError as error:
            raise UsageError(f"{self.path} is not valid TOML: {error}.") from error
        except ValidationError as error:
            raise self._refusal(list(_shape_faults(error))) from error
        self.require_none(faults_of(protocol))
        return protocol

    def catalogue(self) -> Catalogue:
        """The words of the protocol's language, with its replacements."""
        protocol = self.protocol()
        language: PathLike = protocol.language
        if not (self.language or protocol.language.lower() in LANGUAGES):
            language = self.path.parent / Path(language).expanduser()
        try:
            catalogue = load_catalogue(language)
        except UsageError as error:
            raise error if self.language else self._refusal([Fault(("language",), str(error))]) from None
        catalogue = catalogue.replaced({"page.name": catalogue.words["collect.name"]}, "collect.name")
        self.require_none(_word_faults(catalogue, protocol.words, ("words",)))
        return catalogue.replaced(protocol.words, "words")

    def require_none(self, faults: Iterable[Fault]) -> None:
        if found := list(faults):
            raise self._refusal(found)

    def _refusal(self, faults: list[Fault]) -> UsageError:
        lines = sorted({(self._line_of(place), cause) for place, cause in faults[:_NAMED_FAULTS]})
        said = "".join(f"\n  line {line}: {cause}" for line, cause in lines)
        return UsageError(f"The protocol {self.path} cannot be used.{said}")

    def _line_of(self, place: Place) -> int:
        """Where the value at `place` begins, or the section that lacks it.

        tomllib keeps no positions, so this finds the shortest start of the file that holds the value.
        """
        lines = self.text.split("\n")

        def parsed(count: int) -> tuple[int, dict[str, Any]]:
            """Of the first `count` lines, as many as end on a whole value."""
            for end in range(count, 0, -1):
                with suppress(tomllib.TOMLDecodeError):
                    return end, tomllib.loads("\n".join(lines[:end]))
            return 0, {}

        depth = _depth(tomllib.loads(self.text), place)
        end = bisect.bisect_left(range(len(lines) + 1), depth, key=lambda n: _depth(parsed(n)[1], place))
        return parsed(end - 1)[0] + 1


def _depth(document: Any, place: Place) -> int:
    """How many steps of `place` exist."""
    for depth, step in enumerate(place):
        try:
            document = document[step]
        except (LookupError, TypeError):
            return depth
    return len(place)


def _word_faults(catalogue: Catalogue, words: dict[str, Any], section: Place) -> Iterator[Fault]:
    for key, text in words.items():
        place = (*section, key)
        if isinstance(text, dict):
            yield from _word_faults(catalogue, text, place)
            continue
        try:
            catalogue.replaced({".".join(map(str, place[1:])): text}, "In `words`")
        except UsageError as error:
            yield Fault(place, str(error))


def _shape_faults(error: ValidationError) -> Iterator[Fault]:
    for one in error.errors():
        place: Place = one["loc"]
        part = _SECTIONS.get(str(place[0]), Protocol) if len(place) > 1 else Protocol
        if place[0] == "questions" and len(place) > 2:  # pydantic puts the question's kind among the keys
            part, place = _KINDS[str(place[2])], (*place[:2], *place[3:])
        key = next(step for step in reversed(place) if isinstance(step, str))
        match one["type"]:
            case "missing":
                cause = f"`{key}` is missing{f' from this section of `{place[0]}`' * (len(place) > 1)}."
            case "extra_forbidden":
                cause = _unknown(key, part)
            case "union_tag_invalid" | "union_tag_not_found":
                place, cause = (*place, "kind"), 'A question needs `kind`: "choice", "number" or "scale".'
            case kind if kind in _EXPECTED:
                cause = f"`{key}` {_EXPECTED[kind].format(key=key, **one.get('ctx', {}))}."
            case _:
                cause = f"`{key}`: {one['msg'].removeprefix('Value error, ')}."
        yield Fault(place, cause)


def _unknown(key: str, part: type[Part]) -> str:
    if part is not Protocol and key in Protocol.model_fields:
        return f"`{key}` belongs at the top of the file, above the first section."
    close = difflib.get_close_matches(key.lower(), part.model_fields, n=1)
    hint = f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(part.model_fields)}."
    return f"`{key}` is not a key here. {hint}"
