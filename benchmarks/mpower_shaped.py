"""A simulated table of ready features with the shape of mPower, at some share of its size."""

import numpy as np
import pandas as pd

FEATURES, FACTORS = 2_306, 40


def write_table(path, share):
    """A few people have hundreds of recordings; features are correlated, and hear the person, age and illness."""
    random, people, recordings = np.random.default_rng(0), int(share * 5_826), int(share * 65_022)
    is_case = random.random(people) < 0.14
    keenness = random.lognormal(0, 1.5, people).clip(max=150)
    person = np.r_[np.arange(people), random.choice(people, recordings - people, p=keenness / keenness.sum())]
    age = np.where(is_case, random.normal(61, 10, people), random.normal(35, 14, people)).clip(18, 90).round()
    traits = random.normal(size=(people, FACTORS))
    traits[:, :2] += np.c_[0.6 * is_case, (age - 40) / 30]
    factors = (traits[person] + 0.5 * random.normal(size=(recordings, FACTORS))).astype(np.float32)
    values = factors @ random.normal(0, 0.2, (FACTORS, FEATURES)).astype(np.float32)
    values += random.standard_normal(values.shape, np.float32)
    about = {
        "parkinsons": is_case,
        "age": age,
        "sex": random.choice(["m", "f"], people),
        "device": random.choice(list("abcde"), people),
    }
    rows = pd.DataFrame(about).iloc[person].reset_index(names="person").assign(simulated="yes")
    pd.concat([rows, pd.DataFrame(values).add_prefix("mfcc")], axis=1).to_parquet(path, use_dictionary=False)
    return path
