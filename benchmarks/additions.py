"""A model of UAMS on real voices with other things in the file: python -m benchmarks.additions [METHOD or MODEL]"""

import sys

import phonate
from benchmarks.real_voices import changes, model_of_uams, results, voices
from benchmarks.timing import data_folder, print_table
from tests.additions import ADDITIONS, joined, like


def with_examiner(sounds):
    """Each voice after a real sentence, and after the start of the next person's vowel."""
    sentence = phonate.load_audio(data_folder() / "tasks" / "fox.flac").resampled(8000).samples
    shown = [other.samples[: round(1.5 * other.rate)] for other in [*sounds[1:], sounds[0]]]
    return {
        "the examiner speaks first": [
            joined(one, like(one, sentence, -3), 0.5, one.samples) for one in sounds
        ],
        "the examiner shows the vowel first": [
            joined(one, like(one, other, -3), 0.8, one.samples)
            for one, other in zip(sounds, shown, strict=True)
        ],
    }


def main():
    model, (sounds, _) = model_of_uams(sys.argv[1] if len(sys.argv) > 1 else "auto"), voices()
    before = results(model, sounds)
    altered = {name: map(add, sounds) for name, add in ADDITIONS.items()} | with_examiner(sounds)
    rows = ([name, *changes(before, results(model, files))] for name, files in altered.items())
    print_table(["addition", f"changed, of {len(sounds)}", "lost their score"], rows)


if __name__ == "__main__":
    main()
