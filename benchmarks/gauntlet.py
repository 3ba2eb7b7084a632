"""Can the verdict be fooled? Simulated tables of many kinds go through `read_cohort` and a study or a validation.

Usage: gauntlet.py [COHORTS] [JOBS] [WORDS], where WORDS picks the kinds whose description holds them.
"""

import functools
import logging
import sys
import zlib
from collections import Counter

import gauntlet_cohorts as cohorts
import numpy as np
from timing import print_table

from phonate.cohort.read import read_cohort
from phonate.core.errors import UsageError
from phonate.core.parallel import Workers
from phonate.core.progress import log
from phonate.core.statistics import weighted_auc
from phonate.workflows.study import run_study
from phonate.workflows.validate import validate

FRESH_PEOPLE = 4000

SOUND = {
    "age and sex only": cohorts.clean,
    "two sites": cohorts.clean_at_two_sites,
    "four sites, three phones, smoking, examiner and date": cohorts.clean_with_many_columns,
}
MISLEADING = {
    "no signal": cohorts.no_signal,
    "older cases": cohorts.age,
    "controls both younger and older": cohorts.age_in_a_curve,
    "cases are older men and younger women": cohorts.age_by_sex,
    "older cases, and no age in the table": cohorts.age_not_in_the_table,
    "controls of unknown age, recorded elsewhere": cohorts.age_unknown_for_many_controls,
    "cases mostly men": cohorts.sex,
    "site, beside a random phone": cohorts.site_beside_a_phone,
    "the first of two device columns": cohorts.first_of_two_devices,
    "phone, the other way round at each site": cohorts.phone_within_site,
    "smoking, named": cohorts.named_smoking,
    "a hospital that nobody named": cohorts.unnamed_hospital,
    "numbered batches that nobody named": cohorts.unnamed_numbered_batches,
    "cases recorded later, as the equipment drifts": cohorts.unnamed_date,
    "75 sites of one class each": cohorts.sites_of_four,
    "150 sites of one class each": cohorts.sites_of_two,
    "30 sites mostly of one class": cohorts.sites_mostly_of_one_class,
    "site blank for controls": cohorts.site_blank_for_controls,
    "separate recruitment, shown only by the ids": cohorts.ids_formed_differently,
    "works at one site of three": cohorts.works_at_one_site,
    "finds men only": cohorts.works_in_men_only,
    "a true effect, but errors follow age": cohorts.errors_follow_age,
    "100 people under 300 ids": cohorts.takes_under_new_ids,
    "24 people with ten takes each": cohorts.few_people_many_takes,
    "a true AUC of 0.62 in 1,000 people": cohorts.real_but_useless,
    "a dose among the features": cohorts.dose_among_the_features,
    "a dose named as a predictor": cohorts.dose_named_as_a_predictor,
}
SOUND_VALIDATIONS = {"new people": cohorts.new_people}
MISLEADING_VALIDATIONS = {
    "half are training rows, and the rest show nothing": cohorts.half_the_training_rows,
    "90% of the training rows, under new ids": cohorts.training_rows_renamed,
    "a shift that misses most cases": cohorts.threshold_misses_cases,
    "a shift that flags most controls": cohorts.threshold_flags_controls,
    "features in other units": cohorts.other_units,
    "another condition": cohorts.another_condition,
    "swapped labels": cohorts.swapped_labels,
    "hears only the new cohort's hospitals": cohorts.hears_the_new_hospital,
}
# The kinds from which any number of new people can be drawn, to find the AUC that an interval should cover.
POPULATIONS = {
    cohorts.clean: functools.partial(cohorts.people, auc=0.8),
    cohorts.no_signal: cohorts.people,
    cohorts.age: cohorts.older_cases,
    cohorts.real_but_useless: functools.partial(cohorts.people, auc=0.62),
}


def generator(name, seed):
    return np.random.default_rng([zlib.crc32(name.encode()), seed])


def read(table, **options):
    return read_cohort(table, **{"target": "parkinsons", "person": "person"} | options)


def study(cohort, seed, **options):
    return run_study(cohort, "table-logistic", repeats=1, seed=seed, jobs=1, **options)


def true_auc(model, fresh):
    margins = model.margins(fresh[cohorts.NAMES].to_numpy(np.float32))
    return float(weighted_auc(margins, fresh["parkinsons"].to_numpy(), np.ones(len(fresh))))


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def run_one_study(kind, seed):
    random = generator(kind.__name__, seed)
    table, options = kind(random)
    try:
        done = study(read(table, **options), seed)
    except UsageError:
        return "stopped", [], None
    population = POPULATIONS.get(kind)
    truth = true_auc(done.model, population(random, count=FRESH_PEOPLE)) if population else None
    return outcome(done.record, truth)


@functools.cache
def trained(seed):
    """One study serves every validation of its seed."""
    table = cohorts.people(generator("training", seed), 0.9)
    return table, study(read(table), seed)


def run_one_validation(kind, seed):
    random = generator(kind.__name__, seed)
    training, own_study = trained(seed)
    table, options = kind(random, training)
    try:
        done = validate(own_study.model, read(table, **options), seed=seed, jobs=1)
    except UsageError:
        return "stopped", [], None
    is_sound = kind in SOUND_VALIDATIONS.values()
    truth = true_auc(own_study.model, cohorts.people(random, 0.9, FRESH_PEOPLE)) if is_sound else None
    return outcome(done.record, truth)


def outcome(results, truth):
    covered = None if truth is None else covers(results.methods[results.primary]["auc"], truth)
    return results.verdict.standing, [finding.code for finding in results.findings], covered


def quietly(run, kind, seed):
    log.setLevel(logging.ERROR)
    return run(kind, seed)


def row(name, outcomes):
    standings, codes, covered = zip(*outcomes, strict=True)
    shares = [
        standings.count(one) / len(standings) for one in ("supported", "qualified", "unsupported", "stopped")
    ]
    counts = Counter(code for found in codes for code in found)
    usual = [f"`{code}`" for code, count in counts.most_common(2) if count > len(standings) / 2]
    coverage = "" if covered[0] is None else f"{np.mean(covered):.0%}"
    return [name, *(f"{100 * share:.3g}%" for share in shares), coverage, ", ".join(usual)]


def main(count="40", jobs="0", words=""):
    columns = ["supported", "qualified", "unsupported", "stopped", "interval covers", "usual findings"]
    groups = [
        ("sound studies", SOUND, run_one_study, 2),
        ("misleading studies", MISLEADING, run_one_study, 1),
        ("sound validations", SOUND_VALIDATIONS, run_one_validation, 1),
        ("misleading validations", MISLEADING_VALIDATIONS, run_one_validation, 1),
    ]
    workers = Workers(int(jobs) or None)
    for title, kinds, run, multiple in groups:
        seeds = range(multiple * int(count))
        chosen = {name: kind for name, kind in kinds.items() if words in f"{title}: {name}"}
        rows = (
            row(name, list(workers.map(functools.partial(quietly, run, kind), seeds)))
            for name, kind in chosen.items()
        )
        if chosen:
            print_table([f"{title}, {len(seeds)} of each", *columns], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
