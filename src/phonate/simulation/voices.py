"""Simulated people, and how they sound. The sizes of all effects are invented, not clinical estimates."""

from dataclasses import dataclass, replace

import numpy as np

from phonate.audio.signal import Audio
from phonate.dsp.framing import sample_count
from phonate.dsp.voice.synthesis import FORMANTS_HZ, Vowel, synthesise

# Each phone's gain and noise floor in dB, and how much it dulls the high frequencies.
DEVICES = {"phone-a": (0.0, -68.0, 0.0), "phone-b": (-3.0, -62.0, 2.0)}
MAX_SEVERITY = 64
DIAGNOSES = ("control", "parkinsons", "other")
SEVERITY_MEAN, SEVERITY_SD = 30, 10  # in a cohort that is rated
CONFOUNDED_YEARS = 20  # how much older cases are at a confounding of 1

_TRAITS = (
    "pitch",
    "tract",
    "jitter",
    "shimmer",
    "breath",
    "tremor",
    "tremor_rate",
    "drift",
    "tilt",
    "decay",
    "level",
    "f1",
    "f2",
    "f3",
)
# How far a typical case (at an effect of 1), twenty years of age and low mood move each trait, in the
# standard deviations by which people differ.
_ILLNESS = {
    "jitter": 0.7,
    "shimmer": 0.6,
    "breath": 0.7,
    "tremor": 1.1,
    "drift": 0.4,
    "decay": 0.6,
}
_AGEING = {"jitter": 0.5, "shimmer": 0.5, "breath": 0.5, "tremor": 0.5, "drift": 0.4}
# Another disorder, which shares some of that and has marks of its own.
_OTHER_DISORDER = {"jitter": 0.7, "breath": 1.2, "tilt": -0.8, "drift": 1.2, "tremor": -0.4}
_LOW_MOOD = {"pitch": -0.3, "breath": 0.3, "tilt": 0.6}
# How far a trait strays in one recording. Of that, the takes of one sitting share the part that is the day's.
_RECORDING_SPREAD, _TAKE_SPREAD = 0.3, 0.15
_PAUSE_S = (0.15, 0.4)


@dataclass(frozen=True)
class Person:
    age: int
    sex: str
    device: str
    parkinsons: bool
    severity: int
    """A questionnaire total from 0 to 64."""
    mood_frequency: int
    """How often they feel low, from 0 (never) to 4 (always)."""
    traits: dict[str, float]
    """Their voice, in standard deviations from the mean. It stays the same from visit to visit."""
    spread: float = _RECORDING_SPREAD
    """How far each recording strays from those traits."""
    other_disorder: bool = False

    @property
    def depressed(self) -> bool:
        return self.mood_frequency > 0


def draw_person(
    random: np.random.Generator, *, parkinsons: bool, effect: float, confounding: float
) -> Person:
    """With an `effect` of 0, neither illness nor mood is in the voice. With no `confounding`, the classes
    are alike in age, sex and device; at 1, cases are 20 years older, and more often men and on one phone.
    """
    age, sex, device = _draw_demographics(random, confounding * (0.5 if parkinsons else -0.5))
    severity = int(min(MAX_SEVERITY, 1 + random.gamma(2, 4.5) if parkinsons else random.gamma(1, 2)))
    # Low mood grows with severity; about a third of the cases report some.
    lowness = 0.075 * (severity - 10) + random.normal()
    mood_frequency = int(np.digitize(lowness, [0.42, 1.2, 1.9, 2.6]))
    illness = illness_of(severity, parkinsons, effect)
    pushes = ((_ILLNESS, illness), (_AGEING, (age - 58) / 20), (_LOW_MOOD, effect * (mood_frequency > 0)))
    traits = _draw_traits(random, *pushes)
    return Person(age, sex, device, parkinsons, severity, mood_frequency, traits)


def _draw_demographics(random: np.random.Generator, lean: float) -> tuple[int, str, str]:
    age = int(np.clip(random.normal(58 + CONFOUNDED_YEARS * lean, 10), 18, 95))
    sex = "male" if random.random() < 0.5 + 0.4 * lean else "female"
    return age, sex, list(DEVICES)[int(random.random() < 0.5 + 0.4 * lean)]


def draw_rated_person(random: np.random.Generator, *, effect: float, confounding: float) -> Person:
    """Someone with Parkinson's. Each `SEVERITY_SD` points move the voice `effect` times as far as a typical
    illness does. At a `confounding` of 1 they also make the person 10 years older.
    """
    severity = int(np.clip(round(random.normal(SEVERITY_MEAN, SEVERITY_SD)), 0, MAX_SEVERITY))
    excess = (severity - SEVERITY_MEAN) / SEVERITY_SD
    age, sex, device = _draw_demographics(random, confounding * excess / 2)
    traits = _draw_traits(random, (_ILLNESS, effect * excess), (_AGEING, (age - 58) / 20))
    return Person(age, sex, device, True, severity, 0, traits)


