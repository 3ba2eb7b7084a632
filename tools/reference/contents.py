"""What the Python reference lists. Its examples run as one session, in this order."""

import pkgutil
from typing import Any, NamedTuple


class Topic(NamedTuple):
    file: str
    title: str
    introduction: str
    names: str
    """Separated by spaces. A class that only a call returns has its module in front."""


TOPICS = (
    Topic(
        "measuring.md",
        "Measuring a voice",
        "These read a recording and give its [clinical measures](../dysphonia.md).",
        "load_audio Audio Audio.resampled Audio.with_samples measure workflows.measure:Measurement "
        "workflows.measure:Measurement.to_json write_measures vowel_space textgrid_of "
        "measure_patient Patient Patient.save Patient.to_json read_norms",
    ),
    Topic(
        "features.md",
        "Extracting features",
        "These compute [feature sets](../features.md), for your own analysis.",
        "extract contours write_features fetch_encoder",
    ),
    Topic(
        "cohorts.md",
        "Reading a cohort",
        "These read [a table of recordings](../cohort.md), or make one.",
        "read_cohort Cohort simulate import_mpower cohort.mpower.importer:Imported "
        "cohort.mpower.importer:Imported.summary",
    ),
    Topic(
        "studies.md",
        "Studying a cohort",
        "These train and test models. [File formats](../formats.md) names every part of their results.",
        "run_study Study Study.save validate OwnMethod core.showing:Shown core.showing:Shown.tables "
        "core.showing:Shown.to_frame core.showing:Shown.figures core.showing:Shown.plot",
    ),
    Topic(
        "models.md",
        "Screening with a model",
        "These use the model that a study saved.",
        "load_model Model Model.screen Model.screen_visit Model.save Screening Screening.to_json",
    ),
    Topic(
        "tracking.md",
        "Tracking change",
        "These follow people [over their visits](../change.md).",
        "track Tracking Tracking.save",
    ),
    Topic(
        "collecting.md",
        "Collecting recordings",
        "These [gather a cohort](../collect.md) on participants' phones.",
        "example_protocol collect invite app.collection.invitations:Invitation revoke withdraw",
    ),
    Topic(
        "replications.md",
        "Replicating the papers",
        "These rerun [the two papers](../papers.md) on any cohort.",
        "replicate_singh_xu replicate_ozkanca Replication Replication.save",
    ),
    Topic(
        "estimators.md",
        "Estimators for scikit-learn",
        "These are steps for [a pipeline of your own](../python.md#in-your-own-pipeline), with scikit-learn's "
        "usual methods.",
        "FeatureExtractor MRMR SeverityThreshold SeverityRule",
    ),
    Topic(
        "errors.md",
        "Errors",
        "phonate raises these for input that it cannot use.",
        "PhonateError AudioError ModelError UsageError",
    ),
)


class Entry(NamedTuple):
    name: str
    """Such as `run_study` or `Model.screen`."""
    thing: Any
    is_exported: bool


def entries_of(topic: Topic) -> list[Entry]:
    found = []
    for spelled in topic.names.split():
        module, _, name = spelled.rpartition(":")
        thing = pkgutil.resolve_name(f"phonate{'.' * bool(module)}{module}:{name}")
        found.append(Entry(name, thing, not module and "." not in name))
    return found
