"""From a cohort of sustained vowels to a screening model whose accuracy can be believed.

A research tool, not a medical device.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from phonate.core.version import __version__

# ONNX Runtime reports its use to Microsoft, under a lasting device id, unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Imported on first use, so that `phonate --help` and scoring never wait for the training libraries.
_HOMES = {
    "Audio": "audio.signal",
    "AudioError": "core.errors",
    "Cohort": "cohort.cohort",
    "FeatureExtractor": "methods.preparation.extractor",
    "MRMR": "methods.preparation.mrmr",
    "Model": "model.model",
    "ModelError": "core.errors",
    "OZKANCA_COLUMNS": "papers.ozkanca.replicate",
    "OwnMethod": "methods.own",
    "Patient": "workflows.patient",
    "PhonateError": "core.errors",
    "Replication": "papers.results",
    "Screening": "model.screening",
    "SeverityRule": "methods.fusion.severity",
    "SeverityThreshold": "methods.fusion.severity",
    "Study": "workflows.results",
    "Tracking": "workflows.track",
    "UsageError": "core.errors",
    "collect": "app.collection.running",
    "contours": "features.extract",
    "example_protocol": "app.collection.protocol_file",
    "extract": "features.extract",
    "fetch_encoder": "features.pretrained.weights",
    "import_mpower": "cohort.mpower.importer",
    "invite": "app.collection.invitations",
    "load_audio": "audio.decode",
    "load_model": "model.model",
    "measure": "workflows.measure",
    "measure_patient": "workflows.patient",
    "read_cohort": "cohort.read",
    "read_norms": "cohort.controls",
    "replicate_ozkanca": "papers.ozkanca.replicate",
    "replicate_singh_xu": "papers.singh_xu.replicate",
    "revoke": "app.collection.invitations",
    "run_study": "workflows.study",
    "simulate": "simulation.cohorts",
    "textgrid_of": "workflows.marks",
    "track": "workflows.track",
    "validate": "workflows.validate",
    "vowel_space": "workflows.measure",
    "withdraw": "app.collection.withdrawal",
    "write_features": "workflows.features",
    "write_measures": "workflows.measure",
}
__all__ = ["__version__", *_HOMES]

if TYPE_CHECKING:
    from phonate.app.collection.invitations import invite as invite
    from phonate.app.collection.invitations import revoke as revoke
    from phonate.app.collection.protocol_file import example_protocol as example_protocol
    from phonate.app.collection.running import collect as collect
    from phonate.app.collection.withdrawal import withdraw as withdraw
    from phonate.audio.decode import load_audio as load_audio
    from phonate.audio.signal import Audio as Audio
    from phonate.cohort.cohort import Cohort as Cohort
    from phonate.cohort.controls import read_norms as read_norms
    from phonate.cohort.mpower.importer import import_mpower as import_mpower
    from phonate.cohort.read import read_cohort as read_cohort
    from phonate.core.errors import AudioError as AudioError
    from phonate.core.errors import ModelError as ModelError
    from phonate.core.errors import PhonateError as PhonateError
    from phonate.core.errors import UsageError as UsageError
    from phonate.features.extract import contours as contours
    from phonate.features.extract import extract as extract
    from phonate.features.pretrained.weights import fetch_encoder as fetch_encoder
    from phonate.methods.fusion.severity import SeverityRule as SeverityRule
    from phonate.methods.fusion.severity import SeverityThreshold as SeverityThreshold
    from phonate.methods.own import OwnMethod as OwnMethod
    from phonate.methods.preparation.extractor import FeatureExtractor as FeatureExtractor
    from phonate.methods.preparation.mrmr import MRMR as MRMR
    from phonate.model.model import Model as Model
    from phonate.model.model import load_model as load_model
    from phonate.model.screening import Screening as Screening
    from phonate.papers.ozkanca.replicate import OZKANCA_COLUMNS as OZKANCA_COLUMNS
    from phonate.papers.ozkanca.replicate import replicate_ozkanca as replicate_ozkanca
    from phonate.papers.results import Replication as Replication
    from phonate.papers.singh_xu.replicate import replicate_singh_xu as replicate_singh_xu
    from phonate.simulation.cohorts import simulate as simulate
    from phonate.workflows.features import write_features as write_features
    from phonate.workflows.marks import textgrid_of as textgrid_of
    from phonate.workflows.measure import measure as measure
    from phonate.workflows.measure import vowel_space as vowel_space
    from phonate.workflows.measure import write_measures as write_measures
    from phonate.workflows.patient import Patient as Patient
    from phonate.workflows.patient import measure_patient as measure_patient
    from phonate.workflows.results import Study as Study
    from phonate.workflows.study import run_study as run_study
    from phonate.workflows.track import Tracking as Tracking
    from phonate.workflows.track import track as track
    from phonate.workflows.validate import validate as validate
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'phonate' has no attribute {name!r}")
        return getattr(import_module(f"phonate.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted(__all__)