def draw_diagnosed_person(
    random: np.random.Generator, diagnosis: str, *, effect: float, confounding: float
) -> Person:
    """Someone in one of the `DIAGNOSES`. `confounding` sets those with Parkinson's apart from the other two."""
    parkinsons, other = diagnosis == "parkinsons", diagnosis == "other"
    age, sex, device = _draw_demographics(random, confounding * (0.5 if parkinsons else -0.5))
    pushes = (_ILLNESS, effect * parkinsons), (_OTHER_DISORDER, effect * other), (_AGEING, (age - 58) / 20)
    return Person(age, sex, device, parkinsons, 0, 0, _draw_traits(random, *pushes), other_disorder=other)


def _draw_traits(random: np.random.Generator, *pushes: tuple[dict[str, float], float]) -> dict[str, float]:
    return {
        name: random.normal() + sum(size * push.get(name, 0) for push, size in pushes) for name in _TRAITS
    }


def illness_of(severity: int, parkinsons: bool, effect: float) -> float:
    """How many times as far as a typical case's this person's voice has moved."""
    return effect * (0.6 + severity / 25) * parkinsons


def on_one_day(person: Person, random: np.random.Generator, *, worsening: float) -> Person:
    """The person at one sitting, their voice moved by `worsening` times what a typical illness does."""
    day_spread = np.sqrt(person.spread**2 - _TAKE_SPREAD**2)
    traits = {
        name: value + worsening * _ILLNESS.get(name, 0) + day_spread * random.normal()
        for name, value in person.traits.items()
    }
    return replace(person, traits=traits, spread=_TAKE_SPREAD)


def vowel_of(person: Person, random: np.random.Generator, vowel: str = "a") -> Vowel:
    """The person's voice in one recording."""
    # Bounded, so that no effect is large enough to stop a voice being one.
    z = {
        name: 4 * np.tanh((value + person.spread * random.normal()) / 4)
        for name, value in person.traits.items()
    }
    gain_db, _, dullness_db = DEVICES[person.device]
    female = person.sex == "female"
    tract = (1.15 if female else 1) * np.exp(0.035 * z["tract"])
    shifts = np.exp(0.035 * np.array([z["f1"], z["f2"], z["f3"], 0]))
    return Vowel(
        f0_hz=(200 if female else 118) * 2 ** (1.8 * z["pitch"] / 12),
        jitter=0.004 * np.exp(0.35 * z["jitter"]),
        shimmer=0.025 * np.exp(0.3 * z["shimmer"]),
        hnr_db=25 - 3 * z["breath"],
        tremor_hz=5 + 0.6 * z["tremor_rate"],
        pitch_tremor_st=0.08 * np.exp(0.5 * z["tremor"]),
        loudness_tremor_db=0.25 * np.exp(0.5 * z["tremor"]),
        drift_st=0.12 * np.exp(0.3 * z["drift"]),
        drift_db=0.5 * np.exp(0.3 * z["drift"]),
        formants_hz=tuple(tract * shifts * FORMANTS_HZ[vowel]),
        tilt_db=max(0, 8 + 2 * z["tilt"] + dullness_db),
        decay_db_per_s=0.25 + 0.15 * z["decay"],
        level_dbfs=-28 + 2 * z["level"] + gain_db,
    )


def record(
    person: Person, random: np.random.Generator, *, seconds: float, rate: int, vowel: str = "a"
) -> Audio:
    """One take: a moment's quiet, then the vowel to the end, over the phone's own noise."""
    settings = vowel_of(person, random, vowel)
    voiced_s = seconds - random.uniform(*_PAUSE_S)
    voice = synthesise(settings, seconds=voiced_s, rate=rate, seed=int(random.integers(2**31)))
    samples = record_room(person, random, seconds=seconds, rate=rate).samples
    samples[-len(voice) :] += voice
    return Audio(np.clip(samples, -1, 1), rate)


def record_room(person: Person, random: np.random.Generator, *, seconds: float, rate: int) -> Audio:
    level_dbfs = DEVICES[person.device][1] + 2 * random.normal()
    noise = random.standard_normal(sample_count(seconds, rate), np.float32)
    return Audio(noise * np.float32(10 ** (level_dbfs / 20)), rate)
