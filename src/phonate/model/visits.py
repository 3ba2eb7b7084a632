"""From the takes of a visit to the one row that a model scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from phonate.core.errors import UsageError
from phonate.core.wording import listed
from phonate.features.recipe import Recipe, feature_names
from phonate.features.sets import feature_set
from phonate.model.card import Card, ModelTask


@dataclass(frozen=True, eq=False)
class Take:
    """One recording of a visit: the values of each of its task's recipes, or the reason why it has none."""

    task: str
    file: str | None
    values: tuple[np.ndarray, ...] = ()
    reason: str | None = None
    message: str | None = None
    notes: tuple[str, ...] = ()


def task_of(card: Card, name: str) -> ModelTask:
    """By its name in the study, or by its kind if the model has only one of that kind."""
    key = " ".join(str(name).casefold().split())
    tasks = card.visit_tasks
    found = [task for task in tasks if task.name == key] or [task for task in tasks if task.kind == key]
    if len(found) != 1:
        raise UsageError(
            f"This model has no task {name!r}. It takes {listed([repr(task.name) for task in tasks])}."
        )
    return found[0]


def mean_of_takes(values: np.ndarray, recipe: Recipe | None = None) -> np.ndarray:
    """Of the rows that have each value. A mean of frames would be no voice at all, so those are the first take's."""
    if len(values) == 1 or (recipe and feature_set(recipe.features).windowed):
        return values[0]
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)


def visit_row(tasks: Iterable[ModelTask], takes: Sequence[Take]) -> np.ndarray:
    """Each task's values side by side, with NaN for a task that has no usable take."""
    parts = [np.zeros(0)]
    for task in tasks:
        own = [take.values for take in takes if take.task == task.name and not take.reason]
        if own:
            parts += [
                mean_of_takes(np.array(each), recipe)
                for recipe, *each in zip(task.recipes, *own, strict=True)
            ]
        else:
            parts.append(np.full(len(feature_names(task.recipes)), np.nan))
    return np.concatenate(parts, dtype=np.float32)


def notes_on(tasks: Iterable[ModelTask], takes: Sequence[Take]) -> tuple[str, ...]:
    """What a visit's answer lacks, then each take's own notes."""
    used = {take.task for take in takes if not take.reason}
    lacking = [task.name for task in tasks if task.name not in used]
    notes = (
        [
            f"The answer rests on fewer tasks than it could, and so is less certain. It lacks {listed(lacking)}."
        ]
        if lacking and used
        else []
    )
    for take in takes:
        notes += [f"{take.task}: A take was left out. {take.message}"] * bool(take.reason and len(takes) > 1)
        notes += [f"{take.task}: {note}" for note in take.notes]
    return tuple(dict.fromkeys(notes))
