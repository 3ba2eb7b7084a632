"""Do `adjust` and `hold_out` do what they say? Simulated cohorts of 300, and the saved model on 4,000 new people.

Usage: sites.py [COHORTS] [JOBS]
"""

import functools
import itertools
import sys

import gauntlet_cohorts as cohorts
import numpy as np
import pandas as pd
from gauntlet import FRESH_PEOPLE, covers, generator, read, study
from scipy.special import ndtri
from timing import print_table

from phonate.core.parallel import Workers
from phonate.core.statistics import weighted_auc

NEW_SITES = 40


def confounded(random, column, auc, features, count=cohorts.PEOPLE, *, balanced=False):
    """85% of cases and 15% of controls are at one site, or cases are 12 years older; unless `balanced`."""
    table = cohorts.people(random, auc, count)
    if column == "age":
        table["age"] += 0 if balanced else 6 * cohorts.sign(table)
        cohorts.heard(table, (table["age"] - 62) / 5)
    else:
        first = cohorts.leaning(random, table, 0.5 if balanced else 0.85)
        table = cohorts.heard(table, 3.0 * first).assign(clinic=np.where(first, "north", "south"))
    noise = random.normal(size=(count, features - cohorts.FEATURES))
    return table.join(pd.DataFrame(noise).add_prefix("mfcc_delta"))


def auc_of(model, table):
    margins = model.margins(table[list(model.card.predictors)].to_numpy(np.float32))
    return float(weighted_auc(margins, table["parkinsons"].to_numpy(), np.ones(len(table))))


def adjusting(column, auc, features, seed):
    """Without and with adjustment: the AUC on new people who are confounded alike, and on ones who are not."""
    random = generator(f"{column} {auc} {features}", seed)
    cohort = read(confounded(random, column, auc, features), covariate=column)
    fresh = [confounded(random, column, auc, features, FRESH_PEOPLE, balanced=one) for one in (False, True)]
    models = [study(cohort, seed, adjust=adjust).model for adjust in ([], [column])]
    return [auc_of(model, table) for table in fresh for model in models]


def at_unequal_sites(random, sites, size):
    """The voice's effect, that of an AUC of 0.8 on average, has a standard deviation of a third between sites."""
    tables = []
    for site in range(sites):
        table = cohorts.people(random, count=size)
        effect = np.sqrt(2) * ndtri(0.8) * random.normal(1, 1 / 3)
        table[cohorts.NAMES] += random.normal(0, 0.3, cohorts.FEATURES)
        tables.append(cohorts.heard(table, effect * cohorts.sign(table) / 2, cohorts.VOICE).assign(site=site))
    return tables


def holding_out(sites, seed):
    random = generator(f"{sites} sites", seed)
    table = pd.concat(at_unequal_sites(random, sites, cohorts.PEOPLE // sites), ignore_index=True)
    done = study(read(table.assign(person=cohorts.people(random)["person"])), seed)
    truth = np.mean([auc_of(done.model, new) for new in at_unequal_sites(random, NEW_SITES, 200)])
    estimates = done.record.audit.hold_out.auc, done.record.methods["table-logistic"]["auc"]
    return [figure for one in estimates for figure in (covers(one, truth), one.high - one.low)]


def main(count=40, jobs=None):
    def mean(run, *arguments, seeds=count):
        return np.mean(list(Workers(jobs).map(functools.partial(run, *arguments), range(seeds))), axis=0)

    rows = []
    for (column, features), auc in itertools.product(
        [("clinic", 10), ("age", 10), ("clinic", 200)], (0.5, 0.8)
    ):
        aucs = mean(adjusting, column, auc, features, seeds=count // 4)
        rows.append([column, features, auc, *(f"{one:.2f}" for one in aucs)])
    people = [f"{whom}, {model}" for whom in ("confounded", "balanced") for model in ("plain", "adjusted")]
    print_table(["confounder", "features", "voice's true AUC", *people], rows)
    rows = []
    for sites in (3, 6, 15):
        held_covers, held_width, pooled_covers, pooled_width = mean(holding_out, sites)
        rows.append(
            [sites, f"{held_covers:.0%}", f"{held_width:.2f}", f"{pooled_covers:.0%}", f"{pooled_width:.2f}"]
        )
    print_table(
        ["sites", "held-out interval covers", "its width", "pooled interval covers", "its width"], rows
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
