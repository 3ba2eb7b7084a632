"""The three kinds of question, the prompts in which each is asked, and the columns that its answers fill."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, StringConstraints

from phonate.cohort.columns import usual_role

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Answer = str | float | None
"""A choice's value or a number. None if the participant chose not to answer."""
Answers = Mapping[str, Answer]


class Part(BaseModel):
    """A part of a protocol."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


@dataclass(frozen=True)
class Prompt:
    """What one screen asks. A scale has one for each item."""

    name: str
    text: str
    optional: bool
    once: bool
    introduction: str = ""
    choices: tuple[tuple[str, str], ...] = ()
    """Each stored value with its label. A prompt without any asks for a number."""
    min: float = 0
    max: float = 0
    unit: str = ""

    def admits(self, answer: Answer) -> bool:
        if answer is None:
            return self.optional
        if self.choices:
            return answer in dict(self.choices)
        return not isinstance(answer, str) and self.min <= answer <= self.max


class _Question(Part):
    name: Text
    text: Text
    optional: bool = False
    once: bool = False

    def _prompt(self, **details: Any) -> Prompt:
        # Asking these again invites a slip, which a study would take for two people under one id.
        once = self.once or usual_role(self.name) in ("age", "sex")
        return replace(Prompt(self.name, self.text, self.optional, once), **details)

    def value(self, answers: Answers) -> Answer:
        """The cell of the question's own column."""
        return answers.get(self.name)


def _labelled(choices: Any) -> Any:
    """A list gives the values, and they are their own labels."""
    if not isinstance(choices, list):
        return choices
    if not all(isinstance(choice, str) for choice in choices):
        raise ValueError("Each choice must be text, in quotes")
    if len(set(choices)) < len(choices):
        raise ValueError("A choice is listed twice")
    return {choice: choice for choice in choices}


class Choice(_Question):
    kind: Literal["choice"]
    choices: Annotated[dict[Text, Text], BeforeValidator(_labelled), Field(min_length=2)]

    def prompts(self) -> list[Prompt]:
        return [self._prompt(choices=tuple(self.choices.items()))]

    def continues(self, earlier: "Question") -> bool:
        """Whether answers to `earlier` mean the same as answers to this."""
        return isinstance(earlier, Choice) and earlier.choices.keys() <= self.choices.keys()


class Number(_Question):
    kind: Literal["number"]
    min: FiniteFloat
    max: FiniteFloat
    unit: str = ""

    def prompts(self) -> list[Prompt]:
        return [self._prompt(min=self.min, max=self.max, unit=self.unit)]

    def continues(self, earlier: "Question") -> bool:
        return isinstance(earlier, Number) and earlier.unit == self.unit


class Scale(_Question):
    """Items that share their choices, and whose scores add up to a total."""

    kind: Literal["scale"]
    items: Annotated[list[Text], Field(min_length=1)]
    choices: Annotated[list[Text], Field(min_length=2)]
    scores: list[int] = []
    """One for each choice. By default 0, 1, 2 and so on."""
    reversed: list[int] = []
    """The items, counted from 1, whose scores run the other way."""

    def scores_of(self, item: int) -> list[int]:
        scores = self.scores or list(range(len(self.choices)))
        return scores[::-1] if item in self.reversed else scores

    def prompts(self) -> list[Prompt]:
        choices = tuple((str(position), label) for position, label in enumerate(self.choices))
        return [
            self._prompt(name=f"{self.name}_{item}", text=text, introduction=self.text, choices=choices)
            for item, text in enumerate(self.items, 1)
        ]

    def item_scores(self, answers: Answers) -> dict[str, int | None]:
        scores = {}
        for item in range(1, len(self.items) + 1):
            position = answers.get(name := f"{self.name}_{item}")
            scores[name] = None if position is None else self.scores_of(item)[int(position)]
        return scores

    def value(self, answers: Answers) -> Answer:
        """A total that lacks an item would read as a milder one, so there is none."""
        scores = [score for score in self.item_scores(answers).values() if score is not None]
        return sum(scores) if len(scores) == len(self.items) else None

    def continues(self, earlier: "Question") -> bool:
        def scoring(scale: Scale) -> list[list[int]]:
            return [scale.scores_of(item) for item in range(1, len(scale.items) + 1)]

        return isinstance(earlier, Scale) and scoring(earlier) == scoring(self)


Question = Annotated[Choice | Number | Scale, Field(discriminator="kind")]
