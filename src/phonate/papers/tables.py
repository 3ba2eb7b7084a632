"""A replication's tables as text, which the page and the terminal both show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from phonate.core.wording import listed
from phonate.evaluation.binary.metrics import Metrics
from phonate.evaluation.bootstrap import Estimate
from phonate.papers.records import PublishedRow, ReplicationResults
from phonate.report.labels import sentence_case
from phonate.report.numbers import interval, number

METRICS = {"accuracy": "accuracy", "balanced_accuracy": "balanced", "auc": "AUC"}
PUBLISHED, PAPERS_PROTOCOL, LEAK_FREE_PROTOCOL = "Published", "Paper’s protocol", "Leak-free"


@dataclass(frozen=True)
class TextTable:
    """Each row starts with its name. `columns` gives the headings of the rest, under those of their groups."""

    title: str
    stub: str
    columns: Mapping[str, Sequence[str]]
    rows: Sequence[Sequence[str]]
    note: str = ""

    @property
    def headings(self) -> list[tuple[str, str, bool]]:
        """Each column's group and heading, and whether it is the first of its group."""
        return [
            (group, name, not place)
            for group, names in self.columns.items()
            for place, name in enumerate(names)
        ]

    def as_text(self) -> list[Sequence[str]]:
        groups = [group * opens for group, _, opens in self.headings]
        headings = [name for _, name, _ in self.headings]
        return [*[["", *groups]] * any(groups), [self.stub, *headings], *self.rows]


def value(estimate: Estimate | None, form: str = ".2f") -> str:
    return number(estimate.value if estimate else None, form)


def ranged(estimate: Estimate | None, form: str = ".2f") -> str:
    return interval(estimate, form) if estimate and estimate.measured else number(None)


def accuracy_table(
    results: ReplicationResults,
    title: str,
    stub: str,
    rows: Mapping[str, PublishedRow],
    note: str = "",
    *,
    baseline: bool = False,
) -> TextTable:
    """The three protocols side by side. `rows` are by the names that the table gives them."""
    # With people on both sides of the split, an interval would make a leaky figure look sound.
    one_split = value if results.protocols.paper.tested_on_known_people else ranged

    def line(name: str, published: float | None, paper: Metrics, leak_free: Metrics) -> list[str]:
        return [
            name,
            number(published),
            *((one_split if metric == "accuracy" else value)(paper.get(metric)) for metric in METRICS),
            *(ranged(leak_free.get(metric)) for metric in METRICS),
        ]

    lines = []
    for name, row in rows.items():
        scored = results.methods.get(row.method)
        figures = (scored.paper.figures, scored.leak_free.figures) if scored else ({}, {})
        lines.append(line(name, row.published.get("accuracy"), *figures))
    if baseline and (found := results.baselines.get("age-sex")):
        lines.append(line(f"{sentence_case(listed(found.covariates))} alone", None, {}, found.leak_free))
    guesses = [number(figure) for _, facts in results.protocols for figure in (facts.majority_rate, 0.5, 0.5)]
    lines.append(["Always the larger class", number(None), *guesses])
    headings = list(METRICS.values())
    return TextTable(
        title,
        stub,
        {PUBLISHED: ["accuracy"], PAPERS_PROTOCOL: headings, LEAK_FREE_PROTOCOL: headings},
        lines,
        note,
    )


def cost_table(results: ReplicationResults, names: Sequence[str]) -> TextTable:
    costs = {name: results.costs[name] for name in names if name in results.costs}
    rows = [
        [
            name + " *" * bool(cost.reuses),
            number(cost.cpu_s / cost.splits, ",.2f"),
            number(cost.peak_mb, ",.1f"),
        ]
        for name, cost in costs.items()
    ]
    note = (
        "Tuning, fitting and scoring on one thread, without measuring the recordings. Memory is a "
        "split’s rows and what the process grew by."
    )
    if any(cost.reuses for cost in costs.values()):
        note += " * Without the work that it shares with another method, which is counted there."
    return TextTable("What each method cost", "Method", {"": ["CPU seconds a split", "peak MB"]}, rows, note)
