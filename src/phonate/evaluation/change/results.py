"""The content of the results.json that `track` writes. It names nobody."""

from typing import Literal

from phonate.core.records import Number, Record
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.measures import ScaleName
from phonate.evaluation.results import WordedFinding

Spacing = Literal["days", "same-day", "undated"]
"""How far apart the visits were that gave the noise."""


class Reliability(Record):
    """Of one measure's mean over a visit. Standard deviations and limits are on its `scale`."""

    label: str
    unit: str
    task: str
    scale: ScaleName
    spacing: Spacing
    people: int
    icc: Number
    icc_low: Number
    icc_high: Number
    sem: Number
    mdc95: Number
    mdc95_low: Number
    mdc95_high: Number
    takes: Number
    """The usual number in a visit, for which `mdc95` holds."""
    take_sd: Number
    day_sd: Number
    changing_people: int
    """Those whose lasting step or trend was not counted as noise."""
    comparisons: int
    beyond_noise: int
    from_pairs: bool = False
    """Whether most people have only two visits, so that real change can widen the limit."""


class FollowedModel(Record):
    """What the model's own study found."""

    method: str
    validated: Metrics
    findings: list[WordedFinding]


class TrackResults(Record):
    format: int
    kind: Literal["track"]
    simulated: bool
    people: int
    visits: int
    recordings: int
    reliability: dict[str, Reliability]
    untracked: dict[str, str]
    """Why each other measure or column has no figures."""
    excluded: dict[str, int]
    """The recordings left out, by reason."""
    unscored: dict[str, int]
    """The recordings that were measured but that the model did not score, by reason."""
    model: FollowedModel | None = None
    new_setups: int
    """How often somebody's comparisons start afresh with another phone or room."""
    people_compared: int
    people_standing_out: int
    rate: int | None
    command: str
    versions: dict[str, str]
