"""Streaming the features of many recordings to a CSV or Parquet file."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from phonate.core.errors import UsageError
from phonate.core.files import atomic_file, sweep_leftovers
from phonate.core.progress import log
from phonate.features.batch import Batch
from phonate.features.cache import JobResult
from phonate.features.jobs import Extract, Probe
from phonate.features.names import FILE, PROBLEM
from phonate.features.recipe import Recipe, common_rate, feature_names
from phonate.features.sets import feature_set
from phonate.features.table_formats import Row, Table, write_csv, write_parquet


def plan_recipes(
    paths: Sequence[Path], sets: Sequence[str], *, trim: str | None, rate: int | None, batch: Batch
) -> list[Recipe]:
    """Recipes at the recordings' common rate and window."""
    entries = list(dict.fromkeys(map(feature_set, sets)))
    for entry in entries:  # a wrong option should not wait for the files to be read
        Recipe.plan(entry.name, rate=rate or 16_000, durations=[1], trim=trim)
    probed = [outcome for (outcome,) in batch.run(paths, [Probe()], "Opening")]
    facts = [outcome.facts for outcome in probed if outcome.facts]
    if not facts:
        raise UsageError(f"No recording could be read. {probed[0].message if probed else ''}".strip())
    rate = rate or common_rate([fact["rate"] for fact in facts])
    durations = [fact["duration_s"] for fact in facts]
    recipes = [Recipe.plan(entry.name, rate=rate, durations=durations, trim=trim) for entry in entries]
    log.info(describe_recipes(recipes))
    if upsampled := sum(fact["rate"] < rate for fact in facts):
        log.warning(
            f"{upsampled} recordings have a lower rate, so their spectral features are not comparable."
        )
    return recipes


def describe_recipes(recipes: Sequence[Recipe]) -> str:
    rates = " and ".join(f"{rate:,}" for rate in sorted({recipe.rate for recipe in recipes}))
    windows = {f", with a window of {recipe.window_s:g} s" for recipe in recipes if recipe.window_s}
    return f"Analysing at {rates} Hz{''.join(windows)}."


def write_table(
    files: Sequence[tuple[str, Path | JobResult]],
    own_columns: Mapping[str, Sequence[str]],
    recipes: Sequence[Recipe],
    output: Path,
    batch: Batch,
) -> Mapping[str, int]:
    """One row per named file, in order. Returns how many rows have each problem ("" for none).

    A file that could not even be found comes with its `JobResult` in place of a path. `own_columns` are the
    user's, and stand before the features.
    """
    names = feature_names(recipes)
    computed = batch.run(
        [path for _, path in files if isinstance(path, Path)], [*map(Extract, recipes)], "Measuring"
    )
    problems: Counter[str] = Counter()

    def rows() -> Iterator[Row]:
        for (name, path), *own in zip(files, *own_columns.values(), strict=True):
            outcomes = next(computed) if isinstance(path, Path) else [path]
            reason = next((outcome.reason for outcome in outcomes if outcome.reason), "")
            problems[reason] += 1
            parts = [outcome.values for outcome in outcomes if outcome.values is not None]
            values = (
                np.full(len(names), np.nan, np.float32) if reason else np.concatenate(parts, dtype=np.float32)
            )
            yield Row([name.encode(errors="replace").decode(), reason, *own], values)

    write = write_csv if output.suffix.lower() == ".csv" else write_parquet
    sweep_leftovers(output.parent)
    with atomic_file(output) as scratch:
        with scratch.open("wb") as file:
            write(Table([FILE, PROBLEM, *own_columns], names, rows(), len(files)), file)
        if not problems[""]:
            reasons_met = ", ".join(f"{count} {reason}" for reason, count in problems.items() if count)
            raise UsageError(
                f"No recording gave features ({reasons_met}). `phonate measure` explains each file."
            )
    return problems
