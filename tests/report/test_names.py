"""What a reader is shown in place of codes and long names."""

import re

import pytest

from phonate.features.recipe import Recipe
from phonate.features.sets import FEATURE_SETS
from phonate.report.charts import told_apart
from phonate.report.feature_names import feature_in_words
from tests.report.cohorts import cohort, table


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_every_feature_has_words_of_its_own(name):
    names = Recipe.plan(name, rate=8_000, durations=[1], trim=None).names()[:2300]
    words = [feature_in_words(f"{name}.{one}") for one in names]
    assert len(set(words)) == len(names)
    assert [one for one in words if re.search(r"[_\[.]\D|[a-z]{2}[A-Z]", one)] == []


def test_a_users_column_keeps_its_name():
    assert [feature_in_words(name) for name in ("pitch_x", "MDVP:RAP", "a.b")] == [
        "pitch_x",
        "MDVP:RAP",
        "a.b",
    ]


@pytest.mark.parametrize(
    "form", ["University Hospital {} Department of Neurology", "x" * 30 + "{}" + "x" * 30]
)
def test_long_names_are_never_cut_until_they_are_alike(form):
    texts = told_apart([form.format(side) for side in ("North", "South", "East")], 13)
    assert len(set(texts)) == 3 and max(map(len, texts)) <= 13


def test_a_filter_on_a_few_people_does_not_name_them():
    rows = table(people=4, visits=3).assign(nickname=lambda rows: rows["person"] + "x")
    for column, value in (("person", "zq0001"), ("nickname", "zq0001x")):
        assert ("where", f"{column}=VALUE") in cohort(rows, where={column: value}).options
    assert ("where", "sex=female") in cohort(table(), where={"sex": "female"}).options
