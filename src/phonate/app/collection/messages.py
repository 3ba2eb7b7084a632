"""What the participant's page and the server say to each other."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from phonate.app.collection.protocol import Consent, TaskPlan
from phonate.app.collection.questions import Answers, Prompt
from phonate.app.upload import RequestError

_Printable = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\P{C}*$")]


class Agreement(BaseModel):
    version: str
    utc_offset_min: Annotated[int, Field(ge=-720, le=840)] = 0


class AttemptLabel(BaseModel):
    """What the page says of a recording."""

    key: Annotated[str, StringConstraints(pattern=r"^[0-9a-zA-Z-]{16,64}$")]
    visit: str
    task: str
    take: int
    device: Annotated[_Printable, Field(max_length=80)] = ""
    browser: Annotated[_Printable, Field(max_length=300)] = ""
    gain_control: bool = False
    waited_s: Annotated[float, Field(ge=0, le=1e9)] = 0
    """Since it was recorded. A phone's clock may be wrong, but it still measures a wait."""


@dataclass(frozen=True)
class Receipt:
    """An attempt is saved."""

    verdict: str
    refusal: str | None
    """The name under which the catalogue has the gate's advice."""
    again: bool
    """Whether the take is still to be done."""


@dataclass(frozen=True)
class NextTake:
    task: TaskPlan
    take: int
    number: int
    """Among all the takes of the visit, from 1."""
    of: int


@dataclass(frozen=True)
class OpenVisit:
    name: str
    number: int
    of: int
    begun: bool
    prompts: list[Prompt]
    """Empty once recording has begun, since the answers are then fixed."""
    answers: Answers
    take: NextTake


@dataclass(frozen=True)
class State:
    """All that the page is told. It holds no score and no measure."""

    handle: str
    title: str
    contact: str
    consent: Consent
    consented: bool
    has_taken_part: bool
    """Whether they have consented to any version."""
    visit: OpenVisit | None
    next_day: date | None


def out_of_step(message: str) -> RequestError:
    """For a request that the person's present state does not allow. The page then asks for that state again."""
    return RequestError(409, "out-of-step", message)
