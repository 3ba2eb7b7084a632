"""The API's bodies, for its OpenAPI description."""

from dataclasses import dataclass, fields, make_dataclass
from functools import cache
from typing import Any, cast

from phonate.model.screening import Classification, Estimation, Screening
from phonate.workflows.measure import Measurement


@cache
def _published(answer: type) -> type:
    """Less the fields that stay in Python, which are those that its `repr` leaves out."""
    shown = [(field.name, field.type) for field in fields(answer) if field.repr]
    return make_dataclass(answer.__name__, shown, namespace={"__doc__": answer.__doc__})


AnyScreening: Any = _published(Screening) | _published(Estimation) | _published(Classification)


@dataclass(frozen=True)
class Problem:
    """A stable code, and what to do about it."""

    reason: str
    message: str


@dataclass(frozen=True)
class PitchCurve:
    """From the start of the voice; null where it is unvoiced."""

    step_s: float
    f0_hz: list[float | None]


@dataclass(frozen=True)
class NamedNote:
    name: str
    number: float | None


@dataclass(frozen=True)
class Advice:
    """The answer's refusal and notes by name, so that a page can say them in its own language."""

    refusal: str | None
    notes: list[NamedNote]


@dataclass(frozen=True)
class Report:
    """`model` describes the model that gave `screening`; both are null on a server with none.

    A visit's `measurement` is of its first held vowel, and null if it has none.
    `uses_voice` is false where the severity alone decided.
    """

    screening: AnyScreening | None
    measurement: _published(Measurement) | None  # type: ignore[valid-type]
    pitch: PitchCurve | None
    advice: Advice
    model: dict[str, Any] | None
    uses_voice: bool


_FILE = {"type": "string", "format": "binary"}
_FORM = {
    "type": "object",
    "additionalProperties": _FILE
    | {"description": "In place of `audio`: a visit's take, under its task's name."},
    "properties": {
        "audio": _FILE | {"description": "One recording."},
        "task": {"type": "string", "description": "What `audio` holds; by default, a held “aaah”."},
        "room": _FILE | {"description": "The same place with nobody speaking."},
        "severity": {"type": "number", "description": "Required if the model's card has `severity`."},
        "model": {"type": "string", "description": "The `id` of the model that must answer."},
        "channel": {
            "type": "integer",
            "description": "Counting from 1. By default the microphone's is taken.",
        },
    },
}
UPLOAD_BODY = {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}}
_PROBLEMS = {
    400: "The multipart body is malformed, or the Host is not this server's.",
    401: "The access token is missing or wrong.",
    403: "The request comes from another site's page.",
    408: "The upload is too slow.",
    409: "The server has another model than the field `model` names.",
    413: "The upload is too large.",
    415: "The body is not multipart/form-data.",
    422: "A field is missing or wrong, or a file cannot be decoded or is too long.",
    503: "The server is busy. Try again.",
}


def responses(answer: Any) -> dict[int | str, dict[str, Any]]:
    problems: dict[int | str, dict[str, Any]] = {
        status: {"model": Problem, "description": text} for status, text in _PROBLEMS.items()
    }
    return {
        200: {"model": _published(cast(type, answer)) if isinstance(answer, type) else answer},
        **problems,
    }
