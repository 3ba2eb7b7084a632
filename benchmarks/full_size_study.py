"""The default study, as a whole command, on simulated features of mPower's size. Usage: full_size_study.py [METHOD]"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import print_table, run_phonate

PEOPLE, RECORDINGS, FEATURES, FACTORS = 5_826, 65_022, 2_306, 40


def write_table(path):
    """A few people have hundreds of recordings; features are correlated, and hear the person, age and illness."""
    random = np.random.default_rng(0)
    is_case = random.random(PEOPLE) < 0.14
    keenness = random.lognormal(0, 1.5, PEOPLE).clip(max=150)
    person = np.r_[np.arange(PEOPLE), random.choice(PEOPLE, RECORDINGS - PEOPLE, p=keenness / keenness.sum())]
    age = np.where(is_case, random.normal(61, 10, PEOPLE), random.normal(35, 14, PEOPLE)).clip(18, 90).round()
    traits = random.normal(size=(PEOPLE, FACTORS))
    traits[:, :2] += np.c_[0.6 * is_case, (age - 40) / 30]
    factors = (traits[person] + 0.5 * random.normal(size=(RECORDINGS, FACTORS))).astype(np.float32)
    values = factors @ random.normal(0, 0.2, (FACTORS, FEATURES)).astype(np.float32)
    values += random.standard_normal(values.shape, np.float32)
    about = {
        "parkinsons": is_case,
        "age": age,
        "sex": random.choice(["m", "f"], PEOPLE),
        "device": random.choice(list("abcde"), PEOPLE),
    }
    rows = pd.DataFrame(about).iloc[person].reset_index(names="person").assign(simulated="yes")
    pd.concat([rows, pd.DataFrame(values).add_prefix("mfcc")], axis=1).to_parquet(path, use_dictionary=False)
    return np.bincount(person).max()


def main(method="auto"):
    with tempfile.TemporaryDirectory() as name:
        table = Path(name) / "features.parquet"
        most = write_table(table)
        seconds, peak = run_phonate("study", table, "--target", "parkinsons", "--method", method, "-o", name)
        results = json.loads((Path(name) / "results.json").read_text())
    figures = [f"{results[count]:,}" for count in ("people", "recordings")]
    row = [method, *figures, most, f"{seconds / 60:.1f}", f"{peak:.1f}"]
    print_table(
        ["method", "people", "recordings used", "most of one person", "minutes", "peak memory, GB"], [row]
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
