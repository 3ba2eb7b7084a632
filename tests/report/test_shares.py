"""Each share has one denominator, which its sentence names."""

import pandas as pd
import pytest

from phonate.report.summary import losses_sentence
from phonate.workflows.study import run_study
from tests.report.cohorts import cohort, table


@pytest.mark.parametrize(
    ("recordings_of_first", "lost", "sentence", "caveat"),
    [
        (61, slice(1, 60), "60 of the controls’ 100 recordings (60%)", "60% of a group’s recordings"),
        (161, slice(162, 172, 2), "leaves 6 of 40 controls with none", "15% of a group’s people"),
    ],
)
def test_losses_are_counted_in_what_the_sentence_names(recordings_of_first, lost, sentence, caveat):
    first = table(people=1, visits=recordings_of_first, seed=1)
    rows = pd.concat([first, table()[1:]], ignore_index=True)
    rows.loc[lost, "mfcc_0":"mfcc_5"] = None
    results = run_study(cohort(rows), "table-logistic", repeats=1, jobs=1).record
    assert sentence in losses_sentence(results.audit.exclusion)
    assert caveat in results.verdict.grounds
