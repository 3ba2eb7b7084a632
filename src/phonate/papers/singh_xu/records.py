"""The content of results.json for a rerun of Singh & Xu."""

from typing import Literal

from phonate.core.records import Number, Record
from phonate.evaluation.binary.metrics import Metrics
from phonate.papers.records import PublishedRow, ReplicationResults


class FrameRow(PublishedRow):
    frame_s: float
    stride_s: float


class SelectionRow(PublishedRow):
    """The method `base`, with its selector's `C` where it has one, choosing among this many `features`."""

    base: str
    C: float | None
    features: int


class Tables(Record):
    methods: list[PublishedRow]
    frames: list[FrameRow]
    selection: list[SelectionRow]


class Surface(Record):
    """Each has a row for every C, and a column for every γ."""

    accuracy: list[list[Number]]
    balanced_accuracy: list[list[Number]]
    auc: list[list[Number]]


class Sweep(Record):
    C: list[float]
    gamma: list[float]
    paper: Surface
    leak_free: Surface


class SelectedOn(Record):
    training_rows: Metrics
    all_rows: Metrics


class Leak(Record):
    """With the real labels, and with shuffled ones."""

    real: SelectedOn
    shuffled: SelectedOn


class SinghXuResults(ReplicationResults):
    paper: Literal["singh-xu"]
    tables: Tables
    not_run: dict[str, str]
    """Why, for each method that needs a package which is not installed."""
    sweep: Sweep | None
    leak: Leak | None
