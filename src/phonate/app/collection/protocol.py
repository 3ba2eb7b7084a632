"""What a study asks of its participants."""

from functools import cached_property
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from phonate.app.collection.questions import Part, Prompt, Question, Text
from phonate.cohort.columns import usual_header

MAX_TAKE_S = 60


class Consent(Part):
    version: Annotated[Text, BeforeValidator(lambda given: str(given))]
    """People write it as a number, a date or text."""
    text: Text


class TaskPlan(Part):
    name: Text
    takes: Annotated[int, Field(ge=1, le=10)] = 1
    attempts: Annotated[int, Field(ge=1, le=10)] = 3
    """After this many refusals of one take, the participant goes on to the next."""
    seconds: Annotated[int, Field(ge=3, le=MAX_TAKE_S)] = 10
    text: str = ""
    """A passage to read or a topic to speak on, shown while recording."""


class VisitPlan(Part):
    name: Text
    day: Annotated[int, Field(ge=0, le=36_500)]
    """Counted from the day of the participant's first recording."""
    window: Annotated[int, Field(ge=0, le=36_500)] = 7
    """The days after `day` until the visit is overdue."""


class Protocol(Part):
    """The store keeps its JSON, so a new field needs a default."""

    title: Text
    contact: Text
    consent: Consent
    tasks: Annotated[list[TaskPlan], Field(min_length=1)]
    questions: list[Question] = Field(default=[])
    visits: Annotated[list[VisitPlan], Field(min_length=1)] = Field(
        default=[VisitPlan(name="baseline", day=0)]
    )
    groups: str = ""
    """The choice question by whose answers the researcher's page compares people."""
    language: Text = "en"
    words: dict[str, Any] = Field(default={})
    """Replacements for words of the catalogue."""

    @cached_property
    def prompts(self) -> dict[str, Prompt]:
        return {prompt.name: prompt for question in self.questions for prompt in question.prompts()}

    @cached_property
    def demographics(self) -> list[str | None]:
        """The questions that a study will take for age and for sex."""
        names = [question.name for question in self.questions]
        return [usual_header(names, role) for role in ("age", "sex")]

    @cached_property
    def takes(self) -> list[tuple[TaskPlan, int]]:
        """Those of one visit, in order, each with its number within its task."""
        return [(task, take) for task in self.tasks for take in range(1, task.takes + 1)]
