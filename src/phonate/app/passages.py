"""What a participant is asked to read, or to speak about, in each of a model's speech tasks."""

from collections.abc import Mapping

from phonate.core.errors import UsageError
from phonate.model.model import Model
from phonate.model.visits import task_of


def checked_passages(model: Model | None, given: Mapping[str, str] | None) -> dict[str, str]:
    """By the model's names for its tasks. Raises `UsageError` unless each speech task has one, and no other has.

    A model does not know what its study's participants said, and reading differs from talking in rate and pauses.
    """
    spoken = [task.name for task in model.card.tasks if task.kind == "speech"] if model else []
    passages = {}
    for name, text in (given or {}).items():
        if model is None or (task := task_of(model.card, name).name) not in spoken:
            raise UsageError(f"--passage is for a model's speech tasks, and {name!r} is none.")
        passages[task] = text.strip()
    for name in spoken:
        if not passages.get(name):
            raise UsageError(
                f"The model's task {name!r} is speech, and the app must ask for it as the study did. Give the text "
                f'that people read, or the topic that they were set, with --passage "{name}=TEXT".'
            )
    return passages
