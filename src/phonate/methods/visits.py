"""Any method on visits of several tasks: a form of it for each task, and their fusion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

from sklearn.base import BaseEstimator

from phonate.features.sets import feature_set
from phonate.features.tasks import TASKS
from phonate.methods import auto
from phonate.methods.fusion.tasks import Part, TaskFusion, block_name
from phonate.methods.inputs import SEVERITY, Layout
from phonate.methods.method import Method


@dataclass(frozen=True)
class VisitMethod(Method):
    """Its `features` and `fitting_only` are those of its `tasks`, each under its `block_name`."""

    tasks: Mapping[str, Method] = field(default_factory=dict)

    def would_hold_audio(self) -> bool:
        return any(method.would_hold_audio() for method in self.tasks.values())

    def tuned(self, layout: Layout, seed: int) -> TaskFusion:
        parts = []
        for task, method in self.tasks.items():
            spans = [layout[block_name(task, name)] for name in method.features]
            start, stop = spans[0].start, spans[-1].stop
            shared = layout[SEVERITY] if self.severity == "feature" else slice(0)
            own = {
                name: slice(span.start - start, span.stop - start)
                for name, span in zip(method.features, spans, strict=True)
            } | {SEVERITY: slice(stop - start, stop - start + 1)}
            estimator = replace(method, adjusted=self.adjusted).tuned(own, seed)
            parts.append(Part(task, estimator, slice(start, stop), shared))
        return TaskFusion(parts)


def for_task(method: Method, kind: str | None) -> Method:
    """The method with the task's own measures in place of any that need a held vowel. A table has no `kind`."""
    if kind in (None, "vowel"):
        return method
    names = {name: TASKS[kind].features if feature_set(name).of_vowel else name for name in method.features}
    is_auto = method.steps == auto.FOR_RECORDINGS.steps
    steps = auto.for_utterances if is_auto else partial(_steps_with_blocks, method, names)
    return replace(method, features=tuple(dict.fromkeys(names.values())), steps=steps)


def _steps_with_blocks(method: Method, names: Mapping[str, str]) -> Sequence[BaseEstimator]:
    def rename(step: BaseEstimator) -> BaseEstimator:
        if hasattr(step, "members"):  # a blend, of classifiers or of regressors
            step.members = [
                (rename(member), list(dict.fromkeys(names.get(name, name) for name in blocks)))
                for member, blocks in step.members
            ]
        return step

    return [rename(step) for step in method.steps()]


def fused(method: Method, tasks: Mapping[str, Method]) -> Method:
    """`tasks` has the method's form for each task. A method that uses no voice stays as it is."""
    if not method.features:
        return method
    settings: dict[str, Any] = {one.name: getattr(method, one.name) for one in fields(method)} | {
        blocks: tuple(block_name(task, name) for task, own in tasks.items() for name in getattr(own, blocks))
        for blocks in ("features", "fitting_only")
    }
    return replace(
        VisitMethod(**settings, tasks=tasks),
        summary=f"{method.summary}; fitted to each task with that task’s measures, and fused inside the folds",
    )
