import numpy as np
import pytest
from scipy.stats import binomtest

from phonate.cohort.outcome import Binary
from phonate.evaluation.binary.metrics import metrics
from phonate.evaluation.bootstrap import Bootstrap
from phonate.evaluation.crossvalidation import HeldOut
from phonate.evaluation.splits import fitted_elsewhere


def test_a_class_that_is_all_wrong_still_leaves_doubt():
    """No case of 50 is flagged, and one control of 300: other cases might have been."""
    labels = (np.arange(350) < 50).astype(int)
    flagged = (np.arange(350) == 349)[np.newaxis]
    figures = metrics(
        HeldOut(flagged - 0.5, flagged * 1.0, flagged),
        Bootstrap(Binary(labels), fitted_elsewhere(np.arange(350), 0)),
    )
    most_sensitivity = binomtest(0, 50).proportion_ci(method="wilson").high
    assert figures["accuracy"].value == pytest.approx(299 / 350)
    assert figures["balanced_accuracy"].high == pytest.approx((most_sensitivity + 299 / 300) / 2, abs=1e-3)
