"""The default method on the real cohorts: its accuracy, and how far a phone can move its score."""

from collections import Counter

import numpy as np

import phonate
from benchmarks.real_voices import uams, voiced
from benchmarks.timing import data_folder, print_table
from phonate.audio.encode import encode
from phonate.core.wording import with_interval
from phonate.features.analysis import Analysis
from phonate.model.screening import RESULTS

REPEATS = 10


def real_cohorts():
    sakar = phonate.read_cohort(
        data_folder() / "tables" / "pd_speech_features.csv", target="class", person="id"
    )
    return {"uams": uams(), "voiced": voiced(), "pd_speech_features.csv": sakar}


def score(model, audio):
    analysis = Analysis(audio)
    features = np.concatenate([recipe.compute(analysis) for recipe in model.card.recipes])
    return model.card.calibration.scores(model.margins(features[np.newaxis]))[0]


def as_16_bit(audio, gain):
    return phonate.load_audio(encode(audio.with_samples(audio.samples * gain)))


def changes(audio):
    """Each recording starts with its peak at −13 dBFS, so that 12 dB more does not clip."""
    base = as_16_bit(audio, 0.22 / np.abs(audio.samples).max())
    # Phones code AAC at 44.1 or 48 kHz, whatever rate the model then works at.
    aac = encode(base.resampled(44_100), container="ipod", codec="aac", bit_rate=64_000)
    return base, {
        "+12 dB": as_16_bit(base, 10 ** (12 / 20)),
        "−12 dB": as_16_bit(base, 10 ** (-12 / 20)),
        "AAC at 64 kbit/s": phonate.load_audio(aac),
    }


def steadiness(study, cohort):
    """The median move of the score, over the standard deviation of people's held-out scores."""
    scored = study.predictions.query("repeat == 0")
    moves = {}
    for path in cohort.rows["path"][cohort.rows["file"].isin(scored["file"])].iloc[:: 1 + len(scored) // 100]:
        base, changed = changes(phonate.load_audio(path))
        before = score(study.model, base)
        for name, audio in changed.items():
            moves.setdefault(name, []).append(abs(score(study.model, audio) - before))
    return {name: np.median(values) / scored["score"].std() for name, values in moves.items()}


def main():
    accuracy, moves, cohorts, studies = [], {}, real_cohorts(), {}
    for name, cohort in cohorts.items():
        study = studies[name] = phonate.run_study(cohort, repeats=REPEATS)
        results = study.results
        adjusted = results["details"]["auto"]["adjusted"].get("age")
        accuracy.append(
            [
                name,
                results["people"],
                with_interval(results["methods"]["auto"]["auc"], ".3f"),
                with_interval(adjusted["adjusted_auc"]) if adjusted else "no ages",
                with_interval(results["baselines"]["age-sex"]["auc"]),
            ]
        )
        if cohort.has_audio:
            moves[name] = steadiness(study, cohort)
    print_table(["cohort", "people", "AUC", "adjusted for age", "age and sex alone"], accuracy)
    print()
    print_table(
        ["change", *moves],
        [[change, *(f"{one[change]:.3f}" for one in moves.values())] for change in moves["uams"]],
    )
    print()
    counts = Counter(
        (label, studies["uams"].model.screen(path).result)
        for label, path in zip(cohorts["voiced"].labels, cohorts["voiced"].rows["path"], strict=True)
    )
    rows = [
        [name, *(counts[label, result] for result in RESULTS)]
        for label, name in [(1, "voice disorder"), (0, "healthy")]
    ]
    print_table(["uams model on voiced", *RESULTS], rows)


if __name__ == "__main__":
    main()
