"""What was found in a recording, as a TextGrid that Praat opens beside it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Tier(NamedTuple):
    name: str
    marks: Sequence[tuple[float, float, str]]
    """The start, the end and the label of each, in order. Times are in seconds."""
    points: bool = False
    """Whether each mark is one moment."""


def textgrid(tiers: Sequence[Tier], duration_s: float) -> str:
    """In Praat's long text format. Labels must hold no quotation mark."""
    span = ["xmin = 0", f"xmax = {duration_s!r}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *span]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, 1):
        kind, part = ("TextTier", "points") if tier.points else ("IntervalTier", "intervals")
        entries = (
            [[f"number = {time_s:.4f}", f'mark = "{label}"'] for time_s, _, label in tier.marks]
            if tier.points
            else [
                [f"xmin = {start_s!r}", f"xmax = {stop_s!r}", f'text = "{label}"']
                for start_s, stop_s, label in _without_gaps(tier, duration_s)
            ]
        )
        body = [f'class = "{kind}"', f'name = "{tier.name}"', *span, f"{part}: size = {len(entries)}"]
        for place, entry in enumerate(entries, 1):
            body += [f"{part} [{place}]:", *_indented(entry)]
        lines += _indented([f"item [{number}]:", *_indented(body)])
    return "\n".join([*lines, ""])


def _without_gaps(tier: Tier, duration_s: float) -> Iterator[tuple[float, float, str]]:
    """Praat's intervals cover the whole recording, and none is empty."""
    reached_s = 0.0
    for start_s, stop_s, label in [*tier.marks, (duration_s + 1, duration_s + 1, "")]:
        for edge_s, text in ((start_s, ""), (stop_s, label)):
            if (rounded_s := min(round(edge_s, 4), duration_s)) > reached_s:
                yield reached_s, rounded_s, text
                reached_s = rounded_s


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
