"""The default method: one recipe for every cohort.

Clinical measures are few and steady; AVEC 2013 is broad and finds what they miss. Each gets a linear model and
trees, with fixed regularisation, since tuning on a hundred people fits noise. All that the cohort chooses is
whether to lean towards one set, and never so far as to drop the other.
"""

from sklearn.base import BaseEstimator

from phonate.methods.classifiers.logistic import ShrunkLogistic
from phonate.methods.classifiers.trees import BoostedTrees, ExtraTrees
from phonate.methods.fusion.blend import Blend
from phonate.methods.inputs import SEVERITY, TABLE
from phonate.methods.method import Method
from phonate.methods.preparation.scaling import Scale

PHONE_RATE_HZ = 16_000  # every phone delivers this much
_BROAD, _CLINICAL = ["avec2013"], ["dysphonia", SEVERITY]
_LEANINGS = ((1, 1, 1, 1), (4, 4, 1, 1), (1, 1, 4, 4))


def _for_recordings() -> list[BaseEstimator]:
    broad = [(ShrunkLogistic(), _BROAD), (BoostedTrees(), _BROAD)]
    clinical = [(ShrunkLogistic(), _CLINICAL), (ExtraTrees(), _CLINICAL)]
    return [Scale("robust"), Blend([*broad, *clinical])]


FOR_RECORDINGS = Method(
    "auto",
    ("avec2013", "dysphonia"),
    _for_recordings,
    "a blend of logistic regression and boosted trees on AVEC 2013 with logistic regression and extra trees "
    "on clinical voice measures, all robustly scaled",
    grid={"weights": _LEANINGS},
    max_rate=PHONE_RATE_HZ,
    levelled=True,
)
FOR_TABLES = Method(
    "auto",
    (TABLE,),
    lambda: [Scale("robust"), Blend([(ShrunkLogistic(), ()), (BoostedTrees(), ())])],
    "a blend of logistic regression and boosted trees on ready features, robustly scaled",
)
