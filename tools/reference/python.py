"""The Python reference, from NumPy-style docstrings."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from typing import Any

import griffe

from tools.reference.contents import TOPICS, Entry, Topic, entries_of

_WIDTH = 80
_INDEX = """\
# Python reference

These pages list every public call, with its parameters and an example. `help(phonate.run_study)` and the like show the
same text. `phonate.__version__` is the version. Whatever the manual does not mention is internal, and may change.
[Using Python](../python.md) is a shorter guide.

A *path* is a string or a `pathlib.Path`. A *recording* is a path, a file's bytes, an open binary file or an
[`Audio`](measuring.md#audio). A parameter that is marked *optional* may be left out.

The examples follow on from each other, after `import phonate`. They use three short recordings of one person's held
vowels (`aaah.wav`, `eee.wav` and `ooo.wav`), the folder `voices` of [a collection](collecting.md#collect), and this
simulated cohort:

```sh
phonate simulate -o sim --people 24 --effect 2 --seconds 2.5 --rate 16000
```"""


def pages() -> dict[str, str]:
    places = {
        entry.name: f"{topic.file}#{_anchor(entry.name)}" for topic in TOPICS for entry in entries_of(topic)
    }
    index = [_INDEX]
    for topic in TOPICS:
        rows = (
            f"| [`{entry.name}`]({places[entry.name]}) | {_summary(entry.thing)} |"
            for entry in entries_of(topic)
        )
        index += [f"## {topic.title}", "\n".join(["| name | purpose |", "| --- | --- |", *rows])]
    return {"python.md": "\n\n".join(index)} | {topic.file: _page(topic, places) for topic in TOPICS}


def sections_of(thing: Any) -> dict[str, Any]:
    """A docstring's sections by kind, such as "text" and "parameters"."""
    parsed = griffe.Docstring(inspect.getdoc(thing) or "").parse("numpy", warnings=False)
    return {section.kind.value: section.value for section in parsed}


def parameters_of(entry: Entry) -> dict[str, inspect.Parameter]:
    """Those that a user gives, spelled as in a docstring. A class that only phonate makes has none."""
    if inspect.isclass(entry.thing) and "parameters" not in sections_of(entry.thing):
        return {}
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    every = inspect.signature(entry.thing).parameters.values()
    return {stars.get(one.kind, "") + one.name: one for one in every if one.name != "self"}


def _page(topic: Topic, places: dict[str, str]) -> str:
    parts = [
        f"# {topic.title}",
        f"{topic.introduction} The [index](python.md) says what the examples assume.",
    ]
    for entry in entries_of(topic):
        others = {name: place for name, place in places.items() if name != entry.name}
        parts += _described(entry, others)
    return "\n\n".join(parts)


def _described(entry: Entry, places: dict[str, str]) -> Iterator[str]:
    def link(name: str, otherwise: str) -> str:
        return f"[`{name}`]({places[name]})" if name in places else otherwise

    def prose(text: str) -> str:
        return re.sub(r"`([\w.]+)`", lambda code: link(code[1], code[0]), text)

    def kind(annotation: object) -> str:
        return re.sub(r"\b[A-Z]\w+|\w+_\w+", lambda word: link(word[0], word[0]), str(annotation or ""))

    def item(head: str, description: str) -> str:
        return f"- {head}: {prose(' '.join(description.split()))}"

    sections, parameters = sections_of(entry.thing), parameters_of(entry)
    yield f"{'###' if '.' in entry.name else '##'} `{entry.name}`"
    if parameters or not inspect.isclass(entry.thing):
        yield f"```python\n{_signature(entry, parameters)}\n```"
    yield prose(sections["text"])
    lists = {
        "Parameters": [
            item(
                f"`{one.name}` ({_joined(kind(one.annotation), _default(parameters[one.name]))})",
                one.description,
            )
            for one in sections.get("parameters", ())
        ],
        "Attributes": [
            item(f"`{one.name}` ({kind(one.annotation)})", one.description)
            for one in sections.get("attributes", ())
        ],
        "Returns": [item(kind(one.annotation), one.description) for one in sections.get("returns", ())],
        "Raises": [item(kind(one.annotation), one.description) for one in sections.get("raises", ())],
    }
    for title, items in lists.items():
        if items:
            yield from (f"**{title}**", "\n".join(items))
    yield "**Example**"
    for _, code in sections["examples"]:
        yield f"```pycon\n{code}\n```"


def _signature(entry: Entry, parameters: dict[str, inspect.Parameter]) -> str:
    bare = [
        one.replace(annotation=one.empty, default=... if inspect.isfunction(one.default) else one.default)
        for one in parameters.values()
    ]
    listed = str(inspect.Signature(bare)).replace("Ellipsis", "...").replace("'", '"')
    name = f"phonate.{entry.name}" if entry.is_exported else entry.name
    if len(name + listed) <= _WIDTH:
        return name + listed
    lines = textwrap.wrap(listed[1:-1], _WIDTH, initial_indent="    ", subsequent_indent="    ")
    return "\n".join([f"{name}(", *lines, ")"])


def _default(parameter: inspect.Parameter) -> str:
    value = parameter.default
    if value is parameter.empty:
        return "optional" if parameter.kind is parameter.VAR_KEYWORD else ""
    if value in (None, ()) or inspect.isfunction(value):
        return "optional"
    return f"default `{value!r}`".replace("'", '"')


def _joined(*parts: str) -> str:
    return "; ".join(filter(None, parts))


def _summary(thing: Any) -> str:
    return re.split(r"(?<=[a-z`]{3}\.) (?=[A-Z])", " ".join(sections_of(thing)["text"].split()))[0]


def _anchor(name: str) -> str:
    return name.lower().replace(".", "")
