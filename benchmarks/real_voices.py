"""The real cohorts, and how a model's answers for their voices change."""

import numpy as np

import phonate
from benchmarks.timing import data_folder

SCORED = ("flagged", "not-flagged")


def uams():
    table = data_folder() / "uams" / "Demographics_age_sex.csv"
    return phonate.read_cohort(table, target="Label", positive="PwPD", person="Sample ID", file="Sample ID")


def voiced():
    return phonate.read_cohort(data_folder() / "voiced" / "cohort.csv", target="disorder")


def model_of_uams(name):
    """A saved model, or a new one of this method."""
    if name.endswith(".phonate"):
        return phonate.load_model(name)
    return phonate.run_study(uams(), name, folds=2, repeats=1).model


def voices():
    """Both cohorts' recordings at one level, and which of them are VOICED's healthy voices."""
    patients, others = uams(), voiced()
    sounds = [phonate.load_audio(path) for cohort in (patients, others) for path in cohort.rows["path"]]
    healthy = np.r_[np.zeros(len(patients.rows), bool), others.labels == 0]
    return [audio.with_samples(audio.samples * (0.05 / audio.samples.std())) for audio in sounds], healthy


def results(model, sounds):
    return np.array([model.screen(audio).result for audio in sounds])


def changes(before, after):
    """How many move between flagged and not flagged, and how many lose their score."""
    had, has = np.isin(before, SCORED), np.isin(after, SCORED)
    return [f"{mask.sum()} ({mask.mean():.1%})" for mask in (had & has & (before != after), had & ~has)]
