"""Which column plays which part."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

from phonate.cohort.table import Table, name_key, name_words
from phonate.core.arguments import argument
from phonate.core.calls import SOME_COLUMN, Checklist

_PERSON_WORDS = ("person", "subject", "speaker", "participant", "patient", "healthcode")
_OCCASIONS = ("visit", "session", "take", "trial", "repetition")
_ID_WORDS = ("", "id", "code", "no", "nr", "number", "name")
_WHOSE = ("", "current", *_PERSON_WORDS)
_WHEN = ("", "atrecording", "atvisit", "attest", "atassessment", "atbaseline", "atenrolment", "atenrollment")


def _spellings(*parts: Sequence[str]) -> tuple[str, ...]:
    return tuple(map("".join, itertools.product(*parts)))


FILE_NAMES = (
    *("file", "filename", "filepath", "path", "audio", "audiofile", "audiopath"),
    *("recording", "recordingfile", "wav", "wavfile"),
)
COLLECTED_COLUMNS = ("person", "visit", "time", "task", "take", "file", "room_file", "device")
"""Those of every table that `collect` writes."""
ROOM_NAMES = ("room", "location")
"""Visits in different rooms are not compared."""
_RECOGNISED = {
    "person": _spellings(_PERSON_WORDS, _ID_WORDS),
    "file": FILE_NAMES,
    "age": _spellings(_WHOSE, ["age"], _WHEN, ["", "y", "yr", "yrs", "years", "inyears"]),
    "sex": _spellings(_WHOSE, ["sex", "gender"], ["", "mf", "fm", "atbirth"]),
    "device": ("device", "phone", "phoneinfo", "phonemodel", "microphone"),
    "site": ("site", "centre", "center"),
    "severity": ("severity",),
    "room": ("roomfile",),
}
_USUAL_NAMES = frozenset(key for keys in _RECOGNISED.values() for key in keys)
_TAKE = r"[a-z _#-]*\d{1,3}|[a-z]|[ivx]+|first|second|third|pre|post|baseline|follow.?up|on|off|yes|no"
# Good enough to suggest, but not to use unasked.
LIKELY_TARGET = re.compile(r"diagnosis|dx|label|class|status|group|target|condition|disorder|parkinsons?|pd")
_LIKELY_PERSON = re.compile(r"(.* )?id|name|code|sample")

# Words in a header that mark it as about the person, the visit or the row, and so not about the voice.
_NOT_VOICE = {
    "an id": re.compile(
        r"(.* )?(id|uuid)|id .*|unnamed \d+|index|row( no| number)?|no|nr|number|name|level 0"
        rf"|problem|simulated|({'|'.join((*_PERSON_WORDS, 'recording', 'record', *_OCCASIONS))})( "
        rf"?({'|'.join(_ID_WORDS)}))?"
    ),
    "age": re.compile(r"(.* )?(age|birth(date|day|year)?|born|dob|yob)( .*)?"),
    "a date": re.compile(
        r"(.* )?(date|datetime|timestamp)( .*)?|year|(created|recorded) (on|at)|(visit|test|recording) (time|day|year)"
    ),
    "sex": re.compile(r"(.* )?(sex|gender|male|female)( .*)?"),
    "severity": re.compile(r".*(severity|updrs|hoehn).*"),
}


@dataclass(frozen=True)
class Columns:
    """The header of the column in each role, or None where the table has none."""

    target: str
    person: str | None = None
    file: str | None = None
    age: str | None = None
    sex: str | None = None
    device: str | None = None
    severity: str | None = None
    room: str | None = None
    visit: str | None = None
    time: str | None = None
    task: str | None = None
    site: str | None = None

    def roles(self) -> dict[str, str]:
        return {role.name: header for role in fields(self) if (header := getattr(self, role.name))}


def assign_columns(
    table: Table, given: Columns, ignored: set[str], checklist: Checklist, *, labelled: bool = True
) -> Columns:
    """The columns that the user named, and those whose headers leave no doubt.

    Where the checklist notes a doubt, the likeliest column stands in, so that later checks can run too.
    """
    named = {role: find_column(table, name, role, checklist) for role, name in given.roles().items()}
    found = {role: header for role, header in named.items() if header}
    if labelled and not given.target:
        found |= _suggested(table, "target", LIKELY_TARGET, "Name the column with the label", checklist)
    for role, header in found.items():
        if role != "target" and header == found.get("target"):
            checklist.note(f"The column {header!r} cannot be both {argument('target')} and {argument(role)}.")
    taken = ignored | set(found.values())
    for role, keys in _RECOGNISED.items():
        candidates = [header for header in table.named(keys) if header not in taken]
        if role == "file":
            candidates = [one for one in candidates if not counts_takes(table, one, found.get("person"))]
        if role in named or not candidates:
            continue
        if role == "person" and len(candidates) > 1:
            checklist.note(
                f"Both {candidates[0]!r} and {candidates[1]!r} could name the person. Choose one with "
                f"{argument('person')}.",
                [("person", SOME_COLUMN)],
            )
        best = str(usual_header(candidates, role))
        with checklist.item():
            found[role] = table.column(best, argument(role))
    if "person" not in (*named, *found):
        reason = ", and each person must stay on one side of every split" * labelled
        request = f"No column is plainly named for the person{reason}. Name the column that says whose recording it is"
        found |= _suggested(table, "person", _LIKELY_PERSON, request, checklist, otherwise=found.get("file"))
    return Columns(**{"target": ""} | found)


def find_column(table: Table, name: str, option: str, checklist: Checklist) -> str | None:
    """The header that the user means. If there is none, the checklist notes that and the closest stands in."""
    if name not in table.columns and not table.named([name_key(name)]):
        close = table.closest(name)
        checklist.note(
            table.lacks(name, argument(option)), [(option, close or SOME_COLUMN)], [(option, name)]
        )
        return close
    with checklist.item():
        return table.column(name, argument(option))
    return None


def counts_takes(table: Table, column: str, person: str | None) -> bool:
    """Whether a column such as "Recording" holds 1, 2, 3 or A, B for everyone, and so names no files."""
    values = table.values(column)
    values = values[values != ""]
    if values.empty or not values.str.fullmatch(_TAKE).all():
        return False
    owners = table.values(person)[values.index] if person else values.index
    return len(set(zip(values, owners, strict=True))) >= 1.5 * values.nunique()


def is_usual_name(header: str) -> bool:
    """Whether a column of this name is recognised without an option."""
    return name_key(header) in _USUAL_NAMES


def is_collected(table: Table, columns: Columns) -> bool:
    """Whether `collect` wrote the table, or one that it extends. Each id is then one invited person."""
    return columns.person == COLLECTED_COLUMNS[0] and set(COLLECTED_COLUMNS) <= set(table.columns)


def usual_header(headers: Iterable[str], role: str) -> str | None:
    """The one that would be taken for this role without an option."""
    keys = _RECOGNISED[role]
    fitting = [header for header in headers if name_key(header) in keys]
    return min(fitting, key=lambda header: keys.index(name_key(header)), default=None)


def usual_role(header: str) -> str | None:
    return next((role for role, keys in _RECOGNISED.items() if name_key(header) in keys), None)


def recognised(table: Table, role: str) -> list[str]:
    return table.named(_RECOGNISED[role])


def _suggested(
    table: Table,
    role: str,
    likely: re.Pattern[str],
    request: str,
    checklist: Checklist,
    otherwise: str | None = None,
) -> dict[str, str]:
    candidates = [header for header in table.columns if likely.fullmatch(" ".join(name_words(header)))]
    guess = candidates[0] if len(candidates) == 1 else None if candidates else otherwise
    checklist.note(
        f"{request} with {argument(role)}.{f' It may be {guess!r}.' * bool(guess)}",
        [(role, guess or SOME_COLUMN)],
    )
    return {role: guess} if guess else {}


def why_not_voice(header: str) -> str | None:
    """What a column is, if its header shows that it is no measure of the voice."""
    words = " ".join(name_words(header))
    for role in ("device", "site"):
        if name_key(header) in _RECOGNISED[role]:
            return role
    return next((kind for kind, pattern in _NOT_VOICE.items() if pattern.fullmatch(words)), None)
