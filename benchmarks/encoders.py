"""Whisper tiny's speed against transformers' stock path, and auto-large's accuracy: python -m benchmarks.encoders"""

import argparse

import numpy as np
import torch
import transformers

import phonate
from benchmarks.real_voices import uams, voiced
from benchmarks.timing import cpu_milliseconds, print_table
from phonate.core.wording import with_interval
from phonate.simulation.voices import draw_person, record

METHODS = ("auto-large", "auto", "encoder:openai/whisper-tiny")


def speed(weights):
    """Both give each layer's mean and log deviation from samples at 16 kHz. The stock path pads to 30 s."""
    torch.set_num_threads(1)
    prepare = transformers.AutoFeatureExtractor.from_pretrained(weights.folder)
    model = transformers.AutoModel.from_pretrained(weights.folder).encoder.eval()

    def stock(audio):
        spectra = prepare(audio.samples, sampling_rate=audio.rate, return_tensors="pt").input_features
        with torch.inference_mode():
            states = torch.cat(model(spectra, output_hidden_states=True).hidden_states)
            heard = states[:, : round(50 * audio.duration)]
            return heard.mean(dim=1), heard.std(dim=1).log()

    random, rows = np.random.default_rng(0), []
    for seconds in (3, 5, 10):
        audio = record(
            draw_person(random, parkinsons=False, effect=1, confounding=0),
            random,
            seconds=seconds,
            rate=16_000,
        )
        ours, theirs = cpu_milliseconds(
            lambda audio=audio: phonate.extract(audio, METHODS[2], trim="none"),
            lambda audio=audio: stock(audio),
            rounds=3,
        )
        rows.append([f"{seconds} s", f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}×"])
    print_table(["clip", "phonate (ms)", "stock (ms)", "ratio"], rows)


def accuracy(repeats):
    rows = []
    for name, cohort in {"UAMS": uams(), "VOICED": voiced()}.items():
        results = phonate.run_study(cohort, METHODS, repeats=repeats).results
        for method, details in results["details"].items():
            figures = results["methods"][method]["auc"], details["adjusted"]["age"]["adjusted_auc"]
            gain = with_interval(details["auc_over"].get(METHODS[0]), "+.3f")
            rows.append([name, method, *(with_interval(one, ".3f") for one in figures), gain])
    print_table(["cohort", "method", "AUC", "adjusted for age", "over auto-large"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "accuracy"])
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    weights = phonate.fetch_encoder("openai/whisper-tiny")
    speed(weights) if options.part == "speed" else accuracy(options.repeats)


if __name__ == "__main__":
    main()
