"""The default method."""

from phonate.methods.logistic import ShrunkLogistic
from phonate.methods.method import TABLE, Method
from phonate.methods.scaling import Scale

FOR_RECORDINGS = Method(
    "auto",
    ("dysphonia",),
    lambda: [Scale("robust"), ShrunkLogistic()],
    "clinical voice measures, robustly scaled, regularised logistic regression",
    max_rate=16_000,
    levelled=True,
)
FOR_TABLES = Method(
    "auto", (TABLE,), FOR_RECORDINGS.steps, "ready features, robustly scaled, regularised logistic regression"
)
