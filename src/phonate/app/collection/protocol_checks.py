"""What makes a well-formed protocol unusable: in itself, or as a change to one under which data were collected."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from phonate.app.collection.protocol import Protocol
from phonate.app.collection.questions import Choice, Number, Question, Scale
from phonate.app.collection.table_rows import OWN_COLUMNS
from phonate.cohort.columns import usual_role
from phonate.cohort.fields import MAX_AGE
from phonate.cohort.table import name_key, value_key
from phonate.cohort.visits import TIME_NAMES
from phonate.core.wording import listed
from phonate.features.tasks import TASKS

Place = tuple[str | int, ...]
"""The keys and positions that lead to a value of the protocol."""

_COLUMN = re.compile(r"[^\W\d_]\w{0,39}")
_RESERVED = {*map(name_key, OWN_COLUMNS), *TIME_NAMES, "simulated"}
_VISIT = re.compile(r"\w[\w .-]{0,39}")


class Fault(NamedTuple):
    place: Place
    cause: str


def faults_of(protocol: Protocol) -> Iterator[Fault]:
    yield from _column_faults(protocol.questions)
    for index, question in enumerate(protocol.questions):
        for key, cause in _question_faults(question):
            yield Fault(("questions", index, key), cause)
    yield from _task_faults(protocol)
    yield from _visit_faults(protocol)
    choices = [question.name for question in protocol.questions if isinstance(question, Choice)]
    if protocol.groups and protocol.groups not in choices:
        yield Fault(("groups",), f"`groups` must name a choice question, and {protocol.groups!r} is none.")


def faults_of_change(
    protocol: Protocol, consented: Sequence[Protocol], answered: Sequence[Protocol], begun: Collection[str]
) -> Iterator[Fault]:
    """Given the protocols under which people have `consented` and `answered`, and the visits that have `begun`."""
    consent = protocol.consent
    if any(one.consent.version == consent.version and one.consent.text != consent.text for one in consented):
        yield Fault(
            ("consent", "version"),
            f"People have agreed to another text as version {consent.version}. Give the new text a new "
            "version, and they will be asked again.",
        )
    for index, question in enumerate(protocol.questions):
        earlier = (one for old in answered for one in old.questions if one.name == question.name)
        if not all(map(question.continues, earlier)):
            yield Fault(
                ("questions", index, "name"),
                f"People have answered {question.name!r} with other choices, scores or units, so its column "
                "would mix two meanings. Give the changed question a new name.",
            )
    if lost := sorted(set(begun) - {visit.name for visit in protocol.visits}):
        yield Fault(("visits",), f"People have begun {listed(list(map(repr, lost)))}. Keep these visits.")


def _column_faults(questions: Sequence[Question]) -> Iterator[Fault]:
    taken: set[str] = set()
    for index, question in enumerate(questions):
        name, place = question.name, ("questions", index, "name")
        keys = {name_key(name), *(name_key(prompt.name) for prompt in question.prompts())}
        if not _COLUMN.fullmatch(name):
            yield Fault(
                place, f"{name!r} will head a column. Use up to 40 letters, digits or _, a letter first."
            )
        elif keys & _RESERVED or usual_role(name) in ("person", "file"):
            yield Fault(
                place, f"{name!r} would be taken for one of phonate's own columns. Choose another name."
            )
        elif keys & taken:
            yield Fault(place, f"{name!r} is also the name of another question or of a scale's item.")
        taken |= keys


def _question_faults(question: Question) -> Iterator[tuple[str, str]]:
    role = usual_role(question.name)
    if role in ("age", "severity") and isinstance(question, Choice):
        yield "kind", f"A study reads {question.name!r} as a number. Ask for one, or choose another name."
    if isinstance(question, Number):
        if question.min >= question.max:
            yield "max", "`max` must be above `min`."
        elif role == "age" and not 0 <= question.min < question.max <= MAX_AGE:
            yield "max", f"An age is in years, from 0 to {MAX_AGE}."
    if isinstance(question, Choice):
        keys = [key for value in question.choices if (key := value_key(value))]
        if len(set(keys)) < len(keys):
            yield "choices", "Two choices differ only in letter case or spaces, so a study would merge them."
    if isinstance(question, Scale):
        if question.scores and len(question.scores) != len(question.choices):
            yield "scores", f"There are {len(question.choices)} choices, but {len(question.scores)} scores."
        if not all(1 <= item <= len(question.items) for item in question.reversed):
            yield "reversed", f"`reversed` lists items by their numbers, from 1 to {len(question.items)}."


def _task_faults(protocol: Protocol) -> Iterator[Fault]:
    names = [task.name for task in protocol.tasks]
    for index, task in enumerate(protocol.tasks):
        place = ("tasks", index, "name")
        if task.name not in TASKS:
            yield Fault(place, f"There is no task {task.name!r}. The tasks are {listed(list(TASKS))}.")
        elif task.name in names[:index]:
            yield Fault(place, f"The task {task.name!r} is listed twice. Raise its `takes` instead.")
        elif task.name == "speech" and not task.text.strip():
            yield Fault(place, "The task 'speech' needs `text`: a passage to read, or a topic to speak on.")


def _visit_faults(protocol: Protocol) -> Iterator[Fault]:
    keys = [name_key(visit.name) for visit in protocol.visits]
    for index, visit in enumerate(protocol.visits):
        if not (_VISIT.fullmatch(visit.name) and value_key(visit.name)):
            yield Fault(
                ("visits", index, "name"), f"{visit.name!r} cannot name a visit. Try one like 'week 4'."
            )
        elif keys[index] in keys[:index]:
            yield Fault(("visits", index, "name"), f"Another visit is named {visit.name!r} too.")
        if index == 0 and visit.day:
            yield Fault(("visits", 0, "day"), "The first visit must be on day 0.")
        elif index and visit.day < protocol.visits[index - 1].day:
            yield Fault(("visits", index, "day"), "List the visits in the order of their days.")
