"""The work of `phonate screen`, apart from its options, so that it can run without loading the parser."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonate.cli.answers import answer_in_figures, record_in_words
from phonate.cli.printing import print_findings, say
from phonate.core.errors import UsageError
from phonate.core.files import existing_path
from phonate.core.progress import log

if TYPE_CHECKING:
    from phonate.features.batch import Batch
    from phonate.model.card import Card
    from phonate.model.screening import Screening

SOME_UNANSWERED = 1


def screen_files(
    model: Path, files: Sequence[Path], batch: "Batch | None", *, severity: float | None, as_json: bool
) -> int:
    """Print each file's answer, and return the exit status. Without a `batch`, the files are read in this process."""
    from phonate.model.model import load_model

    screener, paths = load_model(model), _existing_files(files)
    if len(screener.card.tasks) > 1:
        takes = " ".join(f"--take {shlex.quote(f'{task.name}=FILE')}" for task in screener.card.tasks)
        raise UsageError(f"This model takes a visit of several tasks. Give any of them, as in: {takes}")
    if severity is not None and screener.card.severity is None:
        log.warning("This model does not use severity.")
    unanswered = False
    one_by_one = (screener.screen(path, severity=severity) for path in paths)
    for screening in screener.screen_files(paths, severity=severity, batch=batch) if batch else one_by_one:
        unanswered |= not screening.answered
        if as_json:
            print(json.dumps(screening.to_json()), flush=True)
        else:
            print_screening(screening, screener.card)
    if not as_json:
        _print_record(screener.card)
    return SOME_UNANSWERED if unanswered else 0


def screen_visit(
    model: Path, takes: Sequence[str], *, severity: float | None, channel: int | None, as_json: bool
) -> int:
    """Print the one answer for these TASK=FILE, and return the exit status."""
    from phonate.model.model import load_model

    visit: dict[str, list[Any]] = {}
    for take in takes:
        task, _, file = take.partition("=")
        if not (task and file):
            raise UsageError(f"Write each take as --take TASK=FILE, not {take!r}.")
        visit.setdefault(task, []).extend(_existing_files([Path(file).expanduser()]))
    screener = load_model(model)
    screening = screener.screen_visit(visit, severity=severity, channel=channel)
    if as_json:
        print(json.dumps(screening.to_json()))
    else:
        print_screening(screening, screener.card)
        _print_record(screener.card)
    return SOME_UNANSWERED if screening.reason else 0


def print_screening(screening: "Screening", card: "Card") -> None:
    detail = answer_in_figures(screening, card) if screening.answered else screening.reason
    say(f"{screening.file or 'The visit'}: {screening.result} ({detail})")
    for words in (screening.message, *screening.notes):
        say(words, indent=2)


def _print_record(card: "Card") -> None:
    say()
    say(
        f"On held-out people in its study of {card.cohort.get('people')}, this model ({card.method}) "
        f"{record_in_words(card)}"
    )
    print_findings(card.findings)


def _existing_files(files: Sequence[Path]) -> list[Path]:
    paths = [existing_path(file) for file in files]
    for path in filter(Path.is_dir, paths):
        raise UsageError(f"{path} is a folder. Give the recordings in it, for instance as {path / '*.wav'}.")
    return paths
