"""Results as text for a terminal."""

import re
import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from phonate.core.progress import log

if TYPE_CHECKING:
    from phonate.cohort.cohort import Exclusion
    from phonate.evaluation.results import Participants

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_NAMED_EXCLUSIONS = 5


def printable(text: str) -> str:
    """Users' text stays text: no escape sequence reaches the terminal, and no character fails to encode."""
    encoding = sys.stdout.encoding or "utf-8"
    return _CONTROL.sub("?", text).encode(encoding, "replace").decode(encoding)


def say(text: str = "", indent: int = 0) -> None:
    width = min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else sys.maxsize
    margin = " " * indent
    print(
        textwrap.fill(
            printable(text),
            width,
            initial_indent=margin,
            subsequent_indent=margin,
            break_long_words=False,
            break_on_hyphens=False,
        )
    )


def print_table(rows: Sequence[Sequence[str]], indent: int = 0) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(printable(" " * indent + "  ".join(map(str.ljust, row, widths)).rstrip()))


def print_findings(findings: Iterable[Mapping[str, Any]]) -> None:
    for finding in findings:
        say(f"{finding['code']}:")
        say(finding["message"], indent=2)


def print_cohort(participants: "Participants", simulated: bool) -> None:
    """Who was left out, and how many the figures rest on."""
    log_exclusions(participants.excluded, "results.json")
    note = " The voices are simulated." * simulated
    say(f"{participants.people:,} people, {participants.recordings:,} recordings; 95% intervals.{note}")


def log_exclusions(excluded: Sequence["Exclusion"], listed_in: str | None = None) -> None:
    for reason, count in Counter(one.reason for one in excluded).items():
        log.info(f"Left out {count} ({reason}){'.' if reason in ('filtered', 'not-sampled') else ':'}")
        if reason not in ("filtered", "not-sampled"):
            for one in [one for one in excluded if one.reason == reason][:_NAMED_EXCLUSIONS]:
                log.info(f"  {one.file}: {one.message}")
            if count > _NAMED_EXCLUSIONS:
                log.info(
                    f"  and {count - _NAMED_EXCLUSIONS} more" + f", listed in {listed_in}" * bool(listed_in)
                )
