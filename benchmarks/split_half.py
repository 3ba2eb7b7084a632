"""The split-half reliability of each clinical measure: the first half of each real vowel against the second."""

import numpy as np
import pandas as pd
from timing import data_folder, print_table

import phonate
from phonate.evaluation.change.icc import icc
from phonate.evaluation.measures import scale_of
from phonate.features.analysis import Analysis
from phonate.features.clinical import dysphonia
from phonate.features.clinical.glossary import GLOSSARY
from phonate.workflows.clinical import clinical_recipe

COHORTS = {"UAMS": "uams/*/*.wav", "VOICED": "voiced/audio/*.flac"}


def halves(path):
    """The measures of both halves of the longest take, and a half's length. None if the gate refuses the file."""
    if phonate.measure(path).reason:
        return None
    audio = phonate.load_audio(path)
    take = clinical_recipe(audio.rate).longest(Analysis(audio)).audio
    parts = [take.with_samples(half) for half in np.array_split(take.samples, 2)]
    return [dysphonia.compute(Analysis(part)) for part in parts], take.duration / 2


def agreement(name, values):
    pairs = values[np.isfinite(values).all(axis=1)]
    people, half = np.indices(pairs.shape)
    found = icc(scale_of(name, pairs).apply(pairs).ravel(), people.ravel(), half.ravel())
    return "{:.2f} ({:.2f} to {:.2f})".format(*found.as_array()).replace("-", "−") if found.measured else "–"


if __name__ == "__main__":
    columns = {}
    for cohort, pattern in COHORTS.items():
        values, seconds = zip(*filter(None, map(halves, sorted(data_folder().glob(pattern)))), strict=True)
        values = np.array(values)
        fewest = np.isfinite(values).all(axis=1).sum(axis=0).min()
        print(
            f"{cohort}: {len(values)} vowels, at least {fewest} a measure, halves of {np.median(seconds):.1f} s"
        )
        columns[cohort] = [agreement(name, values[..., place]) for place, name in enumerate(GLOSSARY)]
    table = pd.DataFrame(columns, [f"`{name}`" for name in GLOSSARY])
    print_table(["measure", *COHORTS], table.reset_index().to_numpy().tolist())
