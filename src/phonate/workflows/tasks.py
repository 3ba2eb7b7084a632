"""Finding out which task each recording of a cohort is."""

from collections import Counter

from phonate.cohort.cohort import Cohort
from phonate.core.arguments import argument
from phonate.core.errors import UsageError
from phonate.core.progress import log
from phonate.features.batch import Batch
from phonate.features.jobs import TaskHeard
from phonate.features.task_names import kind_named

MOST_TASKS = 30
_LISTENED_TO = 15


def task_names(cohort: Cohort) -> list[str]:
    return sorted(set(cohort.recordings.get("task", ())) - {""})


def with_kinds(cohort: Cohort, batch: Batch) -> Cohort:
    """With each recording's `kind`: vowel, syllables or speech. A name that does not say is settled by listening."""
    if not cohort.has_audio or "kind" in cohort.recordings or not task_names(cohort):
        return cohort
    tasks = with_task_named(cohort).recordings["task"].reindex(cohort.recordings.index)
    kinds = {task: kind_named(task) or _heard(task, cohort, batch) for task in task_names(cohort)}
    return cohort.with_recordings(kind=[kinds.get(task, "vowel") for task in tasks])


def _heard(task: str, cohort: Cohort, batch: Batch) -> str:
    paths = cohort.recordings["path"][cohort.recordings["task"] == task].tolist()
    results = batch.run(paths[:: -(-len(paths) // _LISTENED_TO)], [TaskHeard()], "Listening")
    votes = Counter(result.facts["task"] for (result,) in results if result.facts and result.facts["task"])
    kind = votes.most_common(1)[0][0] if votes else "vowel"
    log.info(f"The task {task!r} is measured as {kind}, which most of its recordings sound like.")
    return str(kind)


def has_visits(cohort: Cohort) -> bool:
    """Whether the visit is what gets predicted: with several tasks, or with one that is no held vowel."""
    return len(task_names(cohort)) > 1 or bool(set(cohort.recordings.get("kind", ())) - {"vowel"})


def with_task_named(cohort: Cohort) -> Cohort:
    names = task_names(cohort)
    if len(names) > MOST_TASKS:
        raise UsageError(
            f"The column {cohort.columns.task!r} names {len(names):,} tasks, and a study takes at most {MOST_TASKS}. "
            f"Give repeats of a task one name, or name another column with {argument('task')}."
        )
    if len(names) == 1:
        return cohort.with_recordings(task=names[0])
    return cohort.without(cohort.recordings["task"] == "", "missing-task", "The row names no task.")
