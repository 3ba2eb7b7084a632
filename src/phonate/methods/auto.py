"""The default method: one recipe for every cohort.

A room changes the pitch least, so the pitch has models of its own, and half the say. The other half hears
everything, less what rooms change. Regularisation is fixed, since tuning on a hundred people fits noise.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from phonate.graph.limits import RATE_HZ
from phonate.methods import parts
from phonate.methods.inputs import COPIES, SEVERITY, TABLE
from phonate.methods.method import Method

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


def for_utterances() -> list[BaseEstimator]:
    """For syllables or speech, which have a few measures each."""
    return [parts.RoomWhitening(), parts.Blend([(parts.ShrunkLogistic(), ()), (parts.ExtraTrees(), ())])]


def _for_recordings() -> list[BaseEstimator]:
    member = parts.make_pipeline(*for_utterances())
    return [parts.Blend([(member, ["pitch-swings", SEVERITY]), (member, ())])]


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
    lambda: [parts.Scale("robust"), parts.Blend([(parts.ShrunkLogistic(), ()), (parts.BoostedTrees(), ())])],
    "a blend of logistic regression and boosted trees on ready features, robustly scaled",
)
