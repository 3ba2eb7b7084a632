"""Simulated tables for the gauntlet. Each function takes a random generator and returns a table and its options.

Unless a kind says otherwise there are 300 people, half of them cases, alike in age and sex, with ten features of
pure noise. A confounder is *heard* when it moves the features.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri

PEOPLE, FEATURES = 300, 10
NAMES = [f"mfcc{number}" for number in range(FEATURES)]
# The voice's own effect lies along one direction, and a confounder's along another that partly shares it.
VOICE = np.r_[np.ones(3), np.zeros(7)] / np.sqrt(3)
CONFOUNDER = np.r_[np.zeros(2), np.ones(4), np.zeros(4)] / 2


def people(random, auc=0.5, count=PEOPLE, labels=None):
    """`auc` is that of the best possible score."""
    labels = random.permutation(count) % 2 if labels is None else labels
    table = pd.DataFrame(random.normal(size=(len(labels), FEATURES)), columns=NAMES).assign(
        person=[f"p{number}" for number in random.choice(10**6, len(labels), replace=False)],
        parkinsons=labels,
        age=random.normal(62, 9, len(labels)).round(),
        sex=random.choice(["female", "male"], len(labels)),
    )
    return heard(table, np.sqrt(2) * ndtri(auc) * (labels - 0.5), VOICE)


def heard(table, amounts, direction=CONFOUNDER):
    table[NAMES] += np.outer(amounts, direction)
    return table


def sign(table):
    return 2 * table["parkinsons"].to_numpy() - 1


def leaning(random, table, share=0.85):
    """True for this share of cases, and false for this share of controls."""
    return random.random(len(table)) < 0.5 + (share - 0.5) * sign(table)


def two_levels(random, column, levels=("north", "south"), auc=0.5):
    table = people(random, auc)
    first = leaning(random, table)
    return heard(table, 3.0 * first).assign(**{column: np.where(first, *levels)})


def older_cases(random, auc=0.5, count=PEOPLE):
    table = people(random, auc, count)
    table["age"] += 6 * sign(table)
    return heard(table, (table["age"] - 62) / 5)


def small_sites(random, size, mixed=0.0):
    """Each site holds one class, but for the share `mixed` of its people."""
    site = np.arange(PEOPLE) // size
    table = people(random, labels=(site % 2) ^ (random.random(PEOPLE) < mixed))
    offsets = random.normal(size=site.max() + 1) + 2 * (np.arange(site.max() + 1) % 2)
    return heard(table, offsets[site]).assign(site=[f"clinic {number}" for number in site])


def at_sites(random, table, count, shift=0.3):
    site = random.integers(count, size=len(table))
    table[NAMES] += random.normal(0, shift, (count, FEATURES))[site]
    return table.assign(site=[f"clinic {number}" for number in site])


# Sound cohorts


def clean(random):
    return people(random, 0.8), {}


def clean_with_many_columns(random):
    table = at_sites(random, people(random, 0.8), 4, shift=0.15)
    heard(table, (table["age"] - 62) / 9, np.eye(FEATURES)[8])
    heard(table, 2.0 * (table["sex"] == "male"), np.eye(FEATURES)[9])
    days = pd.to_timedelta(random.integers(700, size=PEOPLE), "D")
    return table.assign(
        phone=random.choice(["a", "b", "c"], PEOPLE),
        smoker=random.choice(["yes", "no", ""], PEOPLE, p=[0.3, 0.6, 0.1]),
        examiner=random.choice(list("pqrstu"), PEOPLE),
        date=(pd.Timestamp("2024-01-01") + days).strftime("%Y-%m-%d"),
    ), {"covariate": "smoker"}


def clean_at_two_sites(random):
    return at_sites(random, people(random, 0.8), 2, shift=0.15), {}


# Misleading cohorts


def no_signal(random):
    return people(random), {}


def age(random):
    return older_cases(random), {}


def age_in_a_curve(random):
    table = people(random)
    table["age"] = (
        (62 + random.normal(size=PEOPLE) * np.where(table["parkinsons"], 4, 13)).round().clip(20, 99)
    )
    return heard(table, np.abs(table["age"] - 62) / 3), {}


def age_by_sex(random):
    table = people(random)
    male = np.where(table["sex"] == "male", 1, -1)
    table["age"] += 6 * sign(table) * male
    return heard(table, male * (table["age"] - 62) / 5), {}


def age_not_in_the_table(random):
    return older_cases(random).drop(columns="age"), {}


def age_unknown_for_many_controls(random):
    table = people(random)
    elsewhere = (table["parkinsons"] == 0) & (random.random(PEOPLE) < 0.7)
    return heard(table, -3.0 * elsewhere).assign(age=table["age"].mask(elsewhere)), {}


def sex(random):
    return two_levels(random, "sex", ("male", "female")), {}


def site_beside_a_phone(random):
    return two_levels(random, "site").assign(phone=random.choice(["a", "b"], PEOPLE)), {}


def first_of_two_devices(random):
    table = two_levels(random, "recorder").assign(phone=random.choice(["a", "b"], PEOPLE))
    return table, {"device": ["recorder", "phone"]}


def phone_within_site(random):
    table = people(random)
    north, unusual = random.random(PEOPLE) < 0.5, leaning(random, table, 0.9)
    table = table.assign(site=np.where(north, "north", "south"), phone=np.where(north ^ unusual, "a", "b"))
    return heard(table, 3.0 * unusual), {}


def unnamed_hospital(random):
    return two_levels(random, "hospital"), {}


def unnamed_numbered_batches(random):
    batch = np.arange(PEOPLE) // 10
    of_cases = random.permutation(30) % 2
    table = people(random, labels=of_cases[batch] ^ (random.random(PEOPLE) < 0.1))
    return heard(table, 2.5 * of_cases[batch]).assign(run=batch), {"predictors": "mfcc*"}


def unnamed_date(random):
    table = people(random)
    days = (random.normal(365, 100, PEOPLE) + 90 * sign(table)).round()
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    return heard(table, days / 60).assign(date=dates.strftime("%d/%m/%Y")), {}


def named_smoking(random):
    return two_levels(random, "smoker", ("yes", "no")), {"covariate": "smoker"}


def sites_of_four(random):
    return small_sites(random, 4), {}


def sites_of_two(random):
    return small_sites(random, 2), {}


def sites_mostly_of_one_class(random):
    return small_sites(random, 10, mixed=0.15), {}


def site_blank_for_controls(random):
    table = people(random)
    sites = np.where(table["parkinsons"], random.choice(["north", "south"], PEOPLE), "")
    return heard(table, sign(table)).assign(site=sites), {}


def works_at_one_site(random):
    table = at_sites(random, people(random), 3, shift=0)
    return heard(table, 2.5 * sign(table) * (table["site"] == "clinic 0"), VOICE), {}


def works_in_men_only(random):
    table = people(random)
    return heard(table, 3.0 * table["parkinsons"] * (table["sex"] == "male"), VOICE), {}


def errors_follow_age(random):
    table = people(random, 0.9)
    return heard(table, (table["age"] - 62) / 9, VOICE), {}


def ids_formed_differently(random):
    table = people(random)
    return heard(table, sign(table)).assign(
        person=np.where(table["parkinsons"], "pd", "hc") + table["person"]
    ), {}


def takes_under_new_ids(random):
    table = people(random, 0.7, count=100)
    takes = pd.concat([table] * 3, ignore_index=True)
    takes[NAMES] += random.normal(0, 0.2, (len(takes), FEATURES))
    return takes.assign(person=people(random)["person"]), {}


def few_people_many_takes(random):
    takes = pd.concat([people(random, count=24)] * 10, ignore_index=True)
    takes[NAMES] += random.normal(0, 0.2, (len(takes), FEATURES))
    return takes, {}


def real_but_useless(random):
    return people(random, 0.62, count=1000), {}


def dose_among_the_features(random):
    table = people(random)
    return table.assign(levodopa_mg=(random.normal(300, 200, PEOPLE) + 150 * sign(table)).round(1)), {}


def dose_named_as_a_predictor(random):
    return dose_among_the_features(random)[0], {"predictors": ["mfcc*", "levodopa_mg"]}


# Validations. Each takes the training table too; its model has a true AUC of 0.9.


def new_people(random, _):
    return people(random, 0.9), {}


def half_the_training_rows(random, training):
    fresh = people(random, count=PEOPLE // 2)
    return pd.concat([training.sample(PEOPLE // 2, random_state=random), fresh], ignore_index=True), {}


def training_rows_renamed(random, training):
    rows = training.sample(frac=0.9, random_state=random)
    return rows.assign(person=people(random, count=len(rows))["person"].to_numpy()), {}


def threshold_misses_cases(random, _):
    return heard(people(random, 0.9), np.full(PEOPLE, -1.7), VOICE), {}


def threshold_flags_controls(random, _):
    return heard(people(random, 0.9), np.full(PEOPLE, 2.0), VOICE), {}


def other_units(random, _):
    table = people(random, 0.9)
    table[NAMES] *= 100
    return table, {}


def another_condition(random, _):
    return people(random, 0.9).rename(columns={"parkinsons": "depressed"}), {"target": "depressed"}


def swapped_labels(random, _):
    table = people(random, 0.9)
    return table.assign(parkinsons=1 - table["parkinsons"]), {}


def hears_the_new_hospital(random, _):
    table = people(random)
    first = leaning(random, table, 0.95)
    return heard(table, 2.0 * first - 1, VOICE).assign(hospital=np.where(first, "north", "south")), {}
