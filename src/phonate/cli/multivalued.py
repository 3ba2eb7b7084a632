"""The figures of a score or of groups, as `study` and `validate` print them."""

from typing import TYPE_CHECKING

from phonate.cli.printing import print_table, say

if TYPE_CHECKING:
    from phonate.evaluation.binary.metrics import Metrics
    from phonate.evaluation.multivalued.results import MultivaluedResults


def print_figures(results: "MultivaluedResults") -> None:
    from phonate.report.multivalued.kinds import wording_of
    from phonate.report.numbers import interval

    words = wording_of(results)

    def table(corner: str, rows: "dict[str, Metrics]") -> None:
        def cell(figures: "Metrics", name: str) -> str:
            return words.stated(name, figures[name]) if name in figures and figures[name].measured else "–"

        lines = [
            [title, *(cell(figures, name) for name in words.by_level)] for title, figures in rows.items()
        ]
        print_table([[corner, *(words.names[name] for name in words.by_level)], *lines])
        say()

    table(
        "",
        results.methods
        | {f"{words.baseline(name)} (baseline)": one for name, one in results.baselines.items()},
    )
    if by_group := words.details.by_group:
        pairs = [[" / ".join(one.groups), interval(one.auc)] for one in by_group.pairs]
        print_table([["pair", "AUC"], *pairs])
        say()
        counts = [
            [name, *(f"{count:.1f}" for count in row.values())] for name, row in by_group.confusion.items()
        ]
        print_table([["people, named as", *by_group.confusion], *counts])
        say()
    if held := results.audit.hold_out:
        levels = {one.level: one.figures or {} for one in held.levels}
        table(f"each {held.by} held out", levels | {"all together": held.figures})
