"""The whole path on simulated voices: a cohort, its study, and two new voices screened."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from phonate.audio.decode import stated_length
from phonate.audio.encode import encode
from phonate.cohort.read import read_cohort
from phonate.core.files import PathLike
from phonate.core.outputs import Outputs
from phonate.core.progress import log
from phonate.model.screening import Screening
from phonate.simulation.cohorts import SIMULATED, simulate
from phonate.simulation.voices import draw_person, record
from phonate.workflows.report_folder import REPORT
from phonate.workflows.results import Study
from phonate.workflows.study import run_study

_PEOPLE, _SECONDS, _RATE_HZ = 120, 5, 16_000
_EFFECT, _CONFOUNDING = 1.2, 0.4  # enough confounding for the audit to have something to say
_NEW_VOICES = {"new-control.flac": False, "new-case.flac": True}


def _unrecorded_voices(folder: Path) -> list[Path]:
    paths = [folder / name for name in _NEW_VOICES] * any(SIMULATED.recognise(folder / "cohort"))
    return [path for path in paths if stated_length(path) == (_RATE_HZ, _SECONDS)]


_VOICES = Outputs("demo", tuple(_NEW_VOICES), _unrecorded_voices)


@dataclass(frozen=True)
class Demo:
    study: Study
    report: Path
    screenings: list[Screening]


def run_demo(directory: PathLike) -> Demo:
    folder = Path(directory)
    REPORT.require_room(folder)
    _VOICES.require_room(folder)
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
    with _VOICES.writing(folder) as scratch:
        for name, parkinsons in _NEW_VOICES.items():
            person = draw_person(random, parkinsons=parkinsons, effect=_EFFECT, confounding=_CONFOUNDING)
            (scratch / name).write_bytes(encode(record(person, random, seconds=_SECONDS, rate=_RATE_HZ)))
    return Demo(study, report, [study.model.screen(folder / name) for name in _NEW_VOICES])
