"""The default method: one recipe for every cohort.

A room changes the pitch least, so the pitch has models of its own, and half the say. The other half hears
everything, less what rooms change. Regularisation is fixed, since tuning on a hundred people fits noise.
"""

from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline

from phonate.graph.limits import RATE_HZ
from phonate.methods.classifiers.logistic import ShrunkLogistic
from phonate.methods.classifiers.trees import BoostedTrees, ExtraTrees
from phonate.methods.fusion.blend import Blend
from phonate.methods.inputs import COPIES, SEVERITY, TABLE
from phonate.methods.method import Method
from phonate.methods.preparation.rooms import RoomWhitening
from phonate.methods.preparation.scaling import Scale


def for_utterances() -> list[BaseEstimator]:
    """For syllables or speech, which have a few measures each."""
    return [RoomWhitening(), Blend([(ShrunkLogistic(), ()), (ExtraTrees(), ())])]


def _for_recordings() -> list[BaseEstimator]:
    member = make_pipeline(*for_utterances())
    return [Blend([(member, ["pitch-swings", SEVERITY]), (member, ())])]


FOR_RECORDINGS = Method(
    "auto",
    ("pitch-swings", "sound-swings"),
    _for_recordings,
    "a blend of logistic regression and extra trees on the swings of the pitch, and on those of the whole sound, "
    "both scaled so as to ignore what simulated rooms and microphones change",
    max_rate=RATE_HZ,
    fitting_only=(COPIES,),
)
FOR_TABLES = Method(
    "auto",
    (TABLE,),
    lambda: [Scale("robust"), Blend([(ShrunkLogistic(), ()), (BoostedTrees(), ())])],
    "a blend of logistic regression and boosted trees on ready features, robustly scaled",
)
