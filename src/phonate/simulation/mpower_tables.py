"""The four tables of a simulated export, with the gaps of a real one. Their shares are invented."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from phonate.cohort.dates import DAY_S
from phonate.cohort.mpower import schema
from phonate.simulation.voices import Person

APP_VERSION = f"version 1.0, {schema.SIMULATED} by phonate"

_START_S = 1_425_859_200  # 9 March 2015
_ENROLMENT_DAYS = 120
_ACTIVE_DAYS = 60
_FIRST_HANDLE = 5_400_000
_MIN_ROWS_FOR_GAPS = 10
_UNKNOWN_DIAGNOSES, _CONTRADICTING_CONTROLS = 0.05, 0.02
_WITHOUT_SURVEY, _LATE_SURVEYS, _PARTLY_ANSWERED = 0.03, 0.02, 0.04


@dataclass(frozen=True)
class Participant:
    person: Person
    code: str
    joined_s: float


def enrol(people: Sequence[Person], random: np.random.Generator) -> list[Participant]:
    return [
        Participant(person, _uuid(random), _START_S + random.uniform(0, _ENROLMENT_DAYS) * DAY_S)
        for person in people
    ]


def some(count: int, share: float, random: np.random.Generator) -> np.ndarray:
    """A mask of a random `share` of `count` things: at least one, unless there are too few to spare one."""
    return random.permutation(count) < (max(1, round(share * count)) if count >= _MIN_ROWS_FOR_GAPS else 0)


def voice_table(
    participants: list[Participant], recordings: int, random: np.random.Generator
) -> pd.DataFrame:
    """Everyone records once, and a keen few make most of the rest."""
    keenness = random.lognormal(0, 1.2, len(participants))
    counts = 1 + random.multinomial(len(participants) * (recordings - 1), keenness / keenness.sum())
    rows: list[dict[str, object]] = []
    for one, count in zip(participants, counts, strict=True):
        timings = ["before", "after", "other"] if one.person.parkinsons else ["none"]
        for day in (0, *np.sort(random.uniform(0, _ACTIVE_DAYS, count - 1))):
            timing = schema.MEDICATION_TIMINGS[random.choice(timings)] if random.random() < 0.95 else None
            handle = _FIRST_HANDLE + 2 * len(rows)
            files = {schema.VOWEL: handle, schema.COUNTDOWN: handle + 1, schema.MEDICATION: timing}
            rows.append(_record(one, day, random) | files)
    return _table(rows)


def demographics_table(participants: list[Participant], random: np.random.Generator) -> pd.DataFrame:
    unknown = some(len(participants), _UNKNOWN_DIAGNOSES, random)
    contradicting = some(len(participants), _CONTRADICTING_CONTROLS, random)
    rows = []
    for one, is_unknown, contradicts in zip(participants, unknown, contradicting, strict=True):
        person, year = one.person, int(random.integers(2000, 2015))
        answers = {
            schema.AGE: person.age,
            schema.GENDER: person.sex.capitalize(),
            schema.DIAGNOSIS: None if is_unknown else str(person.parkinsons).lower(),
            schema.DIAGNOSIS_YEAR: year if person.parkinsons or contradicts else None,
            schema.MEDICATION_YEAR: year + 1 if person.parkinsons else None,
            schema.BRAIN_STIMULATION: "false",
            schema.SMOKED: str(random.random() < 0.3).lower(),
        }
        rows.append(_record(one, 0, random) | answers)
    return _table(rows)


def pdq8_table(participants: list[Participant], random: np.random.Generator) -> pd.DataFrame:
    """How often someone feels low varies between surveys; whether they ever do does not, as in their voice."""
    rows = []
    for one, day, change in _sittings(participants, random):
        scores = random.binomial(schema.MAX_ANSWER, min(1, one.person.severity / 50), len(schema.PDQ8_ITEMS))
        mood = np.clip(one.person.mood_frequency + change, 1, schema.MAX_ANSWER) * one.person.depressed
        scores[schema.PDQ8_ITEMS.index(schema.PDQ8_MOOD)] = mood
        answers = {
            item: schema.FREQUENCIES[score] for item, score in zip(schema.PDQ8_ITEMS, scores, strict=True)
        }
        rows.append(_record(one, day, random) | answers)
    return _partly_answered(_table(rows), [schema.PDQ8_MOOD], random)


def updrs_table(participants: list[Participant], random: np.random.Generator) -> pd.DataFrame:
    """The person's severity, spread over the items; more of it falls on the mood item when mood is low."""
    points = np.repeat(schema.UPDRS_ITEMS, schema.MAX_ANSWER)
    rows = []
    for one, day, change in _sittings(participants, random):
        weights = np.where(points == schema.UPDRS_MOOD, 0.3 + 2 * one.person.mood_frequency, 1)
        total = np.clip(one.person.severity + change, 0, len(points))
        scored = list(random.choice(points, total, replace=False, p=weights / weights.sum()))
        rows.append(_record(one, day, random) | {item: scored.count(item) for item in schema.UPDRS_ITEMS})
    return _partly_answered(_table(rows), schema.UPDRS_ITEMS, random)


def _sittings(
    participants: list[Participant], random: np.random.Generator
) -> list[tuple[Participant, float, int]]:
    """Who takes a survey on which day, and how far their score then is from their usual one."""
    absent = some(len(participants), _WITHOUT_SURVEY, random)
    late = some(len(participants), _LATE_SURVEYS, random)
    return [
        (one, 200 * is_late + 30 * month + random.uniform(0, 3), int(random.integers(-1, 2)) if month else 0)
        for one, is_absent, is_late in zip(participants, absent, late, strict=True)
        for month in range(0 if is_absent else random.integers(2, 4))
    ]


def _partly_answered(table: pd.DataFrame, items: Sequence[str], random: np.random.Generator) -> pd.DataFrame:
    for row in np.flatnonzero(some(len(table), _PARTLY_ANSWERED, random)):
        table.loc[row, str(random.choice(items))] = None
    return table


def _record(one: Participant, day: float, random: np.random.Generator) -> dict[str, object]:
    return {
        schema.RECORD: _uuid(random),
        schema.PERSON: one.code,
        schema.TIME: int(1000 * (one.joined_s + day * DAY_S)),
        schema.APP: APP_VERSION,
        schema.PHONE: one.person.device,
    }


def _table(rows: list[dict[str, object]]) -> pd.DataFrame:
    table = pd.DataFrame(rows).convert_dtypes().sort_values(schema.TIME, kind="stable", ignore_index=True)
    table.insert(0, "ROW_ID", table.index)
    table.insert(1, "ROW_VERSION", 1)
    return table


def _uuid(random: np.random.Generator) -> str:
    return str(uuid.UUID(bytes=random.bytes(16), version=4))
