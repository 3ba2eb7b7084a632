"""One run of a task's graph, which its gate and its sets share."""

from phonate.audio import utterances
from phonate.features.analysis import Analysis
from phonate.graph.utterance import Utterance


def utterance_of(analysis: Analysis, task: str) -> Utterance:
    return utterances.analyse(task, analysis.audio)


def measurable(analysis: Analysis, task: str) -> Utterance:
    """Raises `AudioError` for a recording in which this task cannot be measured at all."""
    utterance = analysis.of(utterance_of, task)
    if utterance.fault in utterances.NOTHING_TO_MEASURE:
        utterances.require_usable(task, utterance)
    return utterance
