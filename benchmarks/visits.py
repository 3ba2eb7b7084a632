"""Fusing tasks, on simulated tables whose ideal AUCs are known. Usage: visits.py [COHORTS] [METHOD]

Each task has eight standard normal features, of which one is higher in cases. A model is fitted on 200 people, as a
study fits it, and scored on 4,000 others, so that the figures hold little noise from the test.
"""

import sys

import numpy as np
from scipy.stats import norm
from sklearn.metrics import roc_auc_score
from timing import print_table

from phonate.methods.catalogue import find_method
from phonate.methods.fusion.tasks import block_name
from phonate.methods.inputs import TABLE, Inputs
from phonate.methods.visits import fused

WIDTH, PEOPLE, TESTED = 8, 200, 4000
# Each task's separation of the classes, and the chance that a control and a case have the second task.
KINDS = {
    "two equal tasks": ((1, 1), (1, 1)),
    "a strong and a weaker task": ((1.4, 0.9), (1, 1)),
    "a useless second task": ((1, 0), (1, 1)),
    "no signal; 20% of controls and 95% of cases have the second task": ((0, 0), (0.2, 0.95)),
}


def cohort(random, people, separations, chances):
    labels = np.arange(people) % 2
    features = random.normal(size=(2, people, WIDTH)).astype(np.float32)
    features[:, :, 0] += np.outer(separations, labels)
    features[1, random.random(people) > np.array(chances)[labels]] = np.nan
    return Inputs.of(
        {block_name(task, TABLE): block for task, block in zip("ab", features, strict=True)}
    ), labels


def aucs(method, seed, kind):
    """Of each task alone, and of both."""
    random = np.random.default_rng(seed)
    (training, labels), (test, truth) = (cohort(random, people, *kind) for people in (PEOPLE, TESTED))
    fusion = fused(method, {"a": method, "b": method}).fit(training, labels, np.arange(PEOPLE)).estimator
    by_task = fusion.margins_by_task(test.matrix)
    return [roc_auc_score(truth, margins) for margins in (by_task[0, 0], by_task[1, 0], by_task[0, 2])]


def ideal_gain(first, second):
    """Of the best sum of two independent normal scores with these AUCs, over the first."""
    return np.mean(norm.cdf(np.hypot(norm.ppf(first), norm.ppf(second))) - first)


def row(method, cohorts, name, kind):
    first, second, both = np.transpose([aucs(method, seed, kind) for seed in range(cohorts)])
    gains = (
        np.mean(both - first),
        ideal_gain(first, second),
        ideal_gain(*norm.cdf(np.divide(kind[0], np.sqrt(2)))),
    )
    return [
        name,
        *(f"{one.mean():.3f}" for one in (first, second, both)),
        *(f"{gain:+.3f}" for gain in gains),
    ]


if __name__ == "__main__":
    count, chosen = (
        int((sys.argv[1:] or [20])[0]),
        find_method((sys.argv[2:] or ["auto"])[0], has_audio=False),
    )
    print_table(
        [
            "cohort",
            "first task",
            "second task",
            "both",
            "gain",
            "ideal for these models",
            "ideal for perfect models",
        ],
        (row(chosen, count, *kind) for kind in KINDS.items()),
    )
