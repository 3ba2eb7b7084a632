"""What the findings, the verdict and the report need to be told of a kind of outcome."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from phonate.evaluation.bootstrap import Estimate
from phonate.evaluation.multivalued.results import Evaluation
from phonate.report.drawing import Drawing
from phonate.report.labels import covariates, sentence_case
from phonate.report.numbers import interval

Code = str


class Wording(ABC):
    """All that it says is about the first method."""

    subject: ClassVar[str]
    """What is predicted, as in "goes with the score"."""
    lead: ClassVar[str]
    ranking: ClassVar[str]
    chance: ClassVar[float]
    """These three are those of the kind's `Figures`."""
    strength: ClassVar[str]
    """The name of a `Link`'s strength."""
    changed: ClassVar[str]
    """What counts as a changed answer in the room check."""
    do_not_use: ClassVar[str]
    names: ClassVar[dict[str, str]]
    """Of the figures that tables show, as they stand in a sentence."""
    by_level: ClassVar[tuple[str, ...]]
    """Those that are shown for subgroups."""

    def __init__(self, results: Evaluation) -> None:
        self.results = results
        self.figures = results.methods[results.primary]
        self.details = results.details[results.primary]

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def form(self, metric: str) -> str:
        """A figure's format, such as ".1f" or ".0%"."""

    @abstractmethod
    def accuracy(self) -> Iterator[str]:
        """The sentences under the verdict."""

    @abstractmethod
    def failure(self) -> str | None:
        """Why the model is not shown to know anything at all, if so."""

    @abstractmethod
    def caveats(self) -> Iterator[str]:
        """Clauses for the verdict that come from the figures alone."""

    @abstractmethod
    def findings(self) -> Iterator[tuple[Code, str]]:
        """Those that only this kind can have."""

    @abstractmethod
    def drawings(self) -> dict[str, Drawing | None]: ...

    def stated(self, metric: str, figure: Estimate, *, signed: bool = False) -> str:
        return interval(figure, "+" * signed + self.form(metric))

    def value(self, metric: str, figure: Estimate) -> str:
        return format(figure.value, self.form(metric)).replace("-", "−")

    def baseline(self, name: str) -> str:
        """By what it really holds: "age-sex" is age alone in a cohort of one sex."""
        used = self.results.baseline_covariates[name]
        if name == "recording-conditions":
            return "recording conditions"
        return covariates(used) or f"the {name}"

    def baseline_title(self, name: str) -> str:
        if not self.results.baseline_covariates[name]:
            return f"Guessing {self.baseline(name)}"
        return f"{sentence_case(self.baseline(name))} alone"

    def unbeaten(self) -> list[str]:
        """The baselines from covariates that do as well as the model, each with its leading figure."""
        return [
            f"{self.baseline(name)} alone ({self.value(self.lead, self.results.baselines[name][self.lead])})"
            for name, gain in self.details.gain_over.items()
            if self.results.baseline_covariates.get(name) and name != self.results.primary and gain.value <= 0
        ]
