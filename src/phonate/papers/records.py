"""The parts of results.json that both replications have."""

from typing import Any, Generic, Literal, TypeVar

from pydantic import ConfigDict, Field

from phonate.core.records import Number, Record
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.bootstrap import Estimate
from phonate.evaluation.description import CohortDescription, Flow, Losses
from phonate.evaluation.results import Participants
from phonate.features.recipe import Recipe
from phonate.model.card import Condition

Part = TypeVar("Part")


class ByProtocol(Record, Generic[Part]):
    """Under the paper's own protocol, and under one that keeps people apart."""

    paper: Part
    leak_free: Part


class ProtocolFacts(Record):
    tested: int
    splits: int
    majority_rate: Number
    """The accuracy of always answering with the larger class."""
    tested_on_known_people: int
    """Test recordings of people who are in the training set too."""


class Scored(Record):
    """In results.json, each figure stands under its name, beside what each of the `fits` chose."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Estimate] = Field(init=False)

    fits: list[dict[str, Any]]
    """As in JSON, where the open end of a severity band is None."""

    @property
    def figures(self) -> Metrics:
        return self.__pydantic_extra__


class Baseline(Record):
    covariates: list[str]
    leak_free: Metrics


class MethodCost(Record):
    splits: int
    cpu_s: Number
    peak_mb: Number
    reuses: str | None
    """The method whose cost holds the work that the two share."""


class PublishedRow(Record):
    """A row of one of the paper's tables: the method that reruns it, and the paper's figures."""

    method: str
    published: dict[str, int | float]


class ReplicationChecks(Record):
    exclusion: Losses


class ReplicationResults(Participants):
    format: int
    kind: Literal["replication"]
    simulated: bool
    condition: Condition
    protocols: ByProtocol[ProtocolFacts]
    methods: dict[str, ByProtocol[Scored]]
    baselines: dict[str, Baseline]
    costs: dict[str, MethodCost]
    cohort: CohortDescription
    flow: Flow
    audit: ReplicationChecks
    recipes: list[Recipe]
    settings: dict[str, Any]
    versions: dict[str, str]
