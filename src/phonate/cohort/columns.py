"""Which column plays which part."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields

from phonate.cohort.table import Table, name_key, name_words
from phonate.core.errors import UsageError
from phonate.core.progress import log

_PERSON_WORDS = ("person", "subject", "speaker", "participant", "patient", "healthcode")
_ID_WORDS = ("", "id", "code", "no", "nr", "number", "name")
_WHOSE = ("", "current", *_PERSON_WORDS)
_WHEN = ("", "atrecording", "atvisit", "attest", "atassessment", "atbaseline", "atenrolment", "atenrollment")


def _spellings(*parts: Sequence[str]) -> tuple[str, ...]:
    return tuple(map("".join, itertools.product(*parts)))


FILE_NAMES = (
    *("file", "filename", "filepath", "path", "audio", "audiofile", "audiopath"),
    *("recording", "recordingfile", "wav", "wavfile"),
)
_RECOGNISED = {
    "person": _spellings(_PERSON_WORDS, _ID_WORDS),
    "file": FILE_NAMES,
    "age": _spellings(_WHOSE, ["age"], _WHEN, ["", "y", "yr", "yrs", "years", "inyears"]),
    "sex": _spellings(_WHOSE, ["sex", "gender"], ["", "mf", "fm", "atbirth"]),
    "device": ("device", "phone", "phoneinfo", "phonemodel", "microphone", "site", "centre", "center"),
    "severity": ("severity",),
    "room": ("roomfile",),
}

# Words in a header that mark it as about the person, the visit or the row, and so not about the voice.
_NOT_VOICE = {
    "an id": re.compile(
        r"(.* )?(id|uuid)|id .*|unnamed \d+|index|row( no| number)?|no|nr|number|name|level 0|visit|session|take|trial"
        rf"|date|timestamp|year|problem|simulated|({'|'.join((*_PERSON_WORDS, 'recording', 'record'))})( "
        rf"?({'|'.join(_ID_WORDS)}))?"
    ),
    "age": re.compile(r"(.* )?(age|birth|dob|yob)( .*)?"),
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

    def roles(self) -> dict[str, str]:
        return {role.name: header for role in fields(self) if (header := getattr(self, role.name))}


def assign_columns(table: Table, given: Columns, ignored: set[str]) -> Columns:
    """The columns that the user named, and those whose headers leave no doubt."""
    found = {role: table.column(name, f"--{role}") for role, name in given.roles().items()}
    for role, header in found.items():
        if role != "target" and header == found["target"]:
            raise UsageError(f"The column {header!r} cannot be both --target and --{role}.")
    taken = ignored | set(found.values())
    for role, keys in _RECOGNISED.items():
        candidates = [header for header in table.named(keys) if header not in taken]
        if role in found or not candidates:
            continue
        if role == "person" and len(candidates) > 1:
            raise UsageError(
                f"Both {candidates[0]!r} and {candidates[1]!r} could name the person. Choose one with --person."
            )
        best = min(candidates, key=lambda header: keys.index(name_key(header)))
        found[role] = table.column(best, f"--{role}")
    for header in table.columns:
        role = why_not_voice(header) or ""
        if role in ("age", "sex") and role not in found and header not in taken:
            log.warning(
                f"No column is plainly the person's {role}. If {header!r} is, pass --{role} {header!r}."
            )
    return Columns(**found)


def why_not_voice(header: str) -> str | None:
    """What a column is, if its header shows that it is no measure of the voice."""
    words = " ".join(name_words(header))
    if name_key(header) in _RECOGNISED["device"]:
        return "device"
    return next((kind for kind, pattern in _NOT_VOICE.items() if pattern.fullmatch(words)), None)
