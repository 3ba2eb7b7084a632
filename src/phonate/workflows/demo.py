"""The whole path on simulated voices: a cohort, its study, and two new voices screened."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from phonate.audio.encode import encode
from phonate.cohort.read import read_cohort
from phonate.cohort.simulate import simulate
from phonate.cohort.voices import draw_person, record
from phonate.core.files import PathLike, atomic_file
from phonate.core.progress import log
from phonate.model.screening import Screening
from phonate.workflows.results import Study
from phonate.workflows.study import run_study

_PEOPLE, _SECONDS, _RATE_HZ = 120, 5, 16_000
_EFFECT, _CONFOUNDING = 1.2, 0.4  # enough confounding for the audit to have something to say


@dataclass(frozen=True)
class Demo:
    study: Study
    report: Path
    screenings: list[Screening]


def run_demo(directory: PathLike) -> Demo:
    folder = Path(directory)
    log.info(
        f"Simulating {_PEOPLE} people. These voices are synthetic, so no figure here is a clinical result."
    )
    table = simulate(
        folder / "cohort",
        people=_PEOPLE,
        effect=_EFFECT,
        confounding=_CONFOUNDING,
        seconds=_SECONDS,
        rate=_RATE_HZ,
    )
    study = run_study(read_cohort(table, target="parkinsons"), repeats=2)
    report = study.save(folder)
    assert study.model
    random = np.random.default_rng([1, _PEOPLE])
    screenings = []
    for name, parkinsons in (("new-control", False), ("new-case", True)):
        person = draw_person(random, parkinsons=parkinsons, effect=_EFFECT, confounding=_CONFOUNDING)
        with atomic_file(folder / f"{name}.flac") as scratch:
            scratch.write_bytes(encode(record(person, random, seconds=_SECONDS, rate=_RATE_HZ)))
        screenings.append(study.model.screen(folder / f"{name}.flac"))
    return Demo(study, report, screenings)
