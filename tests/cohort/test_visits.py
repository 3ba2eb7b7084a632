import datetime

import numpy as np
import pandas as pd
import pytest

import phonate
from tests.cohorts import feature_table

DAYS = [
    datetime.datetime(2023, 12, 25, 9),
    datetime.datetime(2024, 1, 2, 9),
    datetime.datetime(2024, 2, 1, 9),
]


def table_of(visits, header="visit", **others):
    """Two people with two takes at each visit, in no order. `hnr` rises with the visit."""
    rows = [
        {"person": person, header: visit, "hnr": 10.0 * place + take + 0.25}
        | {name: values[place] for name, values in others.items()}
        for person in ("ann", "bob")
        for place, visit in enumerate(visits)
        for take in (0, 1)
    ]
    return pd.DataFrame(rows).sample(frac=1, random_state=1)


def read(table, **options):
    return phonate.read_cohort(table, labelled=False, **options)


def assert_in_order(cohort):
    assert cohort.predictors == ("hnr",)
    assert cohort.visits["order"].tolist() == (cohort.features[:, 0] // 10).tolist()
    assert (np.bincount(cohort.occasions) == 2).all()


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%d-%b-%y", "%d%b%Y"),
        *(
            "%B %d, %Y",
            "%a %d %B %Y",
            "%m/%d/%Y %I:%M %p",
            "%Y-%m-%dT%H:%M:%S+13:00",
            "%Y-%m-%dT%H:%M:%S.%fZ",
        ),
    ],
)
def test_every_spelling_of_a_date_gives_the_same_visits(form):
    cohort = read(table_of([day.strftime(form) for day in DAYS], "seen"), visit="seen")
    assert_in_order(cohort)
    assert sorted(set(cohort.visits["visit"])) == ["2023-12-25", "2024-01-02", "2024-02-01"]
    assert np.diff(np.unique(cohort.visits["time"])).tolist() == [8, 30]


@pytest.mark.parametrize(
    "visits",
    [
        DAYS,
        [1000 * int(day.timestamp()) for day in DAYS],
        [1, 2, 10],
        [0, 0.5, 1],
        ["25-Dec-98", "25-Dec-99", "25-Dec-00"],
        ["V1", "Visit 2", "v10"],
        ["Screening", "baseline", "2 weeks", "Month 1", "W12", "1 year", "final"],
        ["pre", "post", "follow-up"],
        ["BL", "FU1", "FU2"],
        ["first", "second", "third"],
        ["Nov 2023", "Jan 2024", "Feb 2024"],
    ],
)
def test_visits_are_put_in_the_order_that_their_names_show(visits):
    assert_in_order(read(table_of(visits)))


def test_the_takes_of_one_day_are_one_visit():
    table = table_of([-4.2625, 5.6431, 12.666], "test_time")
    table["test_time"] += table["hnr"] % 10 / 1000
    cohort = read(table)
    assert_in_order(cohort)
    assert set(cohort.visits["time"]) == {-5, 5, 12}


def test_a_time_column_orders_labels_that_have_no_order_and_is_no_measure():
    assert_in_order(read(table_of(["spring", "autumn", "winter"], time=DAYS)))
    assert_in_order(read(table_of(["spring", "autumn", "winter"], time=[0, 90, 180])))
    cohort = read(table_of([1, 2, 3], time=[9.5, 3.1, 7.7]))
    assert_in_order(cohort)
    assert cohort.visits["time"].isna().all()


@pytest.mark.parametrize(
    ("visits", "message", "remedy"),
    [
        (["01/02/2024", "02/01/2025"], "day or the month first", {"date_order": "day-first"}),
        (["01/12/2024", "02/01/2024"], "day or the month first", {"date_order": "month-first"}),
        (["spring", "autumn"], "order of the visits", {"visit_order": ["Spring", "Autumn"]}),
        (["pre", "week 2", "post"], "order of the visits", {"visit_order": ["pre", "week 2", "post"]}),
        (["baseline", "pre", "post"], "order of the visits", {"visit_order": ["baseline", "pre", "post"]}),
        (["pre", "post-op", "post-therapy"], "order of the visits", None),
        (["day -7", "baseline", "day 7"], "order of the visits", None),
        (["24-03-09", "24-04-06", "24-05-04"], "day or the year first", None),
        (["25/12/2023", "12/26/2023"], "month first, while other lines", None),
        (["2024-01-05", "2024-02-31"], "Line .* '2024-02-31' .* no date", None),
        (["2024-01-05", "2024-13-02"], "no date", None),
        (["2024-01-05", "0224-02-03"], "no date", None),
        (["2024-01-05", "soon"], "'soon' .* no date", None),
        ([0, 7, 14, 21, "soon"], "'soon' .* the other visits are numbers", None),
    ],
)
def test_visits_in_doubt_stop_the_reading(visits, message, remedy):
    with pytest.raises(phonate.UsageError, match=message):
        read(table_of(visits))
    if remedy:
        assert_in_order(read(table_of(visits), **remedy))


def test_a_row_without_a_visit_is_left_out_and_a_table_without_any_asks_for_them():
    assert [one.reason for one in read(table_of([1, 2, None])).excluded] == ["missing-visit"] * 4
    with pytest.raises(phonate.UsageError, match=r"Name the column .* `visit`"):
        read(table_of([1, 2], "wave"))


def test_a_study_keeps_its_visits_out_of_the_predictors_and_lists_them_in_its_predictions():
    table = feature_table(20, recordings=2, effect=1)
    table["wave"] = table.groupby("person").cumcount() * 30
    cohort = phonate.read_cohort(table, target="label", visit="wave")
    study = phonate.run_study(cohort, "table-logistic", repeats=1, jobs=1)
    assert study.results["predictors"]["unused"]["wave"] == "visit"
    assert study.predictions["visit"].value_counts().to_dict() == {"0": 20, "30": 20}


def test_dates_that_nobody_asked_for_do_not_stop_a_study():
    table = feature_table(10, recordings=2, effect=1).assign(
        task="vowel", visit=["01/02/24", "02/01/24"] * 10
    )
    assert len(set(phonate.read_cohort(table, target="label").occasions)) == 20
